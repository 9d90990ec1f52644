"""What a mapper should know about a net. A `problem` fails the check, and a `note` does not."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from matchlog.engine.events.skynet import Position
from matchlog.projections.skynet.graph import Graph, path_lengths
from matchlog.projections.skynet.shapes import overlap

_REMARKS = {
    "in_wall": ("problem", "{} is in a wall or outside the level."),
    "goal_unseen": ("problem", "No node can see the goal {}, so the nearest one serves."),
    "wrong_team": ("problem", "{} is not the goal with its team's number: a team has no flag, or two."),
    "sheared": ("note", "The brush {} has a SheerRate, which is ignored."),
    "open_to_walkers": ("note", "{} lacks bPlayerOnly or ExtraCost=255, so walking bots may head for it."),
}


class Finding(Struct, frozen=True):
    code: str
    level: str
    message: str
    nodes: tuple[int, ...]
    position: Position


def findings(graph: Graph) -> list[Finding]:
    found = []
    for remark in graph.net.remarks:
        level, sentence = _REMARKS[remark.code]
        found.append(Finding(remark.code, level, sentence.format(remark.actor), (), remark.position))
    found += _routes(graph)
    if graph.net.race:
        found += [*_overlaps(graph), *_shortcuts(graph), *_loop(graph)]
    return found


def _problem(graph: Graph, code: str, message: str, *nodes: int) -> Finding:
    return Finding(code, "problem", message, nodes, graph.nodes[nodes[0]].position)


def _routes(graph: Graph) -> Iterator[Finding]:
    goals = graph.net.goals
    lengths = [path_lengths(graph.nodes, goal.node) for goal in goals]
    linked_to = {link for node in graph.nodes for link in node.links}

    def named(numbers: Sequence[int]) -> str:
        return " or ".join(goals[number].name for number in numbers)

    def is_dead_end(node: int, goal: int) -> bool:
        if node == goals[goal].node or graph.ends_lap(node):
            return False
        if node not in lengths[goal]:
            return node in linked_to and not graph.nodes[node].links
        return not graph.onward_links(node, goal)

    for goal in goals:
        if apart := [number for number, reached in enumerate(lengths) if goal.node not in reached]:
            yield _problem(
                graph, "goals_apart", f"No route leads from {goal.name} to {named(apart)}.", goal.node
            )
    for node in range(len(graph.nodes)):
        name = graph.name(node)
        if lost := [number for number, reached in enumerate(lengths) if node not in reached]:
            yield _problem(graph, "no_route", f"{name} has no route to {named(lost)}.", node)
        if stuck := [number for number in range(len(goals)) if is_dead_end(node, number)]:
            message = f"{name} is a dead end: no link leads on towards {named(stuck)}."
            yield _problem(graph, "dead_end", message, node)


def _overlaps(graph: Graph) -> Iterator[Finding]:
    for gate in sorted(graph.stage_of):
        others = [
            index
            for index, node in enumerate(graph.nodes)
            if (index > gate or not node.bGateNode) and overlap(graph.nodes[gate], node)
        ]
        if others:
            more = f" and {len(others) - 5} more" if len(others) > 5 else ""
            message = f"The gate {graph.name(gate)} overlaps {', '.join(map(graph.name, others[:5]))}{more}."
            yield _problem(graph, "gates_overlap", message, gate, *others[:5])


def _shortcuts(graph: Graph) -> Iterator[Finding]:
    for node in range(len(graph.nodes)):
        for link in () if graph.ends_lap(node) else graph.onward_links(node, 0):
            if (stage := graph.skipped_stage(node, link)) is not None:
                gate = graph.name(graph.stages[stage][0])
                message = f"Bots go from {graph.name(node)} to {graph.name(link)}, past the gate {gate}."
                yield _problem(graph, "gate_skipped", message, node, link)


def _loop(graph: Graph) -> Iterator[Finding]:
    start = graph.stages[0][0]
    for gate, stage in graph.stage_of.items():
        if graph.ends_lap(gate) and stage < len(graph.stages) - 1:
            yield _problem(graph, "final_too_early", f"{graph.name(gate)} is final, but not last.", gate)
    for last in graph.stages[-1]:
        if not graph.ends_lap(last):
            cause = f"its last gate, {graph.name(last)}, lacks bFinalNode"
        elif not any(_is_at_start(graph, link) for link in graph.onward_links(last, 0)):
            cause = f"the final node {graph.name(last)} has no link to the start, {graph.name(start)}"
        else:
            continue
        level, ending = ("problem", "") if graph.net.laps > 1 else ("note", ", which is fine for one lap")
        message = f"The course does not loop{ending}: {cause}."
        yield Finding("no_loop", level, message, (last,), graph.nodes[last].position)


def _is_at_start(graph: Graph, node: int) -> bool:
    return node in graph.stages[0] or graph.weight(node) < graph.weight(graph.stages[0][0])
