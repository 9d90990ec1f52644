"""The steps of a build: choose actors, place them, weld, link, and find the goals' nodes."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from matchlog.engine.errors import MatchlogError
from matchlog.engine.events.skynet import LINK_RADIUS, MAX_LINKS, SkynetSettings, Weighting
from matchlog.engine.state import Json
from matchlog.skynet import actors
from matchlog.skynet.layout import SightLines, raised
from matchlog.skynet.t3d import Actor, read_actors
from matchlog.skynet.world import World, adds, solid_brushes

_MAX_REMARKS_OF_A_KIND = 1000


class NetBuilder:
    def __init__(
        self, path: Path, goals: Sequence[str], weighting: Weighting | None, settings: SkynetSettings
    ) -> None:
        self._path = path
        self._settings = settings
        self._remarks: list[Json] = []
        level = read_actors(path)
        self._support, self._sources = actors.node_actors(path, level)
        self._goals = actors.goal_actors(path, level, goals)
        self._race = self._is_race(bool(goals))
        self._weighting = weighting or ("hand" if self._race or _asks_for_hand_weights(level) else "path")
        self._properties = actors.net_properties(level)
        self._world = self._carve(solid_brushes(level))
        if not (goals or self._race):
            self._remark("wrong_team", actors.misnumbered_flags(self._goals))
        if self._support == 2:
            self._remark("open_to_walkers", filter(actors.is_open_to_walkers, self._sources))

    def command(self) -> Json:
        nodes = self._nodes()
        radius = self._settings.linkRadius or self._properties.get("linkRadius") or LINK_RADIUS
        sight = SightLines(self._world, np.array([node["position"] for node in nodes]))
        for index, near in enumerate(sight.neighbours([node.get("linkRadius") or radius for node in nodes])):
            links = sight.links(index, near)
            if self._race and self._weighting == "hand" and nodes[index].get("bFinalNode") and links:
                start = min(sorted(near.tolist()), key=lambda other: nodes[other]["weights"][0])
                links = links if start in links else [*links[: MAX_LINKS - 1], start]
            nodes[index]["links"] = links
        return {
            "type": "load_net",
            "map": self._path.stem[:200],
            "support": self._support,
            "race": self._race,
            "weighting": self._weighting,
            **self._properties,
            "linkRadius": radius,
            "nodes": nodes,
            "goals": [] if self._race else [self._goal(goal, sight) for goal in self._goals],
            "remarks": self._remarks,
        }

    def _is_race(self, goals_were_named: bool) -> bool:
        has_gates = self._support == 3 and any(map(actors.is_gate, self._sources))
        if not has_gates and not self._goals:
            raise MatchlogError(
                "no_goals",
                f"{self._path} has no goals: no flags, fort standards, control points or race gates; "
                "name an actor with --goal.",
            )
        return (
            has_gates and not goals_were_named and (not self._goals or actors.prefix_of(self._path) == "sr")
        )

    def _carve(self, brushes: Sequence[Actor]) -> World:
        if all(map(adds, brushes)):
            raise MatchlogError(
                "no_geometry",
                f"{self._path} has no subtracted brush, so no open space: it was exported without its "
                "brushes, or is a newer engine's map whose geometry is not in the text.",
            )
        self._remark("sheared", filter(Actor.is_sheared, brushes))
        return World(brushes)

    def _remark(self, code: str, about: Iterable[Actor]) -> None:
        remarks = [{"code": code, "actor": each.name, "position": each.vector("Location")} for each in about]
        self._remarks += remarks[:_MAX_REMARKS_OF_A_KIND]

    def _nodes(self) -> list[Json]:
        points = np.array([source.vector("Location") for source in self._sources])
        walled = self._world.solid(points)
        if walled.all():
            raise MatchlogError("no_nodes", f"Every node of {self._path} is in a wall or outside the level.")
        self._remark("in_wall", (self._sources[index] for index in np.flatnonzero(walled)))
        # Dropping a gate would let everyone leave it out.
        kept = ~walled | [self._race and actors.is_gate(source) for source in self._sources]
        sources, points = [self._sources[index] for index in np.flatnonzero(kept)], points[kept]
        if self._support == 1:
            points = raised(self._world, points, self._settings)
        nodes: list[Json] = [
            {"position": point, "name": source.name}
            for source, point in zip(sources, points.tolist(), strict=True)
        ]
        self._add_properties(nodes, sources)
        if self._support == 3:
            return nodes
        return [
            nodes[index] | {"welded": [sources[other].name for other in others]}
            for index, others in SightLines(self._world, points).welds(self._settings.weld_radius).items()
        ]

    def _add_properties(self, nodes: Sequence[Json], sources: Sequence[Actor]) -> None:
        goals = 1 if self._race else len(self._goals)
        for node, source in zip(nodes, sources, strict=True):
            if self._support == 3:
                node |= actors.node_properties(source, goals)
            if self._weighting == "hand":
                node["weights"] = actors.hand_weights(source, goals)
        if self._weighting == "hand" and not any(any(node["weights"]) for node in nodes):
            raise MatchlogError(
                "no_hand_weights",
                f"{self._path} is to be weighted by hand, but no node has a weight such as `weight(0)=1`.",
            )

    def _goal(self, goal: Actor, sight: SightLines) -> Json:
        position = goal.vector("Location")
        if (node := sight.nearest_seeing(position)) is None:
            self._remark("goal_unseen", [goal])
            node = int(sight.distances(position).argmin())
        return {"name": goal.name, "node": node, "position": position}


def _asks_for_hand_weights(level: Sequence[Actor]) -> bool:
    return any(actor.kind in ("skynet", "skynode") and actor.flag("bNoAutoWeightNodes") for actor in level)
