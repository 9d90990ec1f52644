"""A game, and the trail that a correction leaves."""

from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from matchlog.engine.events.competition import Entrant, Pair, Result, ResultCorrected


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

        result, legs = self.result and turned(self.result), tuple(map(turned, self.legs))
        return replace(self, sides=self.sides[::-1], result=result, legs=legs)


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
