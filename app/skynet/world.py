"""A map's solid and open space: brushes carved out of a solid world, or added back to it."""

from collections.abc import Sequence
from itertools import pairwise
from math import cos, sin, tau

import numpy as np
from numpy.typing import NDArray

from matchlog.skynet.box_tree import BATCH, BoxTree, Floats, Indices
from matchlog.skynet.t3d import Actor

_NOT_SOLID, _SEMISOLID = 8, 32
# Mappers work on a grid, so points often lie exactly on a face. Upwards, so that one on a floor is free.
_NUDGE = np.array([0.0031, 0.0047, 0.0109])
# Rounding leaves thinner seams than this between brushes that the editor joins.
_SEAM = 0.1


def solid_brushes(actors: Sequence[Actor]) -> list[Actor]:
    """The brushes that shape the level, in the order applied. Movers and volumes are other classes."""
    brushes = [
        actor
        for actor in actors
        if actor.kind == "brush"
        and actor.text("CsgOper") in ("csg_add", "csg_subtract")
        and not _flags(actor) & _NOT_SOLID
        and any(end - start > 2 for start, end in pairwise([0, *actor.polygon_ends]))
    ]
    return sorted(brushes, key=lambda brush: adds(brush) and bool(_flags(brush) & _SEMISOLID))


def adds(brush: Actor) -> bool:
    return brush.text("CsgOper") == "csg_add"


def _flags(brush: Actor) -> int:
    return int(brush.number("PolyFlags", 0, -(2**31), 2**32))


def _triangles(brush: Actor) -> Floats:
    """A brush's triangles in the world's coordinates, with each polygon as a fan."""
    pitch, yaw, roll = (angle * tau / 65536 for angle in brush.rotation())
    sp, cp = sin(pitch), cos(pitch)
    sy, cy = sin(yaw), cos(yaw)
    sr, cr = sin(roll), cos(roll)
    axes = [
        (cp * cy, cp * sy, sp),
        (sr * sp * cy - cr * sy, sr * sp * sy + cr * cy, -sr * cp),
        (-cr * sp * cy - sr * sy, sr * cy - cr * sp * sy, cr * cp),
    ]
    own = (np.array(brush.coordinates).reshape(-1, 3) - brush.vector("PrePivot")) * brush.scale("MainScale")
    vertices: Floats = np.einsum("vi,ij->vj", own, axes) * brush.scale("PostScale") + brush.vector("Location")
    polygons = pairwise([0, *brush.polygon_ends])
    return vertices[[(first, at, at + 1) for first, end in polygons for at in range(first + 1, end - 1)]]


def _dot(a: Floats, b: Floats) -> Floats:
    """Vectors are columns here, so that each coordinate is one flat array."""
    product: Floats = a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    return product


def _cross(a: Floats, b: Floats) -> Floats:
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


class World:
    def __init__(self, brushes: Sequence[Actor]) -> None:
        meshes = [_triangles(brush) for brush in brushes]
        triangles = np.concatenate(meshes)
        self._corners = triangles.transpose(1, 2, 0).copy()
        self._counts = np.array([len(mesh) for mesh in meshes])
        self._firsts = self._counts.cumsum() - self._counts
        # The last item answers for a point in no brush.
        self._is_solid = np.array([*map(adds, brushes), True])
        lows, highs = triangles.min(axis=1), triangles.max(axis=1)
        self._faces = BoxTree(lows, highs)
        self._brushes = BoxTree(
            np.minimum.reduceat(lows, self._firsts), np.maximum.reduceat(highs, self._firsts)
        )

    def solid(self, points: Floats) -> NDArray[np.bool_]:
        return self._solid(points + _NUDGE)

    def clear(self, starts: Floats, ends: Floats) -> NDArray[np.bool_]:
        return np.isnan(self.hits(starts, ends)[:, 0])

    def hits(self, starts: Floats, ends: Floats) -> Floats:
        """Where each segment first enters solid, or NaN. It must start in the open."""
        parts = [
            self._hits(starts[at : at + BATCH] + _NUDGE, ends[at : at + BATCH] + _NUDGE)
            for at in range(0, len(starts), BATCH)
        ]
        return np.concatenate([np.empty((0, 3)), *parts])

    def _hits(self, starts: Floats, ends: Floats) -> Floats:
        """A face may stand in open air, so faces only cut a segment into pieces, which are then tested."""
        steps = ends - starts
        segments, begins = self._cuts(starts, ends)
        finishes = np.where(np.diff(segments, append=-1) == 0, np.roll(begins, -1), 1.0)
        real = (finishes - begins) * np.linalg.norm(steps, axis=1)[segments] > _SEAM
        middles = (begins + finishes)[real] / 2
        segments, begins = segments[real], begins[real]
        along = np.full(len(starts), np.nan)
        pieces = np.flatnonzero(np.diff(segments, prepend=-1))
        while len(pieces):
            owners = segments[pieces]
            solid = self._solid(starts[owners] + steps[owners] * middles[pieces, None])
            along[owners[solid]] = begins[pieces[solid]]
            pieces = pieces[~solid & (pieces + 1 < len(segments))] + 1
            pieces = pieces[segments[pieces] == segments[pieces - 1]]
        hits: Floats = starts + steps * along[:, None]
        return hits

    def _cuts(self, starts: Floats, ends: Floats) -> tuple[Indices, Floats]:
        """Each segment that crosses a face and how far along, sorted. A cut too many does no harm."""
        found = [(np.empty(0, np.intp), np.empty(0))]
        for segments, faces in self._faces.boxes_met(starts, ends):
            a, b, c = self._corners.take(faces, axis=2)
            step, offset = (ends[segments] - starts[segments]).T, starts[segments].T - a
            p, q = _cross(step, c - a), _cross(offset, b - a)
            with np.errstate(all="ignore"):
                u, v, along = np.array([_dot(offset, p), _dot(step, q), _dot(c - a, q)]) / _dot(b - a, p)
                crossed = (u > -1e-3) & (v > -1e-3) & (u + v < 1.001) & (along > 0) & (along < 1)
            found.append((segments[crossed], along[crossed]))
        segments, along = (np.concatenate(column) for column in zip(*found, strict=True))
        order = np.lexsort((along, segments))
        return segments[order], along[order]

    def _solid(self, points: Floats) -> NDArray[np.bool_]:
        """Which points are in solid space. The last brush that holds a point decides."""
        last = np.full(len(points), -1)
        for indices, brushes in self._brushes.boxes_met(points, points):
            batches = np.flatnonzero(np.diff(self._counts[brushes].cumsum() // BATCH)) + 1
            for which, holders in zip(np.split(indices, batches), np.split(brushes, batches), strict=True):
                # Mirroring turns a brush inside out, so the sign says nothing. A sheet reaches a half.
                inside = np.abs(self._winding(points[which], holders)) > 0.501
                np.maximum.at(last, which[inside], holders[inside])
        return self._is_solid.take(last)

    def _winding(self, points: Floats, brushes: Indices) -> Floats:
        """How often each brush wraps around its point: the solid angle of its faces, in whole spheres."""
        counts = self._counts[brushes]
        faces = np.arange(counts.sum()) + np.repeat(self._firsts[brushes] - counts.cumsum() + counts, counts)
        a, b, c = self._corners.take(faces, axis=2) - np.repeat(points.T, counts, axis=1)
        to_a, to_b, to_c = (np.sqrt(_dot(corner, corner)) for corner in (a, b, c))
        spread = to_a * to_b * to_c + _dot(a, b) * to_c + _dot(b, c) * to_a + _dot(c, a) * to_b
        angles = np.arctan2(_dot(a, _cross(b, c)), spread)
        return np.bincount(np.repeat(np.arange(len(brushes)), counts), angles, len(brushes)) / tau
