"""Reporting results and correcting them."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType

from matchlog.commands.competition.lookup import (
    known_entrant,
    known_game,
    optional_personal,
    started_competition,
)
from matchlog.commands.fields import Label, Points, Text
from matchlog.engine.context import Context
from matchlog.engine.errors import Refusal, quoted
from matchlog.engine.events.base import Event
from matchlog.engine.events.competition import (
    Entrant,
    LegReported,
    MatchReference,
    Result,
    ResultCorrected,
    ResultsReported,
    Score,
)
from matchlog.engine.system import Command
from matchlog.projections.competition.games import Game
from matchlog.projections.competition.model import Competition

MAX_LEGS = 200

_Number = Points | Annotated[float, Meta(ge=-1e12, le=1e12)]
_Score = tuple[_Number, _Number] | dict[Label, _Number]


class FromMatch(Struct, frozen=True, forbid_unknown_fields=True):
    session: Label
    match: Points
    version: Points
    first: Label


class Reported(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    game: int
    winner: Label | None
    score: _Score | None = None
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


def _result(competition: Competition, game: Game, reported: Reported, is_leg: bool = False) -> Result:
    winner = None if reported.winner is None else _side(competition, game, reported.winner)
    if winner is None and not (reported.forfeit or is_leg or competition.allows_draw(game)):
        raise Refusal("draw_not_allowed", f"Game {game.number} cannot be a draw: this format needs a winner.")
    match = None
    if source := reported.match:
        match = MatchReference(
            source.session, source.match, source.version, _side(competition, game, source.first)
        )
    return Result(game.number, winner, _score(competition, game, reported, winner), reported.forfeit, match)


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
    score: _Score | None = None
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
            results[each.game] = _result(competition, _unplayed(competition, each.game), each)
        return ResultsReported(self.competition, tuple(results.values()), self.simulated)


class ReportLeg(ReportResult, frozen=True, tag="report_leg"):
    def decide(self, context: Context) -> Iterator[Event]:
        competition = started_competition(context.state, self.competition)
        game = _unplayed(competition, self.game)
        if game.best_of == 1:
            raise Refusal("not_a_series", f"Game {self.game} is a best of 1, so it has no legs.")
        if len(game.legs) >= MAX_LEGS:
            raise Refusal("too_many_legs", f"A series has at most {MAX_LEGS} legs.")
        leg = _result(competition, game, self.reported, is_leg=True)
        yield LegReported(self.competition, leg)
        if result := series_result(competition, game, [*game.legs, leg])[0]:
            yield ResultsReported(self.competition, (result,))


class CorrectResult(Command, frozen=True, tag="correct_result"):
    """Corrects a whole game, or one `leg`. `void` takes the result back."""

    competition: Label
    game: int
    winner: Label | UnsetType | None = UNSET
    score: _Score | None = None
    forfeit: bool = False
    match: FromMatch | None = None
    leg: int | None = None
    void: bool = False
    keep_pairings: bool = False
    by: Label | None = None
    reason: Text | None = None

    def decide(self, context: Context) -> Iterator[Event]:
        competition = started_competition(context.state, self.competition)
        game = known_game(competition, self.game)
        if self.void == (self.winner is not UNSET):
            raise Refusal(
                "unclear_correction", "A correction gives either a winner, null for a draw, or void."
            )
        result, legs = (
            self._whole(competition, game) if self.leg is None else self._one_leg(competition, game)
        )
        if (result, legs) != (game.result, game.legs):
            keep = self.keep_pairings or _who_won(result) == _who_won(game.result)
            by, reason = optional_personal(context, self.by), optional_personal(context, self.reason)
            yield ResultCorrected(
                self.competition, self.game, result, legs, keep_pairings=keep, by=by, reason=reason
            )

    def _instead_of(self, was: Result | None, competition: Competition, game: Game) -> Result | None:
        """The corrected result. The same winner keeps the score, unless another score is given."""
        if self.winner is UNSET:
            return None
        reported = Reported(self.game, self.winner, self.score, self.forfeit, self.match)
        result = _result(competition, game, reported, is_leg=self.leg is not None)
        if (
            was
            and self.score is None
            and self.match is None
            and (was.winner, was.forfeit) == (result.winner, result.forfeit)
        ):
            return was
        return result

    def _whole(self, competition: Competition, game: Game) -> tuple[Result | None, tuple[Result, ...]]:
        if game.result is None and not (self.void and game.legs):
            raise Refusal("no_result", f"Game {self.game} has no result to correct yet.")
        result = self._instead_of(game.result, competition, game)
        return result, game.legs if result and result == game.result else ()

    def _one_leg(self, competition: Competition, game: Game) -> tuple[Result | None, tuple[Result, ...]]:
        index = (self.leg or 0) - 1
        legs = list(game.legs)
        if not 0 <= index < len(legs):
            raise Refusal("unknown_leg", f"Game {self.game} has no leg {self.leg}.")
        leg = self._instead_of(legs[index], competition, game)
        legs[index : index + 1] = [leg] if leg else []
        result, count = series_result(competition, game, legs)
        # A series that was settled as a whole, as by a forfeit, does not hang on its legs.
        if game.result != series_result(competition, game, game.legs)[0]:
            return game.result, tuple(legs)
        return result, tuple(legs[:count])


def _who_won(result: Result | None) -> tuple[Entrant | None, bool] | None:
    return (result.winner, result.winner is None and result.forfeit) if result else None


COMMANDS = (ReportResult, ReportResults, ReportLeg, CorrectResult)
