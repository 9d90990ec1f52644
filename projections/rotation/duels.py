"""Duels that the game ran itself, as fights."""

from typing import NamedTuple

from matchlog.engine.events.matches import MatchRuled, MatchStarted
from matchlog.engine.events.rotation import FightSeated, Side
from matchlog.engine.state import Projection, State, handles
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.matches.model import Match, Tally
from matchlog.projections.matches.restoring import as_played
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


class Duels(Projection):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self._history = state[MatchHistory]
        self._closed: dict[int, Duel] = {}

    @handles(MatchStarted, FightSeated)
    def _close(self, event: MatchStarted | FightSeated) -> None:
        self._judge_closed(self._history.current.number - 1)

    @handles(MatchRuled)
    def _rule(self, event: MatchRuled) -> None:
        self._judge_closed(event.match)

    def _judge_closed(self, number: int) -> None:
        if 1 <= number < self._history.current.number:
            if duel := _as_duel(self._history.matches[number - 1], self._roster):
                self._closed[number] = duel
            else:
                self._closed.pop(number, None)

    def listed(self) -> list[Duel]:
        """The duels that are over and not void, in the order of play."""
        latest = _as_duel(as_played(self._history.current), self._roster)
        return sorted([*self._closed.values(), *filter(None, [latest])])


def _as_duel(match: Match, roster: Roster) -> Duel | None:
    fighters = _fighters(match) if (match.mode or "").lower() == "duel" else None
    return _judged(match, fighters, roster) if fighters else None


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
