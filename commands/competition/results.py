"""Reporting results."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from msgspec import Meta, Struct

from matchlog.commands.competition.lookup import (
    known_entrant,
    known_game,
    started_competition,
)
from matchlog.commands.fields import Label, Points
from matchlog.engine.context import Context
from matchlog.engine.errors import Refusal, quoted
from matchlog.engine.events.base import Event
from matchlog.engine.events.competition import (
    Entrant,
    LegReported,
    MatchReference,
    Result,
    ResultsReported,
    Score,
)
from matchlog.engine.system import Command
from matchlog.projections.competition.games import Game, legs_to_win
from matchlog.projections.competition.model import Competition

MAX_LEGS = 200

_Number = Points | Annotated[float, Meta(ge=-1e12, le=1e12)]
TypedScore = tuple[_Number, _Number] | dict[Label, _Number]


class FromMatch(Struct, frozen=True, forbid_unknown_fields=True):
    session: Label
    match: Points
    version: Points
    first: Label


class Reported(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    game: int
    winner: Label | None
    score: TypedScore | None = None
    forfeit: bool = False
    match: FromMatch | None = None


def _side(competition: Competition, game: Game, name: str) -> Entrant:
    if (entrant := known_entrant(competition, name)) not in game.sides:
        first, second = (quoted(competition.names[side or 0]) for side in game.sides)
        raise Refusal("not_in_game", f"Game {game.number} is {first} against {second}, not {quoted(name)}.")
    return entrant


def _score(competition: Competition, game: Game, reported: Reported, winner: Entrant | None) -> Score | None:
    """The score in the order of the sides. A reported pair may have the winner's points first."""
    given = reported.score
    if given is None:
        return None
    if isinstance(given, dict):
        by_side = {_side(competition, game, name): points for name, points in given.items()}
        if len(by_side) != 2:
            raise Refusal("bad_score", "A score by entrant needs both of them.")
        score = by_side[game.sides[0] or 0], by_side[game.sides[1] or 0]
    else:
        score = given[::-1] if winner == game.sides[1] and given[0] > given[1] else given
    leader = None if score[0] == score[1] else game.sides[score[1] > score[0]]
    if leader not in (None, winner) and not reported.forfeit:
        claim = "a draw" if reported.winner is None else f"a win for {quoted(reported.winner)}"
        raise Refusal("bad_score", f"The score {score[0]}-{score[1]} in game {game.number} is not {claim}.")
    return score


def check_fit(competition: Competition, game: Game, result: Result) -> None:
    """A series' score counts legs. One that is won with fewer, because of draws, is reported leg by leg."""
    if game.best_of == 1 or result.score is None:
        return
    fewer, more = sorted(result.score)
    needed = legs_to_win(game.best_of)
    is_possible = 0 <= fewer < needed and more <= needed and fewer % 1 == more % 1 == 0
    is_too_long = competition.allows_draw(game) and fewer + more > game.best_of
    is_too_short = result.winner is not None and more < needed and not result.forfeit
    if not is_possible or is_too_long or is_too_short:
        raise Refusal(
            "bad_score",
            f"The score {more}-{fewer} does not fit game {game.number}, a best of {game.best_of}: "
            f"give the legs won, such as {needed}-0, or report one leg.",
        )


def _check_legs_so_far(game: Game, result: Result) -> None:
    if not game.legs or result.score is None or result.forfeit:
        return
    first, second = (sum(leg.winner == side for leg in game.legs) for side in game.sides)
    if result.score[0] < first or result.score[1] < second:
        raise Refusal(
            "bad_score",
            f"Game {game.number} stands at {first}-{second}, "
            f"so it cannot end {result.score[0]}-{result.score[1]}.",
        )


def result_from(competition: Competition, game: Game, reported: Reported, is_leg: bool = False) -> Result:
    winner = None if reported.winner is None else _side(competition, game, reported.winner)
    if winner is None and not (reported.forfeit or is_leg or competition.allows_draw(game)):
        raise Refusal("draw_not_allowed", f"Game {game.number} cannot be a draw: this format needs a winner.")
    match = None
    if source := reported.match:
        match = MatchReference(
            source.session, source.match, source.version, _side(competition, game, source.first)
        )
    score = _score(competition, game, reported, winner)
    if score is None and reported.forfeit:
        score = game.forfeit_score(winner, competition.options, is_leg)
    return Result(game.number, winner, score, reported.forfeit, match)


def _unplayed(competition: Competition, number: int) -> Game:
    if (game := known_game(competition, number)).result:
        raise Refusal("already_reported", f"Game {number} already has a result, so correct it instead.")
    return game


def series_result(competition: Competition, game: Game, legs: Sequence[Result]) -> tuple[Result | None, int]:
    """A series' result, if the legs settle it, and how many legs count. A level knockout plays on."""
    won = [0, 0]
    for count, leg in enumerate(legs, 1):
        if leg.winner is not None:
            won[game.sides.index(leg.winner)] += 1
        leader = None if won[0] == won[1] else game.sides[won[1] > won[0]]
        is_complete = count >= game.best_of and (leader or competition.allows_draw(game))
        if is_complete or 2 * max(won) > game.best_of:
            return Result(game.number, leader, (won[0], won[1])), count
    return None, len(legs)


class ReportResult(Command, frozen=True, tag="report_result"):
    """Settles a game or a whole series. No `winner` is a draw or, with `forfeit`, a loss for both."""

    competition: Label
    game: int
    winner: Label | None
    score: TypedScore | None = None
    forfeit: bool = False
    match: FromMatch | None = None

    @property
    def reported(self) -> Reported:
        return Reported(self.game, self.winner, self.score, self.forfeit, self.match)

    def decide(self, context: Context) -> Iterator[Event]:
        return ReportResults(self.competition, (self.reported,)).decide(context)


class ReportResults(Command, frozen=True, tag="report_results"):
    """Many results as one event: all of them, or none."""

    competition: Label
    results: tuple[Reported, ...]
    simulated: bool = False

    def decide(self, context: Context) -> Iterator[Event]:
        event = self.event(started_competition(context.state, self.competition))
        if event.results:
            yield event

    def event(self, competition: Competition) -> ResultsReported:
        results: dict[int, Result] = {}
        for each in self.results:
            if each.game in results:
                raise Refusal("already_reported", f"Game {each.game} is listed twice.")
            game = _unplayed(competition, each.game)
            result = results[each.game] = result_from(competition, game, each)
            if not self.simulated:
                check_fit(competition, game, result)
                _check_legs_so_far(game, result)
        return ResultsReported(self.competition, tuple(results.values()), self.simulated)


class ReportLeg(ReportResult, frozen=True, tag="report_leg"):
    def decide(self, context: Context) -> Iterator[Event]:
        competition = started_competition(context.state, self.competition)
        game = _unplayed(competition, self.game)
        if game.best_of == 1:
            raise Refusal("not_a_series", f"Game {self.game} is a best of 1, so it has no legs.")
        if len(game.legs) >= MAX_LEGS:
            raise Refusal("too_many_legs", f"A series has at most {MAX_LEGS} legs.")
        leg = result_from(competition, game, self.reported, is_leg=True)
        yield LegReported(self.competition, leg)
        if result := series_result(competition, game, [*game.legs, leg])[0]:
            yield ResultsReported(self.competition, (result,))


COMMANDS = (ReportResult, ReportResults, ReportLeg)
