"""How a match stands: its result so far, and a row for each player."""

from collections import defaultdict
from operator import add, sub

from msgspec.structs import asdict, astuple, replace

from matchlog.projections.matches.figures import figures_of
from matchlog.projections.matches.incidents import own_changes
from matchlog.projections.matches.model import Change, Match, Tally
from matchlog.projections.matches.result import result_of
from matchlog.projections.matches.team_score import sides_of, stated_score
from matchlog.projections.matches.views import Award, PlayerRow, Standing, TeamPart
from matchlog.projections.roster import Roster, is_side


def standing(match: Match, roster: Roster, with_bystanders: bool = False) -> Standing:
    result, sides, stated = result_of(match), sides_of(match), stated_score(match)
    players = players_in(match, with_bystanders)
    return Standing(
        number=match.number,
        game=match.game,
        map=match.map,
        mode=match.mode,
        complete=match.ending is not None,
        end_reason=match.ending.reason if match.ending else None,
        verdict=result.verdict,
        winner=roster.key(result.winner) if isinstance(result.winner, int) else result.winner,
        decided_by=result.decided_by,
        score=result.score,
        server_score={side: stated[side] for side in sides if side in stated} or None,
        team_names={side: match.team_names[side] for side in sides if side in match.team_names} or None,
        rounds_played=len(match.attempt.rounds),
        players=_player_rows(match, roster, players, sides),
    )


def award_of(match: Match, roster: Roster) -> Award | None:
    for _, ruling in reversed(match.rulings):
        winner = roster.key(ruling.winning_player) if ruling.winning_player else ruling.winner
        if winner or ruling.void:
            return Award(ruling.void, winner)
    return None


def name_in(match: Match, roster: Roster, player: int) -> str:
    entrant = match.entrants.get(player)
    return entrant.name if entrant else roster.member(player).label


def players_in(match: Match, with_bystanders: bool = False) -> list[int]:
    attempt = match.attempt

    def belongs(player: int) -> bool:
        if attempt.tallies.get(player, Tally()) != Tally() or player in attempt.reported_scores:
            return True
        entrant = match.entrants.get(player)
        if entrant is None or (entrant.team is None and match.rules.needs_team):
            return False
        return with_bystanders or player not in match.bystanders or player in attempt.claims

    return list(filter(belongs, dict.fromkeys([*match.entrants, *attempt.tallies, *attempt.reported_scores])))


def _player_rows(match: Match, roster: Roster, players: list[int], sides: list[str]) -> list[PlayerRow]:
    departures, rows = _departures(match), []
    for player in players:
        entrant, member = match.entrants.get(player), roster.member(player)
        team = entrant.team if entrant and sides else None
        rows.append(
            PlayerRow(
                name=name_in(match, roster, player),
                account=member.key,
                team=team,
                bot=member.bot,
                left=entrant is None or entrant.left,
                server=dict(match.attempt.claims.get(player, {})) or None,
                by_team=_by_team(match, player, team, departures[player]) if team else None,
                **asdict(figures_of(match, player)),
            )
        )
    order = {side: index for index, side in enumerate(sides)}
    return sorted(rows, key=lambda row: (order.get(row.team or "", len(order)), *_merit(row)))


def _merit(row: PlayerRow) -> tuple[int, int, int]:
    score = row.score if row.score is not None else (row.server or {}).get("score", 0)
    return -score, -row.kills, row.deaths


def _departures(match: Match) -> dict[int, list[Change]]:
    """Each time that a player left a side, unless a backup undid it."""
    restores = match.attempt.restores
    departures = defaultdict(list)
    for change in own_changes(match):
        is_undone = any(each.undone_from <= change.place.version <= each.place.version for each in restores)
        if change.tally and is_side(change.before) and not is_undone:
            departures[change.player].append(change)
    return departures


def _by_team(match: Match, player: int, last_team: str, departures: list[Change]) -> list[TeamPart] | None:
    """None for a player who did nothing for another team. A score is the player's own, so it is not split."""
    stints = [(match.side_now(each.before or "", each.swapped), each.tally) for each in departures]
    if all(team == last_team for team, _ in stints):
        return None
    parts: dict[str, Tally] = {}
    earlier = Tally()
    for team, so_far in [*stints, (last_team, match.attempt.tallies.get(player))]:
        so_far = replace(so_far or Tally(), frags=0, shelved_frags=0)
        gained = map(sub, astuple(so_far), astuple(earlier))
        parts[team] = Tally(*map(add, astuple(parts.get(team, Tally())), gained))
        earlier = so_far
    played = [
        TeamPart(team, **asdict(replace(figures_of(match, player, tally), score=None)))
        for team, tally in parts.items()
        if team == last_team or tally != Tally()
    ]
    return played if len(played) > 1 else None
