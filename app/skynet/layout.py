"""Where nodes go in a world, which are welded, and which are linked."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from matchlog.engine.errors import MatchlogError
from matchlog.engine.events.skynet import MAX_LINKS, Position, SkynetSettings
from matchlog.skynet.box_tree import Floats, Indices
from matchlog.skynet.world import World

MAX_SIGHT_LINES = 1_000_000
_UP = np.array([0.0, 0.0, 1.0])
_UNKNOWN, _BLOCKED, _CLEAR = 0, 1, 2


def raised(world: World, points: Floats, settings: SkynetSettings) -> Floats:
    """The points lifted above the floor, or halfway to a low roof. A point with no floor is its own."""
    floors = world.hits(points, points - _UP * settings.floor_search)[:, 2]
    floors = np.where(np.isnan(floors), points[:, 2], floors)
    roofs = world.hits(points, points + _UP * (2 * settings.node_height + 1))[:, 2]
    heights = np.fmin(floors + settings.node_height, (floors + roofs) / 2)
    # Rounded, so that the last bits of a sine do not reach the log.
    return np.column_stack([points[:, :2], heights.round(3) + 0.0])


class SightLines:
    """Which points see each other. Each line is traced once, and as many as possible together."""

    def __init__(self, world: World, points: Floats) -> None:
        self._world = world
        self._points = points
        self._free = ~world.solid(points)
        self._known = np.zeros((len(points), len(points)), np.int8)

    def distances(self, point: Floats | Position) -> Floats:
        x, y, z = (self._points - point).T
        lengths: Floats = np.sqrt(x * x + y * y + z * z)
        return lengths

    def _sees(self, these: Indices, those: Indices) -> NDArray[np.bool_]:
        new = (self._known[these, those] == _UNKNOWN) & self._free[these] & self._free[those]
        if new.any():
            pairs = np.minimum(these, those)[new] * len(self._points) + np.maximum(these, those)[new]
            first, second = np.divmod(np.unique(pairs), len(self._points))
            clear = self._world.clear(self._points[first], self._points[second])
            self._known[first, second] = self._known[second, first] = np.where(clear, _CLEAR, _BLOCKED)
        seen: NDArray[np.bool_] = self._known[these, those] == _CLEAR
        return seen

    def neighbours(self, radii: Sequence[float]) -> list[Indices]:
        """For each point, the points in its radius that it sees, nearest first and then by index."""
        near = []
        lines = 0
        for index, radius in enumerate(radii):
            distances = self.distances(self._points[index])
            within = np.flatnonzero((distances <= radius) & (np.arange(len(radii)) != index))
            near.append(within[distances[within].argsort(kind="stable")])
            if (lines := lines + len(within)) > 2 * MAX_SIGHT_LINES:
                raise MatchlogError(
                    "map_too_large",
                    f"Over {MAX_SIGHT_LINES:,} pairs of nodes are within {radius:,.0f} units of each other, "
                    "so use fewer nodes or a smaller radius.",
                )
        counts = [len(each) for each in near]
        seen = self._sees(np.repeat(np.arange(len(near)), counts), np.concatenate(near))
        return [each[mask] for each, mask in zip(near, np.split(seen, np.cumsum(counts)[:-1]), strict=True)]

    def welds(self, radius: float) -> dict[int, list[int]]:
        """The points that stay, each with the later ones that are welded into it."""
        kept: dict[int, list[int]] = {}
        for index, near in enumerate(self.neighbours([radius] * len(self._points))):
            into = next((other for other in near.tolist() if other in kept), None)
            if into is None:
                kept[index] = []
            else:
                kept[into].append(index)
        return kept

    def links(self, index: int, neighbours: Indices) -> list[int]:
        """A point's links. The nearest often lie one way, so first come those that no chosen one leads to."""
        own = self.distances(self._points[index])
        left = neighbours
        chosen: list[int] = []
        while len(left) and len(chosen) < MAX_LINKS:
            link, left = int(left[0]), left[1:]
            chosen.append(link)
            covered = self.distances(self._points[link])[left] < own[left]
            covered[covered] = self._sees(np.full(covered.sum(), link), left[covered])
            left = left[~covered]
        return list(dict.fromkeys([*chosen, *neighbours[: 2 * MAX_LINKS].tolist()]))[:MAX_LINKS]

    def nearest_seeing(self, target: Position) -> int | None:
        order = self.distances(target).argsort(kind="stable")
        for batch in np.split(order[self._free[order]], [32]):
            seeing = batch[self._world.clear(self._points[batch], np.full((len(batch), 3), target))]
            if len(seeing):
                return int(seeing[0])
        return None
