"""Finding the boxes that many segments pass through, all at once."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

BATCH = 1 << 14
"""Rows that are worked on together. It bounds memory, and keeps the arrays in the processor's cache."""
_BRANCHES = 4
_MARGIN = 0.01


class BoxTree:
    """A complete tree of bounding boxes. Spare leaves are NaN, which no segment meets."""

    def __init__(self, lows: Floats, highs: Floats) -> None:
        size = _BRANCHES
        while size < len(lows):
            size *= _BRANCHES
        spare = np.full((size - len(lows), 3), np.nan)
        lows, highs = np.vstack([lows - _MARGIN, spare]), np.vstack([highs + _MARGIN, spare])
        self._order = _neighbourly_order(lows + highs)
        lows, highs = lows[self._order].T.copy(), highs[self._order].T.copy()
        self._levels = [(lows, highs)]
        while lows.shape[1] > _BRANCHES:
            lows = np.fmin.reduce(lows.reshape(3, -1, _BRANCHES), axis=2)
            highs = np.fmax.reduce(highs.reshape(3, -1, _BRANCHES), axis=2)
            self._levels.append((lows, highs))

    def boxes_met(self, starts: Floats, ends: Floats) -> Iterator[tuple[Indices, Indices]]:
        """Batches of a segment's index and that of a box which it meets. A segment may be a point."""
        steps = (ends - starts).T
        origins, paces = starts.T.copy(), 1 / np.where(np.abs(steps) < 1e-12, 1e-12, steps)
        waiting = [(len(self._levels) - 1, np.arange(len(starts)), np.zeros(len(starts), np.intp))]
        while waiting:
            level, segments, parents = waiting.pop()
            if len(segments) > BATCH:
                waiting.append((level, segments[BATCH:], parents[BATCH:]))
                segments, parents = segments[:BATCH], parents[:BATCH]
            enters, leaves = np.zeros((len(segments), _BRANCHES)), np.ones((len(segments), _BRANCHES))
            for axis in range(3):
                origin, pace = origins[axis][segments, None], paces[axis][segments, None]
                near, far = (
                    (side[axis].reshape(-1, _BRANCHES).take(parents, axis=0) - origin) * pace
                    for side in self._levels[level]
                )
                enters = np.maximum(enters, np.minimum(near, far))
                leaves = np.minimum(leaves, np.maximum(near, far))
            rows, branches = np.nonzero(enters <= leaves)
            boxes = parents[rows] * _BRANCHES + branches
            if level:
                waiting.append((level - 1, segments[rows], boxes))
            else:
                yield segments[rows], self._order[boxes]


def _neighbourly_order(centres: Floats) -> Indices:
    """An order that keeps near boxes together, by halving each group along its longest side."""
    order = np.arange(len(centres))[None]
    while order.shape[1] > _BRANCHES:
        groups = centres[order]
        sides = np.nan_to_num(np.fmax.reduce(groups, axis=1) - np.fmin.reduce(groups, axis=1))
        keys = groups[np.arange(len(groups)), :, sides.argmax(axis=1)]
        order = np.take_along_axis(order, keys.argsort(axis=1), axis=1).reshape(len(order) * 2, -1)
    return order.ravel()
