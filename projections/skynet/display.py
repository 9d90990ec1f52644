"""How nets and races are shown and exported."""

from collections import Counter
from collections.abc import Iterator
from operator import attrgetter

from msgspec.structs import asdict

from matchlog.engine.display import Block, Column, Display, Picture, Table, Text
from matchlog.engine.state import Json
from matchlog.engine.words import clock, counted
from matchlog.projections.skynet.flight import Flight
from matchlog.projections.skynet.race import Race
from matchlog.projections.skynet.views import FlightView, RacerView, RaceView

_SOURCES = {1: " from navigation points", 2: " from SKYNODE tags", 3: " from SkyNodes", None: ""}


def _headline(view: FlightView) -> Text:
    links = sum(len(node.links) for node in view.nodes)
    welded = sum(len(node.welded) for node in view.nodes)
    nodes = counted(len(view.nodes), "node") + _SOURCES[view.support]
    nodes += f" ({welded} more welded)" if welded else ""
    return Text(
        f"{view.map or 'The net'}: {nodes}, {counted(links, 'link')}, {view.weighting} weights", "strong"
    )


def net_summary(view: FlightView) -> Iterator[Block]:
    assert view.settings, "a net is built only while the system is on"
    yield _headline(view)
    yield Picture("map")
    if view.race:
        gates = counted(sum(node.bGateNode for node in view.nodes), "gate")
        yield Text(f"A race course of {gates} and {counted(view.settings.laps or view.laps or 0, 'lap')}.")
    else:
        columns = [
            Column("Goal"),
            Column("Name", lambda goal: view.goals[goal].name),
            Column("Node", lambda goal: view.node_name(view.goals[goal].node)),
            Column(
                "Nodes with a route", lambda goal: sum(node.weights[goal] is not None for node in view.nodes)
            ),
        ]
        yield Table("", range(len(view.goals)), columns)
        yield Text("")
    if view.learnt:
        tried, deadly = sum(node.attempts > 0 for node in view.nodes), sum(node.deadly for node in view.nodes)
        yield Text(f"Bots have tried {counted(tried, 'node')}, and eject at {deadly}.")
    if codes := Counter(finding.code.replace("_", " ") for finding in view.findings):
        summary = ", ".join(f"{code} {count}" for code, count in codes.items())
        yield Text(f"Findings: {summary}. `matchlog skynet check` names them.", "warning")
    if view.settings.bDebug:
        yield _weights(view)


def _weights(view: FlightView) -> Table:
    def towards(goal: int) -> Column:
        def weight(node: int) -> str:
            weight = view.nodes[node].weights[goal]
            return "no route" if weight is None else f"{weight:.3f}"

        return Column(f"Goal {goal}", weight)

    columns = [
        Column("Node"),
        Column("Name", lambda node: view.nodes[node].name),
        *map(towards, range(len(view.goals))),
        Column("Links", lambda node: " ".join(map(str, view.nodes[node].links))),
    ]
    return Table("Weights (bDebug)", range(len(view.nodes)), columns)


def net_findings(view: FlightView) -> Iterator[Block]:
    yield _headline(view)
    for finding in view.findings:
        where = ", ".join(f"{coordinate:.0f}" for coordinate in finding.position)
        yield Text(f"  {finding.level} at ({where}): {finding.message}")
    problems = sum(finding.level == "problem" for finding in view.findings)
    yield Text(f"{counted(problems, 'problem')}.", "bad") if problems else Text("No problems.", "good")


def _flight(view: FlightView) -> Iterator[Block]:
    if not view.built:
        yield Text("No net is built in this session. `matchlog skynet build` makes one from a map.")
        return
    yield from net_summary(view)
    yield Text(
        ", ".join(f"{name} {count:,}" for name, count in asdict(view.totals).items()).capitalize() + "."
    )
    with_deaths = [index for index, node in enumerate(view.nodes) if node.deaths]
    columns = [
        Column("Node", view.node_name),
        Column("Attempts", lambda node: view.nodes[node].attempts),
        Column("Deaths", lambda node: view.nodes[node].deaths),
        Column("", lambda node: Text("bots eject", "bad") if view.nodes[node].deadly else None),
    ]
    yield Table("Deaths", sorted(with_deaths, key=lambda node: -view.nodes[node].deaths), columns)
    columns = [
        Column("From", lambda flight: view.node_name(flight.node)),
        Column("Goal", lambda flight: view.goals[flight.goal].name),
        Column("Attempts", attrgetter("attempts")),
        Column("Deaths", attrgetter("deaths")),
        Column("", lambda flight: Text("given up", "bad") if flight.deadly else None),
    ]
    yield Table("Deaths in direct flight", [each for each in view.direct_flights if each.deaths], columns)
    columns = [
        Column("Bot", attrgetter("name")),
        Column("Goal", lambda bot: view.goals[bot.goal].name),
        Column("Next", lambda bot: bot.order if bot.target is None else view.node_name(bot.target)),
    ]
    yield Table("In the air", view.bots, columns)


def _race_time(ms: int) -> str:
    return f"{clock(ms)}.{ms % 1000:03}"


def _racer_status(racer: RacerView) -> Text | None:
    if racer.missed:
        first, *later = racer.missed
        more = f", and {len(later)} more" if later else ""
        return Text(f"missed {' or '.join(first.names)} in lap {first.lap}{more}", "bad")
    return None if racer.status == "finished" else Text(f"{racer.status}, lap {racer.lap}")


_RACER_COLUMNS = (
    Column("Place", attrgetter("place")),
    Column("Racer", attrgetter("name")),
    Column("Time", _race_time, value=attrgetter("time_ms"), numeric=True),
    Column("Gates", lambda racer: f"{int(racer.progress * 100)}%", numeric=True),
    Column("Best lap", _race_time, value=attrgetter("best_lap_ms"), numeric=True),
    Column("Laps", lambda racer: " ".join(map(_race_time, racer.lap_times_ms)) or None, detail=True),
    Column("", _racer_status),
)


def _race(view: RaceView) -> Iterator[Block]:
    if view.laps is None:
        yield Text("No race has started in this session. Load a net with gates, and send `start_race`.")
        return
    where = f" on {view.map}" if view.map else ""
    state = "running" if view.running else "over"
    yield Text(f"Race {view.race}{where}: {counted(view.laps, 'lap')}, {state}", "strong")
    yield Picture("course")
    yield Table("", view.racers, _RACER_COLUMNS)


def _exported_nodes(view: FlightView) -> Iterator[Json]:
    return ({"node": index} | asdict(node) for index, node in enumerate(view.nodes))


def _exported_results(view: RaceView) -> Iterator[Json]:
    for race in (*view.earlier, view):
        yield from ({"race": race.race, "map": race.map} | asdict(racer) for racer in race.racers)


DISPLAYS = (
    Display(Flight, "Flight", {"flight_nodes": _exported_nodes}, _flight),
    Display(Race, "Race", {"race_results": _exported_results}, _race, live_options={"earlier": False}),
)
