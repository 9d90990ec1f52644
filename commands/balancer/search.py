"""Branch and bound for the fewest players whose crossing carries a given amount of skill.

All amounts are net flows from side 0 to side 1.
"""

from collections.abc import Mapping, Sequence
from math import inf
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

# The problem is NP-hard. This is a count and not a time, so that every machine decides alike.
MAX_STEPS = 200_000
_ROUNDING = 1e-9


class Party(NamedTuple):
    """The totals of players who cross or stay as one."""

    side: int
    players: int
    skill: float
    squads: int


class Target(NamedTuple):
    """The skill that should cross, and how much each unit beside it counts as a miss."""

    skill: float
    weight: float = 1.0


class _Choice(Struct, gc=False):
    """A choice among the parties before `index`. `out` and `back` players must still cross each way."""

    index: int
    out: int
    back: int
    skill: float = 0.0
    squads: int = 0
    chosen_bits: int = 0


def search(
    parties: Sequence[Party], targets: Mapping[int, Target], tolerance: float, squads: range
) -> list[int] | None:
    """The indexes of the parties that cross, or None if no choice shifts an allowed number of players.

    `targets` has each allowed shift, and `squads` is how many squads may flow. If the tolerance cannot be
    met, it gives the closest choice that it found.
    """
    state = _Search(parties, squads)
    outs, backs = (sum(party.players for party in parties if party.side == side) for side in (0, 1))
    for moves in range(outs + backs + 1):
        for shift, target in targets.items():
            out, odd = divmod(moves + shift, 2)
            if not odd and 0 <= out <= outs and 0 <= moves - out <= backs:
                state.explore(out, moves - out, target)
        if state.miss <= tolerance + state.rounding or state.steps > MAX_STEPS:
            break
    return state.best


class _Search:
    def __init__(self, parties: Sequence[Party], squads: range) -> None:
        # Heavy parties first: they decide the most, so the bounds tighten soonest.
        order = sorted(range(len(parties)), key=lambda index: (parties[index].side, -parties[index].skill))
        self._order = order
        self._parties = [parties[index] for index in order]
        self._first_back = sum(party.side == 0 for party in parties)
        self._squads = squads
        self._target = Target(0)
        self._out = _skill_bounds(self._parties[: self._first_back])
        self._back = _skill_bounds(self._parties[self._first_back :])
        self.rounding = _ROUNDING * max((party.skill for party in parties), default=0)
        self.best: list[int] | None = None
        self.miss, self.steps = inf, 0

    def explore(self, out: int, back: int, target: Target) -> None:
        """Looks among the choices in which exactly so many players cross each way."""
        self._target = target
        start = _Choice(0, out, back)
        stack = [(self._least_miss(start), start)]
        while stack and self.steps <= MAX_STEPS:
            miss, choice = stack.pop()
            if miss >= self.miss - self.rounding:
                continue
            self.steps += 1
            if choice.out or choice.back:
                stay, go = ((self._least_miss(each), each) for each in self._branches(choice))
                stack += (stay, go) if go[0] <= stay[0] else (go, stay)
            elif choice.squads in self._squads:
                self.miss = miss
                self.best = sorted(
                    each for bit, each in enumerate(self._order) if choice.chosen_bits >> bit & 1
                )

    def _branches(self, choice: _Choice) -> tuple[_Choice, _Choice]:
        """The choice with its next party staying, and with that party crossing."""
        index = choice.index if choice.out else max(choice.index, self._first_back)
        party = self._parties[index]
        sign = -1 if party.side else 1
        return replace(choice, index=index + 1), _Choice(
            index=index + 1,
            out=choice.out - (0 if party.side else party.players),
            back=choice.back - (party.players if party.side else 0),
            skill=choice.skill + sign * party.skill,
            squads=choice.squads + sign * party.squads,
            chosen_bits=choice.chosen_bits | 1 << index,
        )

    def _least_miss(self, choice: _Choice) -> float:
        """How close to the target the remaining parties could at best bring the choice."""
        going = self._out[min(choice.index, self._first_back)].get(choice.out)
        coming = self._back[max(choice.index - self._first_back, 0)].get(choice.back)
        if going is None or coming is None:
            return inf
        missing = self._target.skill - choice.skill
        return self._target.weight * max(0.0, going[0] - coming[1] - missing, missing - going[1] + coming[0])


def _skill_bounds(parties: Sequence[Party]) -> list[dict[int, tuple[float, float]]]:
    """The least and most skill that the parties from each index on can carry, by number of players."""
    tables = [{0: (0.0, 0.0)}]
    for party in reversed(parties):
        table = dict(tables[-1])
        for players, (least, most) in tables[-1].items():
            known = table.get(players + party.players, (inf, -inf))
            table[players + party.players] = (
                min(known[0], least + party.skill),
                max(known[1], most + party.skill),
            )
        tables.append(table)
    return tables[::-1]
