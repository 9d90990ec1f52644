"""Ways through a net: how far a goal is, which links lead on, and the stages of a course."""

from bisect import bisect_right
from collections.abc import Sequence
from heapq import heappop, heappush

from matchlog.engine.events.skynet import Net, SkyNode
from matchlog.projections.skynet.shapes import distance

# Two nodes in one place must still differ in weight, or neither would improve on the other.
_SHORTEST_LINK = 1.0


def path_lengths(nodes: Sequence[SkyNode], goal_node: int) -> dict[int, float]:
    """The shortest way to the goal's node along links, for each node that has one."""
    inbound: list[list[int]] = [[] for _ in nodes]
    for index, node in enumerate(nodes):
        for link in node.links:
            inbound[link].append(index)
    lengths: dict[int, float] = {}
    waiting = [(0.0, goal_node)]
    while waiting:
        length, index = heappop(waiting)
        if index not in lengths:
            lengths[index] = length
            for before in inbound[index]:
                step = max(_SHORTEST_LINK, distance(nodes[before].position, nodes[index].position))
                heappush(waiting, (length + step, before))
    return lengths


class Graph:
    def __init__(self, net: Net) -> None:
        self.net = net
        self.nodes = net.nodes
        by_weight: dict[float, list[int]] = {}
        for index, node in enumerate(net.nodes):
            if net.race and node.bGateNode:
                by_weight.setdefault(self.weight(index), []).append(index)
        self._stage_weights = sorted(by_weight)
        self.stages = [tuple(by_weight[weight]) for weight in self._stage_weights]
        """The gates of a course in order. Gates of equal weight form one stage."""
        self.stage_of = {gate: stage for stage, gates in enumerate(self.stages) for gate in gates}

    def name(self, node: int) -> str:
        return self.nodes[node].name or f"node {node}"

    def has_route(self, node: int, goal: int) -> bool:
        return self.nodes[node].weights[goal] is not None

    def weight(self, node: int, goal: int = 0) -> float:
        return self.nodes[node].weights[goal] or 0.0

    def adjustment(self, node: int, goal: int) -> float:
        adjustments = self.nodes[node].adjustWeight
        return adjustments[goal] if goal < len(adjustments) else 0.0

    def ends_lap(self, node: int) -> bool:
        return self.net.race and self.nodes[node].bFinalNode

    def onward_links(self, node: int, goal: int) -> list[int]:
        """The links that a bot may take, in index order."""
        links = sorted(link for link in self.nodes[node].links if self.has_route(link, goal))
        if self.ends_lap(node):
            return [min(links, key=self.weight)] if links else []
        here = self.weight(node, goal) + self.adjustment(node, goal)
        better = [link for link in links if self.weight(link, goal) + self.adjustment(link, goal) > here]
        # On a loop the start is in range of the final node, whose weight is the highest of all.
        return [link for link in better if self.skipped_stage(node, link) is None] or [
            link for link in better if not (self.ends_lap(link) and node in self.onward_links(link, goal))
        ]

    def skipped_stage(self, node: int, link: int) -> int | None:
        """The first stage that a bot would leave out by taking this link."""
        stage = bisect_right(self._stage_weights, self.weight(node))
        if stage == len(self.stages) or link in self.stages[stage]:
            return None
        return stage if self.weight(link) >= self._stage_weights[stage] else None
