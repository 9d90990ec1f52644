"""Branch and bound for the fewest players whose crossing carries a given amount of skill.

All amounts are net flows from side 0 to side 1.
"""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

# The problem is NP-hard. This is a count and not a time, so that every machine decides alike.
MAX_STEPS = 200_000
_ROUNDING = 1e-9


class Unit(NamedTuple):
    side: int
    players: int
    skill: float
    squads: int


def search(
    units: Sequence[Unit], target: float, tolerance: float, shifts: Sequence[int], squads: tuple[int, int]
) -> list[int] | None:
    """The indexes of the units that cross, or None if no choice shifts an allowed number of players.

    `squads` is the least and the most of them that may flow. If the tolerance cannot be met, it gives
    the closest choice that it found.
    """
    state = _Search(units, target, squads)
    outs, backs = (sum(unit.players for unit in units if unit.side == side) for side in (0, 1))
    for moves in range(outs + backs + 1):
        for shift in shifts:
            out, odd = divmod(moves + shift, 2)
            if not odd and 0 <= out <= outs and 0 <= moves - out <= backs:
                state.explore(out, moves - out)
        if state.miss <= tolerance + state.rounding or state.steps > MAX_STEPS:
            break
    return state.best


class _Search:
    def __init__(self, units: Sequence[Unit], target: float, squads: tuple[int, int]) -> None:
        # Heavy units first: they decide the most, so the bounds tighten soonest.
        order = sorted(range(len(units)), key=lambda index: (units[index].side, -units[index].skill))
        self._order, self._units = order, [units[index] for index in order]
        self._first_back = sum(unit.side == 0 for unit in units)
        self._target, self._squads = target, squads
        self._out = _reach(self._units[: self._first_back])
        self._back = _reach(self._units[self._first_back :])
        self.rounding = _ROUNDING * max((unit.skill for unit in units), default=0)
        self.best: list[int] | None = None
        self.miss, self.steps = inf, 0

    def explore(self, out: int, back: int) -> None:
        """Among the choices in which exactly so many players cross each way."""
        stack: list[tuple[float, int, int, int, float, int, int]] = []
        stack.append((self._least_miss(0, out, back, 0.0), 0, out, back, 0.0, 0, 0))
        while stack and self.steps <= MAX_STEPS:
            miss, index, out, back, skill, squads, chosen = stack.pop()
            if miss >= self.miss - self.rounding:
                continue
            self.steps += 1
            if out == back == 0:
                if self._squads[0] <= squads <= self._squads[1]:
                    self.miss = miss
                    self.best = sorted(each for bit, each in enumerate(self._order) if chosen >> bit & 1)
                continue
            index = max(index, self._first_back) if out == 0 else index
            unit = self._units[index]
            sign = -1 if unit.side else 1
            left = (out, back - unit.players) if unit.side else (out - unit.players, back)
            carried = skill + sign * unit.skill
            stay = (
                self._least_miss(index + 1, out, back, skill),
                index + 1,
                out,
                back,
                skill,
                squads,
                chosen,
            )
            go = (
                self._least_miss(index + 1, *left, carried),
                *(index + 1, *left, carried, squads + sign * unit.squads, chosen | 1 << index),
            )
            stack += (stay, go) if go[0] <= stay[0] else (go, stay)

    def _least_miss(self, index: int, out: int, back: int, skill: float) -> float:
        """How close to the target the units from `index` on could at best bring it."""
        going = self._out[min(index, self._first_back)].get(out)
        coming = self._back[max(index - self._first_back, 0)].get(back)
        if going is None or coming is None:
            return inf
        missing = self._target - skill
        return max(0.0, going[0] - coming[1] - missing, missing - going[1] + coming[0])


def _reach(units: Sequence[Unit]) -> list[dict[int, tuple[float, float]]]:
    """For the units from each index on: by number of players, the least and most skill that they carry."""
    tables = [{0: (0.0, 0.0)}]
    for unit in reversed(units):
        table = dict(tables[-1])
        for players, (least, most) in tables[-1].items():
            known = table.get(players + unit.players, (inf, -inf))
            table[players + unit.players] = (
                min(known[0], least + unit.skill),
                max(known[1], most + unit.skill),
            )
        tables.append(table)
    return tables[::-1]
