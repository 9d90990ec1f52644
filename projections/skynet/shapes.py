"""Distances and gate cylinders.

Only the four operations and `sqrt` are used. They give the same bits everywhere, while `math.dist` and
`math.hypot` have changed between Python versions.
"""

from math import sqrt

from matchlog.engine.events.skynet import Position, SkyNode

Span = tuple[float, float]
"""From where to where along a path, each from 0 to 1."""


def distance(a: Position, b: Position) -> float:
    x, y, z = a[0] - b[0], a[1] - b[1], a[2] - b[2]
    return sqrt(x * x + y * y + z * z)


def overlap(gate: SkyNode, other: SkyNode) -> bool:
    """Whether a node reaches into a gate. A node that is no gate counts as a point."""
    radius, height = (other.CollisionRadius, other.CollisionHeight) if other.bGateNode else (0, 0)
    if abs(gate.position[2] - other.position[2]) >= gate.CollisionHeight + height:
        return False
    return distance(gate.position, (*other.position[:2], gate.position[2])) < gate.CollisionRadius + radius


def span_inside(gate: SkyNode, start: Position, end: Position) -> Span | None:
    """The part of a straight path that is in the gate's upright cylinder."""
    x, y, z = (start[axis] - gate.position[axis] for axis in range(3))
    dx, dy, dz = (end[axis] - start[axis] for axis in range(3))
    across = _span_within(x, y, dx, dy, gate.CollisionRadius)
    upright = _span_within(z, 0, dz, 0, gate.CollisionHeight)
    if across is None or upright is None:
        return None
    enters, leaves = max(0.0, across[0], upright[0]), min(1.0, across[1], upright[1])
    return (enters, leaves) if enters <= leaves else None


def _span_within(x: float, y: float, dx: float, dy: float, radius: float) -> Span | None:
    speed_squared = dx * dx + dy * dy
    if speed_squared == 0:
        return (0.0, 1.0) if x * x + y * y <= radius * radius else None
    aside = x * dy - y * dx
    if (room := radius * radius * speed_squared - aside * aside) < 0:
        return None
    nearest = -(x * dx + y * dy)
    return (nearest - sqrt(room)) / speed_squared, (nearest + sqrt(room)) / speed_squared
