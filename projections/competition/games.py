"""A game, and the trail that a correction leaves."""

from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from matchlog.engine.events.competition import Entrant, Options, Pair, Result, ResultCorrected, Score


class Game(Struct, frozen=True, gc=False):
    """One game, or a whole series. A bye has its result from the start."""

    number: int
    round: int
    sides: Pair
    best_of: int = 1
    result: Result | None = None
    legs: tuple[Result, ...] = ()
    walkover: bool = False
    """Whether the result was awarded because a side had withdrawn."""
    simulated: bool = False
    all_legs: tuple[Result, ...] = ()
    """Empty while all legs count. Else it also has the void ones, and those after the deciding one."""

    @property
    def is_series(self) -> bool:
        """A longer game is no series either if a single match has settled it."""
        return self.best_of > 1 and not (self.result and self.result.match)

    @property
    def maps(self) -> tuple[Result, ...]:
        """All that was played for this game, in order, whether it counts or not."""
        if self.result and self.result.match and self.result not in self.all_legs:
            return (*self.all_legs, self.result)
        return self.all_legs or self.legs

    @property
    def is_bye(self) -> bool:
        return self.sides[1] is None

    @property
    def has_begun(self) -> bool:
        return bool(self.legs) or not (self.result is None or self.is_bye or self.walkover)

    @property
    def winner(self) -> Entrant | None:
        return self.result.winner if self.result else None

    @property
    def loser(self) -> Entrant | None:
        """There is no loser after a bye, or when both sides forfeit."""
        winner = self.winner
        return None if winner is None else self.sides[self.sides[0] == winner]

    def turned_round(self) -> "Game":
        def turned(result: Result) -> Result:
            return replace(result, score=result.score and result.score[::-1])

        return replace(
            self,
            sides=self.sides[::-1],
            result=self.result and turned(self.result),
            legs=tuple(map(turned, self.legs)),
            all_legs=tuple(map(turned, self.all_legs)),
        )

    def forfeit_score(self, winner: Entrant | None, options: Options, is_leg: bool = False) -> Score | None:
        if winner is None:
            return None
        points = forfeit_points(1 if is_leg else self.best_of, options)
        return (points, 0) if winner == self.sides[0] else (0, points)


def legs_to_win(best_of: int) -> int:
    return best_of // 2 + 1


def forfeit_points(best_of: int, options: Options) -> int:
    """What a no-show loses by: a series by its clean sweep, and one map by the option `forfeit_score`."""
    return legs_to_win(best_of) if best_of > 1 else options.forfeit_score


def with_leg(legs: tuple[Result, ...], leg: Result) -> tuple[Result, ...]:
    """The new leg goes before the first one that is known to be later."""
    times = [each.match.local_time if each.match else None for each in legs]
    began = leg.match.local_time if leg.match else None
    index = next((index for index, time in enumerate(times) if began and time and time > began), len(legs))
    return (*legs[:index], leg, *legs[index:])


def new_game(number: int, round: int, sides: Pair, best_of: int) -> Game:
    return Game(number, round, sides, best_of, Result(number, sides[0]) if sides[1] is None else None)


class Correction(NamedTuple):
    version: int
    event: ResultCorrected
    before: Game
    after: Game


class Voided(NamedTuple):
    """A voided game. `cause` is the version of the correction, withdrawal or reinstatement."""

    game: Game
    cause: int
