"""A fight's record, and carrying a corrected result through the fights after it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from matchlog.engine.events.play import PlayerKilled
from matchlog.engine.events.rotation import CorrectionRequested, FightSeated, Side, VoidRequested
from matchlog.engine.words import counted
from matchlog.projections.matches.model import Place
from matchlog.projections.rotation.arithmetic import Standing, with_result

Sides = list[list[Standing]]


class Result(Struct, frozen=True):
    winner: Side | None
    step: float
    change: int
    void: bool = False

    def in_words(self, sides: Sequence[str]) -> str:
        if self.void:
            return "void"
        points = counted(abs(self.change), "point")
        if self.winner is None:
            gainer = sides[self.change < 0]
            return f"a draw, with {f'{points} to {gainer}' if self.change else 'no change in rating'}"
        return f"{sides[self.winner]} beat {sides[1 - self.winner]} for {points}"


class Correction(NamedTuple):
    place: Place
    request: CorrectionRequested | None
    before: Result
    after: Result


class Fight(Struct):
    place: Place
    seated: FightSeated
    result: Result | None = None
    first_result: Result | None = None
    before: Sides = []
    """The fighters' standings just before the result."""
    interrupted: set[int] = set()
    """Fighters who left the line during the fight."""
    kills: list[PlayerKilled] = []
    void_request: VoidRequested | None = None
    corrections: list[Correction] = []

    @property
    def fighters(self) -> tuple[int, ...]:
        return self.seated.sides[0] + self.seated.sides[1]

    def by_player(self, sides: Sides) -> dict[int, Standing]:
        return dict(zip(self.fighters, sides[0] + sides[1], strict=True))


def after(before: Sides, result: Result) -> Sides:
    return before if result.void else with_result(before, result.winner, result.change)


def rescore(
    fights: Sequence[Fight], result_of: Callable[[Fight, Result, Sides], Result]
) -> Iterator[tuple[Fight, Sides, Result]]:
    """Each settled fight with its fighters' standings and its result, as they are if played again."""
    standings: dict[int, Standing] = {}
    for fight in fights:
        if fight.result is not None:
            recorded = fight.by_player(fight.before)
            before = [
                [standings.get(player, recorded[player]) for player in side] for side in fight.seated.sides
            ]
            result = result_of(fight, fight.result, before)
            standings |= fight.by_player(after(before, result))
            yield fight, before, result
