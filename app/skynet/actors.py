"""What a map's actors mean to the net: which become nodes, which are goals, and their properties."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from matchlog.engine.errors import MatchlogError, quoted
from matchlog.engine.events.skynet import MAX_GOALS, MAX_NODES, MAX_UNITS
from matchlog.skynet.t3d import Actor

_NAVIGATION_POINTS = set(
    """navigationpoint pathnode inventoryspot playerstart flagbase controlpoint ambushpoint defensepoint
    alternatepath liftcenter liftexit jumpspot translocdest translocstart teleporter visibleteleporter
    favoritesteleporter patrolpoint alarmpoint homebase spawnpoint queendest warpzonemarker buttonmarker
    triggermarker""".split()
)
# The file has no class tree, but building paths leaves these on a mod's own navigation points too.
_PATH_PROPERTIES = ("nextNavigationPoint", "Paths(0)", "upstreamPaths(0)")
_FLAGS = ("redflag", "ctfflag")
_GOAL_CLASSES: dict[str, list[tuple[str, ...]]] = {
    "ctf": [("flagbase",), _FLAGS],
    "as": [("fortstandard",)],
    "dom": [("controlpoint",)],
}
# The mapping document never names the property.
_HAND_WEIGHTS = ("weight", "weights", "nodeWeight", "goalWeight")


def node_actors(path: Path, actors: Sequence[Actor]) -> tuple[Literal[1, 2, 3], list[Actor]]:
    """The map's type of support, and the actors that become nodes."""
    points = [a for a in actors if a.kind in _NAVIGATION_POINTS or any(map(a.has, _PATH_PROPERTIES))]
    tagged = [actor for actor in points if actor.text("Tag") == "skynode"]
    placed = [actor for actor in actors if actor.kind == "skynode"]
    chosen = placed or tagged or points
    if not chosen:
        raise MatchlogError("no_nodes", f"{path} has no navigation points and no SkyNodes to make a net of.")
    if len(chosen) > MAX_NODES:
        raise MatchlogError("map_too_large", f"{path} is over the limit of {MAX_NODES:,} nodes.")
    return 3 if placed else 2 if tagged else 1, chosen


def prefix_of(path: Path) -> str:
    return path.stem.lower().partition("-")[0]


def goal_actors(path: Path, actors: Sequence[Actor], names: Sequence[str]) -> list[Actor]:
    """The goals: the actors named, else flags by team, else forts or control points in file order."""
    goals = [_named(path, actors, name) for name in names]
    preferred = _GOAL_CLASSES.get(prefix_of(path), [])
    for kinds in (*preferred, *(kinds for group in _GOAL_CLASSES.values() for kinds in group)):
        goals = goals or sorted(
            (actor for kind in kinds for actor in actors if actor.kind == kind), key=_team
        )
    if len(goals) > MAX_GOALS:
        raise MatchlogError("map_too_large", f"{path} is over the limit of {MAX_GOALS} goals.")
    return goals


def misnumbered_flags(goals: Sequence[Actor]) -> Iterator[Actor]:
    return (goal for number, goal in enumerate(goals) if goal.kind == "flagbase" and _team(goal) != number)


def _team(goal: Actor) -> float:
    return goal.number("Team") if goal.kind in ("flagbase", *_FLAGS) else 0


def _named(path: Path, actors: Sequence[Actor], name: str) -> Actor:
    if found := next((actor for actor in actors if actor.name.lower() == name.lower()), None):
        return found
    raise MatchlogError("unknown_goal", f"{path} has no actor with the Name {quoted(name)} to be a goal.")


def is_gate(actor: Actor) -> bool:
    return actor.flag("bGateNode", "bGate")


def is_open_to_walkers(actor: Actor) -> bool:
    return not (actor.flag("bPlayerOnly", "bPlayersOnly") and actor.number("ExtraCost") >= 255)


def _by_goal(actor: Actor, spellings: Sequence[str], goals: int) -> list[float]:
    """A property's value for each goal. A bare name stands for the first item of the array."""

    def item(goal: int) -> float:
        suffixes = [f"({goal})"] if goal else ["(0)", ""]
        keys = [name + suffix for name in spellings for suffix in suffixes]
        return next(map(actor.number, filter(actor.has, keys)), 0.0)

    return [item(goal) for goal in range(goals)]


def hand_weights(actor: Actor, goals: int) -> list[float]:
    return _by_goal(actor, _HAND_WEIGHTS, goals)


def node_properties(actor: Actor, goals: int) -> dict[str, Any]:
    """The properties of a SkyNode that differ from the defaults."""
    adjustments = _by_goal(actor, ["adjustWeight"], goals)
    switches = {name: actor.flag(name) for name in ("bOffensiveNode", "bFinalNode")}
    return {
        **_shared_properties(actor),
        **{name: True for name, on in (switches | {"bGateNode": is_gate(actor)}).items() if on},
        **_numbers(actor, ("CollisionRadius", "CollisionHeight"), 0, MAX_UNITS),
        **_numbers(actor, ("suggestedSpeed",), -MAX_UNITS, MAX_UNITS),
        **({"adjustWeight": adjustments} if any(adjustments) else {}),
    }


def net_properties(actors: Sequence[Actor]) -> dict[str, Any]:
    net = next((actor for actor in actors if actor.kind == "skynet"), None)
    if net is None:
        return {}
    laps = {name: int(count) for name, count in _numbers(net, ("laps",), 1, 1000).items()}
    return _shared_properties(net) | laps


def _shared_properties(actor: Actor) -> dict[str, Any]:
    """The properties that a net and a node both have. A negative randomLinkAdjust is unset."""
    spread = actor.number("randomLinkAdjust", -1)
    radius = _numbers(actor, ("linkRadius",), 0, MAX_UNITS)
    return radius | ({"randomLinkAdjust": spread} if spread >= 0 else {})


def _numbers(actor: Actor, names: Sequence[str], low: float, high: float) -> dict[str, float]:
    return {name: actor.number(name, 0, low, high) for name in names if actor.has(name)}
