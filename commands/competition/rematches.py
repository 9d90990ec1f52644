"""Mending a round's pairs so that nobody meets twice."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from zlib import crc32

from matchlog.engine.events.competition import Entrant

BYE = 0
"""Stands in as the opponent of whoever has the bye."""

Pairs = list[tuple[Entrant, Entrant]]

# Up to this many pairs are matched as a whole, which finds the very best round.
_WHOLE_FIELD = 48
_FIRST_REACH = 8
# Each cost outweighs the sum of all the lesser ones.
_REMATCH, _GAP, _BYE_PLACE, _CHANGE, _NOISE = 1 << 104, 1 << 54, 1 << 40, 1 << 28, 1 << 16


class RematchRemover:
    """Pairs a part of a round again, to remove its rematches.

    In order of importance: no second bye, no rematch, equal points, the bye to the lowest placed.
    `met` lists each entrant's opponents. `for_bye` has those who may take the bye, lowest placed first.
    """

    def __init__(
        self,
        points: Mapping[Entrant, float],
        met: Mapping[Entrant, Sequence[Entrant]],
        for_bye: Sequence[Entrant] = (),
    ) -> None:
        self._points = {**points, BYE: min(points.values())}
        self._met = met
        self._bye_places = {entrant: place for place, entrant in enumerate(for_bye)}

    def without_rematches(self, ideal: Pairs) -> Pairs:
        """The `ideal` pairs, which run down the table, with those near a rematch paired again."""
        pairs = list(ideal)
        for index in self._clashes(pairs):
            self._swap_away(pairs, index)
        reach = len(pairs) if len(pairs) <= _WHOLE_FIELD else self._first_reach()
        while clashes := self._clashes(pairs):
            for index in clashes:
                if self._is_rematch(*pairs[index]):
                    window = slice(max(0, index - reach), index + reach + 1)
                    pairs[window] = self._paired_again(pairs[window])
                    if reach >= len(pairs):
                        return pairs
            reach *= 2
        return pairs

    def _first_reach(self) -> int:
        return _FIRST_REACH

    def _paired_again(self, pairs: Pairs) -> Pairs:
        return self._matched(pairs, self._squared_gap)

    def _squared_gap(self, first: Entrant, second: Entrant) -> int:
        return round(100 * (self._points[first] - self._points[second])) ** 2

    def _is_rematch(self, first: Entrant, second: Entrant) -> bool:
        return second in self._met[first]

    def _clashes(self, pairs: Pairs) -> list[int]:
        return [index for index, pair in enumerate(pairs) if self._is_rematch(*pair)]

    def _swap_away(self, pairs: Pairs, index: int) -> None:
        """Trading opponents of equal points with a pair nearby mends most rematches, at no cost."""
        first, second = pairs[index]
        if not self._is_rematch(first, second):
            return
        for other in (index + sign * step for step in range(1, _WHOLE_FIELD) for sign in (1, -1)):
            if not 0 <= other < len(pairs):
                continue
            third, fourth = pairs[other]
            is_level = fourth != BYE and self._points[fourth] == self._points[second]
            if is_level and not self._is_rematch(first, fourth) and not self._is_rematch(third, second):
                pairs[index] = (first, fourth)
                pairs[other] = (third, second)
                return

    def _matched(self, pairs: Pairs, gap: Callable[[Entrant, Entrant], int]) -> Pairs:
        """The cheapest pairs. `gap` is the cost of unequal points, and takes the higher entrant first."""
        import rustworkx

        field = sorted((side for pair in pairs for side in pair), key=lambda e: (e == BYE, -self._points[e]))
        kept = set(map(frozenset, pairs))
        graph: rustworkx.PyGraph[Entrant, int] = rustworkx.PyGraph()
        graph.add_nodes_from(field)
        for (upper, first), (lower, second) in combinations(enumerate(field), 2):
            if second != BYE or first in self._bye_places:
                cost = _GAP * gap(first, second) + self._cost(first, second)
                cost += _CHANGE * (frozenset((first, second)) not in kept)
                graph.add_edge(upper, lower, 256 * _REMATCH - cost)
        matching = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
        matched = [(field[upper], field[lower]) for upper, lower in sorted(map(sorted, matching))]
        return sorted(matched, key=lambda pair: pair[1] == BYE)

    def _cost(self, first: Entrant, second: Entrant) -> int:
        # The noise leaves one best answer, so that it does not hang on how the library breaks ties.
        cost = crc32(b"%d %d" % (first, second)) % _NOISE
        if second == BYE:
            return cost + _BYE_PLACE * self._bye_places[first]
        return cost + _REMATCH * self._met[first].count(second)


class LeadersFirst(RematchRemover):
    """Seeks equal points from the top down: nothing that a lower pool gains outweighs a higher pool's loss.

    In each pool as few as possible meet a lower one, and those go down as few pools as possible.
    """

    def _first_reach(self) -> int:
        return max(_FIRST_REACH, *map(len, self._met.values()))

    def _paired_again(self, pairs: Pairs) -> Pairs:
        """One matching can weigh only so many pools, so those below them are matched again in turn."""
        field = [side for pair in pairs for side in pair if side != BYE]
        levels = sorted({self._points[entrant] for entrant in field}, reverse=True)
        pool_of = {entrant: levels.index(self._points[entrant]) for entrant in field}
        sizes = Counter(pool_of.values())
        pool_of[BYE] = len(levels)
        # One more entrant who goes down costs more than any distances that the others of the pool go.
        going_down = [sizes[pool] * (len(levels) - pool) for pool in range(len(levels))]
        weights: list[int] = []
        room = _REMATCH // _GAP
        for pool, cost in enumerate(going_down):
            room //= sizes[pool] * (cost + len(levels) - pool) + 1
            if not room:
                break
            weights.append(room)

        def gap(first: Entrant, second: Entrant) -> int:
            pool = pool_of[first]
            distance = pool_of[second] - pool
            return weights[pool] * (going_down[pool] + distance) if distance and pool < len(weights) else 0

        matched = self._matched(pairs, gap)
        settled = [pair for pair in matched if pool_of[pair[0]] < len(weights)]
        rest = [pair for pair in matched if pool_of[pair[0]] >= len(weights)]
        return sorted(settled + (rest and self._paired_again(rest)), key=lambda pair: pair[1] == BYE)
