"""Ways to decide a game without playing it."""

from collections.abc import Callable
from math import log, tanh
from random import Random
from typing import NamedTuple

from matchlog.engine.errors import MatchlogError, quoted


class Contender(NamedTuple):
    name: str
    seed: int
    level: float


Solver = Callable[[Contender, Contender, Random], Contender | None]
"""A solver gives the winner, or None for a draw."""


def better_wins(with_draw: bool = False) -> Solver:
    """The higher level wins. Equal levels go to the first side, or draw."""

    def solve(first: Contender, second: Contender, chance: Random) -> Contender | None:
        if with_draw and first.level == second.level:
            return None
        return first if first.level >= second.level else second

    return solve


def bradley_terry() -> Solver:
    """The first side wins with probability a / (a + b)."""

    def solve(first: Contender, second: Contender, chance: Random) -> Contender:
        for side in (first, second):
            if side.level < 0:
                raise MatchlogError(
                    "bad_level",
                    f"Bradley-Terry needs levels of 0 or more, and {quoted(side.name)} has {side.level:g}: "
                    "use the logistic solver.",
                )
        total = first.level + second.level
        return first if chance.random() < (first.level / total if total else 0.5) else second

    return solve


def coin_flip() -> Solver:
    return lambda first, second, chance: first if chance.random() < 0.5 else second


def logistic(base: float = 10, scale: float = 400) -> Solver:
    """The first side wins with probability 1 / (1 + base ** ((b - a) / scale)), as in Elo's ratings."""
    if not (base > 1 and scale > 0):
        raise ValueError("the base must be above 1 and the scale above 0")
    steepness = log(base) / scale / 2

    def solve(first: Contender, second: Contender, chance: Random) -> Contender:
        # The same curve as the power, in a form that cannot overflow.
        return first if 2 * chance.random() < 1 + tanh(steepness * (first.level - second.level)) else second

    return solve
