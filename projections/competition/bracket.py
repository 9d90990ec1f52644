"""The shape of a knockout: which game feeds which. It depends on no result."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal, TypeVar

from msgspec import Struct

from matchlog.engine.events.competition import Format, Options

KNOCKOUTS = ("single_elimination", "double_elimination", "snake")

_Item = TypeVar("_Item")
Part = Literal["main", "third_place", "upper", "lower", "final"]


class Source(Struct, frozen=True, gc=False):
    """Where a side comes from. `number` is a seed, a group or a slot's index."""

    kind: Literal["seed", "group", "winner", "loser", "nobody", "unpaired"]
    number: int = 0
    place: int = 0


NOBODY = Source("nobody")
UNPAIRED = Source("unpaired")


class Slot(Struct, gc=False):
    """A game's place in the bracket. It keeps its `game` number through every correction."""

    index: int
    round: int
    part: Part
    position: int
    sources: tuple[Source, Source]
    filled: int
    """How many of the game's sides are not byes from the start."""
    best_of: int
    drops_to: int | None = None
    """The round in which the game's loser plays on."""
    is_reset: bool = False
    game: int = 0


def seed_order(size: int) -> list[int]:
    """The seeds from top to bottom, padded to a power of two."""
    order = [1]
    while len(order) < size:
        total = 2 * len(order) + 1
        order = [each for seed in order for each in (seed, total - seed)]
    return order


def qualifiers(groups: int, advance: int) -> list[Source]:
    """The groups' qualifiers by seed. Each is placed to meet its group mates as late as it can."""
    line_of = {seed: line for line, seed in enumerate(seed_order(groups * advance))}
    seeded = {group: Source("group", group, 1) for group in range(1, groups + 1)}
    lines = {group: [line_of[group]] for group in seeded}
    for place in range(2, advance + 1):
        free = list(range(place * groups, (place - 1) * groups, -1))
        for group, mates in lines.items():
            meetings = {seed: sorted((line_of[seed] ^ mate).bit_length() for mate in mates) for seed in free}
            seed = max(free, key=meetings.__getitem__)
            free.remove(seed)
            mates.append(line_of[seed])
            seeded[seed] = Source("group", group, place)
    return [seeded[seed] for seed in sorted(seeded)]


def crossed(losers: list[_Item], drop: int) -> list[_Item]:
    """The losers in an order that lands each drop in another part of the lower bracket."""
    shifted = losers[len(losers) // 2 :] + losers[: len(losers) // 2]
    return (losers[::-1], shifted, shifted[::-1], losers)[drop % 4]


class Bracket:
    """`slots` has each game after those that feed it. Rounds and games count on from any group stage."""

    def __init__(
        self,
        format: Format,
        options: Options,
        field: Sequence[Source],
        *,
        rounds_before: int,
        games_before: int,
        arranged: Mapping[int, Sequence[Source]],
    ) -> None:
        self.slots: list[Slot] = []
        self.round_names: dict[int, str] = {}
        self.lower_pools: dict[int, tuple[list[Source], list[Source]]] = {}
        """The survivors and the dropped of each lower round."""
        self._options = options
        self._arranged = arranged
        self._round = rounds_before
        if format == "snake":
            self._stepladder(field)
        elif format == "single_elimination":
            self._single(field)
        else:
            self._double(field)
        # Byes take the last numbers, so that the games which people play count up without gaps.
        in_order = sorted(self.slots, key=lambda slot: slot.filled < 2 and not self._is_own(slot.part))
        self.by_game = dict(enumerate(in_order, games_before + 1))
        self.followers: dict[int, list[int]] = defaultdict(list)
        self.entries: list[int] = []
        """The slots that take a side from outside the bracket."""
        for game, slot in self.by_game.items():
            slot.game = game
            for source in slot.sources:
                is_inner = source.kind in ("winner", "loser")
                (self.followers[source.number] if is_inner else self.entries).append(slot.index)

    def is_empty(self, source: Source) -> bool:
        if source.kind == "winner":
            return self.slots[source.number].filled == 0
        if source.kind == "loser":
            return self.slots[source.number].filled < 2
        return source.kind == "nobody"

    def _is_own(self, part: Part) -> bool:
        return self._options.own_pairing and part == "lower"

    def _add_round(self, name: str, part: Part, sides: Sequence[Source], final: bool = False) -> list[Slot]:
        """Adds a round in which neighbours play. The third-place game shares the final's round."""
        if part != "third_place":
            self._round += 1
            self.round_names[self._round] = name
        best_of = (final and self._options.final_best_of) or self._options.best_of
        first = len(self.slots)
        is_own = self._is_own(part)
        for position, sources in enumerate(zip(sides[::2], sides[1::2], strict=True), 1):
            filled = 2 if is_own else 2 - self.is_empty(sources[0]) - self.is_empty(sources[1])
            slot = Slot(len(self.slots), self._round, part, position, sources, filled=filled, best_of=best_of)
            self.slots.append(slot)
        return self.slots[first:]

    def _stepladder(self, field: Sequence[Source]) -> None:
        climber = field[-1]
        for step, waiting in enumerate(reversed(field[:-1]), 1):
            final = step == len(field) - 1
            name = "Final" if final else f"Step {step}"
            [climber] = _winners(self._add_round(name, "main", [climber, waiting], final))

    def _tree(self, field: Sequence[Source], part: Part) -> list[list[Slot]]:
        sides = [field[seed - 1] if seed <= len(field) else NOBODY for seed in seed_order(len(field))]
        rounds: list[list[Slot]] = []
        while len(sides) > 1:
            name = {2: "Final", 4: "Semi-finals", 8: "Quarter-finals"}.get(len(sides))
            name = name or f"Round of {len(sides)}"
            if part == "upper":
                name = "Upper final" if len(sides) == 2 else f"Upper round {len(rounds) + 1}"
            rounds.append(self._add_round(name, part, sides, part == "main" and len(sides) == 2))
            sides = _winners(rounds[-1])
        return rounds

    def _single(self, field: Sequence[Source]) -> None:
        rounds = self._tree(field, "main")
        if self._options.third_place and len(rounds) > 1:
            self._add_round("", "third_place", _losers(rounds[-2]))
            _drop(rounds[-2], self._round)

    def _double(self, field: Sequence[Source]) -> None:
        upper = self._tree(field, "upper")
        survivors = _losers(upper[0])
        _drop(upper[0], self._round + 1)
        for drop, slots in enumerate(upper[1:]):
            survivors = self._lower_round(survivors, [], survivors)
            dropped = _losers(slots)
            met = crossed(dropped, drop) if self._options.crossed_drops else dropped
            sides = [side for pair in zip(survivors, met, strict=True) for side in pair]
            survivors = self._lower_round(survivors, dropped, sides)
            _drop(slots, self._round)
        final = self._add_round("Grand final", "final", [*survivors, *_winners(upper[-1])], True)
        if self._options.bracket_reset:
            [reset] = self._add_round("Bracket reset", "final", _winners(final) + _losers(final), True)
            reset.is_reset = True

    def _lower_round(
        self, survivors: list[Source], dropped: list[Source], sides: Sequence[Source]
    ) -> list[Source]:
        self.lower_pools[self._round + 1] = survivors, dropped
        if self._options.own_pairing:
            sides = self._arranged.get(self._round + 1, [UNPAIRED] * len(sides))
        name = "Lower final" if len(dropped) == 1 else f"Lower round {len(self.lower_pools)}"
        return _winners(self._add_round(name, "lower", sides))


def _winners(slots: list[Slot]) -> list[Source]:
    return [Source("winner", slot.index) for slot in slots]


def _losers(slots: list[Slot]) -> list[Source]:
    return [Source("loser", slot.index) for slot in slots]


def _drop(slots: list[Slot], to_round: int) -> None:
    for slot in slots:
        slot.drops_to = to_round
