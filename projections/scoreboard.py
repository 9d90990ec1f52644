"""The `scoreboard` view: how the current match stands, or how the last one ended."""

from typing import Any

from matchlog.engine.state import Projection, State
from matchlog.projections.matches.figures import figures_of
from matchlog.projections.matches.findings import name_in
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.matches.model import Match, Tally
from matchlog.projections.matches.team_score import leader, recount, scoring_of, sides_of
from matchlog.projections.roster import Roster


class Scoreboard(Projection):
    name = "scoreboard"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self._history = state[MatchHistory]

    def in_use(self) -> bool:
        return bool(self._history.listed() or self._roster.members)

    def view(self) -> dict[str, Any]:
        listed = self._history.listed()
        match = listed[-1] if listed else self._history.current
        return standing(match, self._roster) | {
            "warmup": match.warmup,
            "ruling": verdict(match, self._roster),
        }


def verdict(match: Match, roster: Roster) -> dict[str, Any] | None:
    """The last ruling that decides something."""
    for _, ruling in reversed(match.rulings):
        winner = roster.key(ruling.winning_player) if ruling.winning_player else ruling.winner
        if winner or ruling.void:
            return {"void": ruling.void, "winner": winner}
    return None


def standing(match: Match, roster: Roster) -> dict[str, Any]:
    score = recount(match, scoring_of(match))
    sides = sides_of(match)
    players = _players(match, roster, sides)
    return {
        "number": match.number,
        "game": match.game,
        "map": match.map,
        "mode": match.mode,
        "complete": match.ending is not None,
        "end_reason": match.ending.reason if match.ending else None,
        "winner": _winner(match, roster, score, players),
        "score": score,
        "server_score": {side: match.claim[side] for side in sides if side in match.claim} or None,
        "team_names": {side: match.team_names[side] for side in sides if side in match.team_names} or None,
        "rounds_played": len(match.attempt.rounds),
        "players": players,
    }


def _players(match: Match, roster: Roster, sides: list[str]) -> list[dict[str, Any]]:
    attempt, rows = match.attempt, []
    for player in dict.fromkeys([*match.entrants, *attempt.tallies, *attempt.reported_scores]):
        entrant, member = match.entrants.get(player), roster.member(player)
        team = entrant.team if entrant and sides else None
        took_part = attempt.tallies.get(player, Tally()) != Tally() or player in attempt.reported_scores
        if took_part or (entrant and (entrant.team or not match.rules.needs_team)):
            row: dict[str, Any] = {
                "name": name_in(match, roster, player),
                "account": member.key,
                "team": team,
            }
            row |= figures_of(match, player)
            row |= {"bot": member.bot, "left": entrant is None or entrant.left}
            rows.append(row | {"server": dict(attempt.claims.get(player, {})) or None})
    order = {side: index for index, side in enumerate(sides)}
    return sorted(rows, key=lambda row: (order.get(row["team"], len(order)), *_merit(row)))


def _merit(row: dict[str, Any]) -> tuple[int, int, int]:
    score = row["score"] if row["score"] is not None else (row["server"] or {}).get("score", 0)
    return -score, -row["kills"], row["deaths"]


def _winner(
    match: Match, roster: Roster, score: dict[str, int] | None, players: list[dict[str, Any]]
) -> str | None:
    """A side or a player: by the recount where there is one, else as claimed. None for a tie."""
    if match.ending is None:
        return None
    if score is not None:
        return leader(score)
    if match.ending.winning_player is not None:
        return roster.key(match.ending.winning_player)
    if match.ending.winner or sides_of(match):
        return match.ending.winner or leader(match.claim)
    return leader(
        {row["account"]: row["score"] for row in players if row["score"] is not None and not row["left"]}
    )
