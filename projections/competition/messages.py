"""Results in words. Events name an entrant by number, which tells a reader nothing."""

from collections.abc import Callable, Mapping
from typing import Any

from matchlog.engine.events.base import Event, Personal
from matchlog.engine.events.competition import (
    EntrantsRegistered,
    LegReported,
    Result,
    ResultCorrected,
    ResultsReported,
    WalkoversAwarded,
)
from matchlog.engine.state import Projection, State, handles

_RESULTS_TOLD = 4


class EntrantNames(Projection):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._names: dict[str, list[Mapping[int, Personal]]] = {}

    @handles(EntrantsRegistered)
    def _register(self, event: EntrantsRegistered) -> None:
        self._names.setdefault(event.competition, []).append(event.names)

    def name_of(self, competition: str, entrant: int) -> str:
        texts = (
            self.state.text(names[entrant]) for names in self._names.get(competition, ()) if entrant in names
        )
        return next(texts, None) or f"#{entrant}"


def _told(competition: str, result: Result, state: State) -> str:
    if result.winner is None:
        verdict = "is forfeited by both" if result.forfeit else "is a draw"
    else:
        winner = state[EntrantNames].name_of(competition, result.winner)
        verdict = f"goes to {winner}{' by forfeit' if result.forfeit else ''}"
    score = f" ({max(result.score):g}:{min(result.score):g})" if result.score else ""
    return f"game {result.game} {verdict}{score}"


def _results(event: ResultsReported | WalkoversAwarded, state: State) -> str:
    told = [_told(event.competition, result, state) for result in event.results[:_RESULTS_TOLD]]
    rest = len(event.results) - len(told)
    return f"In {event.competition}, {'; '.join(told)}{f'; and {rest:,} more' if rest else ''}."


def _leg(event: LegReported, state: State) -> str:
    return f"In {event.competition}, a leg of {_told(event.competition, event.leg, state)}."


def _correction(event: ResultCorrected, state: State) -> str:
    now = (
        _told(event.competition, event.result, state) if event.result else f"game {event.game} is open again"
    )
    by, reason = state.text(event.by), state.text(event.reason)
    return (
        f"Corrected in {event.competition}{f' by {by}' if by else ''}: {now}.{f' {reason}' if reason else ''}"
    )


WORDING: dict[type[Event], Callable[[Any, State], str | None]] = {
    ResultsReported: _results,
    WalkoversAwarded: _results,
    LegReported: _leg,
    ResultCorrected: _correction,
}
