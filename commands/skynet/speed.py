"""How fast a bot flies to its next node."""

from math import fsum

from matchlog.engine.events.skynet import Position, SkynetSettings
from matchlog.projections.skynet.graph import Graph
from matchlog.projections.skynet.shapes import distance


def pace(wanted: float, settings: SkynetSettings) -> tuple[float | None, float | None]:
    """The speed, and the throttle that gives it. `wanted` is read as a node's suggestedSpeed is."""
    low, high = settings.min_speed, settings.max_speed
    if wanted < 0:
        return None, None
    if wanted <= 1:
        return low + wanted * (high - low), wanted
    speed = min(max(wanted, low), high)
    return speed, (speed - low) / (high - low)


def straightness(graph: Graph, start: int, target: int, goal: int) -> float:
    """1 where the way runs straight on through `target`, and 0 for a right angle or a dead end."""
    before, here = graph.nodes[start].position, graph.nodes[target].position
    if (after := _way_on(graph, target, goal)) is None:
        return 0.0
    if not (lengths := distance(before, here) * distance(here, after)):
        return 0.0
    cosine = fsum((b - a) * (c - b) for a, b, c in zip(before, here, after, strict=True)) / lengths
    return min(max(cosine, 0.0), 1.0)


def _way_on(graph: Graph, node: int, goal: int) -> Position | None:
    """Where a bot is most likely to head from this node."""
    if node == graph.net.goals[goal].node and not graph.ends_lap(node):
        return graph.net.goals[goal].position
    links = graph.onward_links(node, goal)
    best = max(links, key=lambda link: graph.weight(link, goal) + graph.adjustment(link, goal), default=None)
    return None if best is None else graph.nodes[best].position
