"""Results in words: for a view, which has both sides of a game, and for an event, which has the winner."""

from collections.abc import Callable, Mapping, Sequence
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
from matchlog.projections.competition.bracket import KNOCKOUTS
from matchlog.projections.competition.views import (
    CompetitionView,
    CorrectedResult,
    CorrectionView,
    GameView,
    Origin,
    ResultView,
    Sides,
    UpcomingGame,
    Withdrawal,
    telling_score,
)

MAX_LISTED = 16
_RESULTS_TOLD = 4


def number_text(number: float) -> str:
    return f"{number:,.2f}".rstrip("0").rstrip(".")


def listed(words: Sequence[str]) -> str:
    *most, last = words if len(words) <= MAX_LISTED else [*words[:8], f"{len(words) - 8:,} more"]
    return f"{', '.join(most)} and {last}" if most else last


def outcome_text(sides: Sides, result: GameView | ResultView) -> str:
    if sides[1] is None:
        return f"a bye for {result.winner}"
    order = -1 if result.winner == sides[1] else 1
    first, second = sides[::order]
    points = telling_score(result)
    score = " " + "-".join(map(number_text, points[::order])) if points else ""
    if result.winner is None:
        return f"{first} and {second} " + ("both forfeited" if result.forfeit else f"drew{score}")
    is_walkover = isinstance(result, GameView) and result.status == "walkover"
    how = " by walkover" if is_walkover else " by forfeit" if result.forfeit else ""
    return f"{first} beat {second}{score}{how}"


def time_text(local_time: str) -> str:
    return local_time.replace("T", " ")[: len("2026-03-01 19:00")]


def game_text(game: GameView) -> str:
    if game.has_result:
        return outcome_text(game.sides, game)
    so_far = ", {}-{} so far".format(*game.legs_won) if game.legs else ""
    series = f" (best of {game.best_of}{so_far})" if game.best_of > 1 else ""
    return f"{game.sides[0]} v {game.sides[1]}{series}"


def round_name(game: GameView | UpcomingGame, round_names: Mapping[int, str]) -> str:
    return (
        "Third place" if game.bracket == "third_place" else round_names.get(game.round, f"Round {game.round}")
    )


def stage_name(game: GameView, round_names: Mapping[int, str]) -> str:
    return round_name(game, round_names) + (f", group {game.group}" if game.group else "")


def side_mark(game: GameView | UpcomingGame, side: int) -> str:
    """What stands beside a name in a bracket: the score so far, or the sign of a forfeit."""
    if isinstance(game, UpcomingGame) or game.is_bye:
        return ""
    if game.forfeit and game.winner != game.sides[side]:
        return "ff"
    score = telling_score(game) or (game.legs_won if game.legs else None)
    return number_text(score[side]) if score else ""


def awaited(origin: Origin) -> str:
    if origin.group:
        return f"group {origin.group} #{origin.place}"
    if origin.winner_of:
        return f"winner of {origin.winner_of}"
    return f"loser of {origin.loser_of}" if origin.loser_of else ""


def _who_and_why(decision: Withdrawal | CorrectionView) -> str:
    words = ": ".join(filter(None, (decision.by, decision.reason)))
    return f" ({words})" if words else ""


def withdrawal_text(entrant: str, withdrawal: Withdrawal) -> str:
    return (
        f"{'Disqualified' if withdrawal.disqualified else 'Withdrawn'}: {entrant}{_who_and_why(withdrawal)}."
    )


def correction_text(correction: CorrectionView) -> str:
    def told(result: CorrectedResult) -> str:
        if result.played:
            return outcome_text(correction.sides, result)
        return (
            "{} v {}, {}-{} so far".format(*correction.sides, *result.legs_won)
            if result.legs_won
            else "no result"
        )

    now, was = told(correction.after), told(correction.before)
    if now == was:
        return f"Game {correction.game} stands: {now}{_who_and_why(correction)}."
    return f"Corrected game {correction.game}: {now}, instead of {was}{_who_and_why(correction)}."


def ending(view: CompetitionView) -> str:
    if view.format == "swiss_bracket":
        qualified = [row.entrant for row in view.standings if row.status == "qualified"]
        return f"It is over. Qualified: {listed(qualified or ['nobody'])}."
    if view.format in KNOCKOUTS and view.standings[0].place > 1:
        return "It is over. Nobody is first."
    first = [row.entrant for row in view.standings if row.place == view.standings[0].place]
    return f"It is over. First place: {listed(first)}."


class EntrantNames(Projection):
    """Events give an entrant by number, which tells a reader nothing."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._names: dict[str, dict[int, Personal]] = {}

    @handles(EntrantsRegistered)
    def _register(self, event: EntrantsRegistered) -> None:
        self._names.setdefault(event.competition, {}).update(event.names)

    def name_of(self, competition: str, entrant: int) -> str:
        return self.state.text(self._names.get(competition, {}).get(entrant)) or f"#{entrant}"


def _result_message(competition: str, result: Result, state: State) -> str:
    if result.winner is None:
        verdict = "is forfeited by both" if result.forfeit else "is a draw"
    else:
        winner = state[EntrantNames].name_of(competition, result.winner)
        verdict = f"goes to {winner}{' by forfeit' if result.forfeit else ''}"
    score = f" ({max(result.score):g}:{min(result.score):g})" if result.score else ""
    return f"game {result.game} {verdict}{score}"


def _results(event: ResultsReported | WalkoversAwarded, state: State) -> str:
    told = [_result_message(event.competition, result, state) for result in event.results[:_RESULTS_TOLD]]
    rest = len(event.results) - len(told)
    return f"In {event.competition}, {'; '.join(told)}{f'; and {rest:,} more' if rest else ''}."


def _leg(event: LegReported, state: State) -> str:
    return f"In {event.competition}, a leg of {_result_message(event.competition, event.leg, state)}."


def _correction(event: ResultCorrected, state: State) -> str:
    now = f"game {event.game} is open again"
    if event.result:
        now = _result_message(event.competition, event.result, state)
    by, reason = state.text(event.by), state.text(event.reason)
    where = f"in {event.competition} by {by}" if by else f"in {event.competition}"
    return f"Corrected {where}: {now}." + (f" {reason}" if reason else "")


WORDING: dict[type[Event], Callable[[Any, State], str | None]] = {
    ResultsReported: _results,
    WalkoversAwarded: _results,
    LegReported: _leg,
    ResultCorrected: _correction,
}
