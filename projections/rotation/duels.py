"""Duels that the game ran itself, as fights."""

from collections.abc import Iterator
from typing import NamedTuple

from matchlog.engine.events.rotation import Side
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.matches.model import Match, Tally
from matchlog.projections.matches.result import NEEDS_A_RULING, result_of
from matchlog.projections.matches.standing import award_of, players_in
from matchlog.projections.roster import Roster, is_spectator


class Duel(NamedTuple):
    """`winner` is None for a draw, and while the duel `needs_ruling`."""

    match: int
    version: int
    fighters: tuple[int, int]
    winner: Side | None = None
    needs_ruling: bool = False


def duels_in(history: MatchHistory, roster: Roster) -> Iterator[Duel]:
    """The duels that are over and not void. They are read afresh, since a ruling can come at any time."""
    for match in history.listed():
        is_duel = (match.mode or "").lower() == "duel"
        if is_duel and (fighters := _fighters(match)) and (duel := _judged(match, fighters, roster)):
            yield duel


def _fighters(match: Match) -> tuple[int, int] | None:
    players = players_in(match)
    if len(players) > 2:
        # Those who wait for their turn can be listed too.
        players = [player for player in players if _has_fought(match, player)]
    if len(players) > 2:
        players = [player for player in players if _has_stayed(match, player)]
    return (players[0], players[1]) if len(players) == 2 else None


def _has_fought(match: Match, player: int) -> bool:
    return match.attempt.tallies.get(player, Tally()) != Tally()


def _has_stayed(match: Match, player: int) -> bool:
    entrant = match.entrants.get(player)
    return entrant is not None and not entrant.left and not is_spectator(entrant.team)


def _judged(match: Match, fighters: tuple[int, int], roster: Roster) -> Duel | None:
    duel = Duel(match.number, match.attempt.start.version, fighters)
    if award := award_of(match, roster):
        return None if award.void else _won_by(duel, award.winner, match, roster)
    if match.end is None and (not match.has_content or all(_has_stayed(match, each) for each in fighters)):
        return None
    result = result_of(match)
    if result.verdict in NEEDS_A_RULING:
        return duel._replace(needs_ruling=True) if match.has_content else None
    if result.winner is None:
        return duel._replace(needs_ruling=result.verdict == "claimed" and not _is_stated_draw(match))
    winner = roster.key(result.winner) if isinstance(result.winner, int) else result.winner
    return _won_by(duel, winner, match, roster)


def _won_by(duel: Duel, winner: str | None, match: Match, roster: Roster) -> Duel:
    """`winner` is an account or a team."""
    first, second = (
        winner == roster.key(player) or (player in match.entrants and winner == match.entrants[player].team)
        for player in duel.fighters
    )
    return duel._replace(needs_ruling=True) if first == second else duel._replace(winner=0 if first else 1)


def _is_stated_draw(match: Match) -> bool:
    """A claimed result also lacks a winner when the log does not tell who won."""
    scores = len(match.claim) or len(match.attempt.claims.keys() | match.attempt.reported_scores.keys())
    return scores > 1 or (match.ending is not None and match.ending.reason == "draw")
