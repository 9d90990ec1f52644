"""The teams of a server log's last match, for when the players have gone."""

from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from matchlog.projections.balancer.rounds import Round, Tally
from matchlog.projections.matches.figures import figures_of
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.matches.model import Match
from matchlog.projections.matches.restoring import as_played
from matchlog.projections.matches.standing import players_in
from matchlog.projections.matches.team_score import sides_of
from matchlog.projections.roster import Member, Roster

# Where a log lacks the match's end, those who left this soon before the last player played to the end.
_LEAVING_TOGETHER_MS = 120_000


class Lineup(NamedTuple):
    """Two teams with the figures to show for them. `match` is None for the teams as they are now."""

    teams: tuple[str, ...]
    members: list[Member]
    figures: Round
    match: Match | None = None

    @property
    def placing(self) -> dict[int, str | None]:
        return {member.number: member.team for member in self.members if member.team in self.teams}

    def of(self, team: str) -> list[Member]:
        return [member for member in self.members if member.team == team]


def last_lineup(history: MatchHistory, roster: Roster) -> Lineup | None:
    """From the last match of a server log that had players on both sides."""
    if history.game is None:
        return None
    for match in map(as_played, reversed(history.matches)):
        teams = tuple(sides_of(match))
        if len(teams) != 2 or not match.has_content:
            continue
        lineup = Lineup(teams, _finishers(match, roster, teams), _figures(match), match)
        if all(map(lineup.of, teams)):
            return lineup
    return None


def _finishers(match: Match, roster: Roster, teams: tuple[str, ...]) -> list[Member]:
    entrants = {
        player: entrant
        for player in players_in(match)
        if (entrant := match.entrants.get(player)) and entrant.team in teams
    }
    left_ms = {each.player: each.place.at_ms for each in match.attempt.changes if each.kind == "left"}
    stayed = [player for player, entrant in entrants.items() if not entrant.left]
    if len({entrants[player].team for player in stayed}) < 2:
        since_ms = max(left_ms.values(), default=0) - _LEAVING_TOGETHER_MS
        stayed = [player for player in entrants if player in stayed or left_ms.get(player, 0) >= since_ms]
    start_ms = match.attempt.start.at_ms
    joined_ms = {each.player: each.place.at_ms for each in match.attempt.changes if each.kind == "joined"}
    return [
        replace(
            roster.member(player), team=entrants[player].team, joined_at_ms=joined_ms.get(player, start_ms)
        )
        for player in stayed
    ]


def _figures(match: Match) -> Round:
    counts = defaultdict[int, Tally](Tally)
    for player in match.attempt.tallies:
        figures = figures_of(match, player)
        score = figures.kills if figures.score is None else figures.score
        counts[player] = Tally(figures.kills, figures.deaths, score)
    return Round(match.attempt.start.at_ms, match.end.at_ms if match.end else None, counts=counts)
