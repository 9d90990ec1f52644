"""Nets and races as people read them."""

from collections import Counter

from matchlog.cli.tables import Page
from matchlog.display.formats import clock, counted
from matchlog.engine.state import Json

_SOURCES = {1: " from navigation points", 2: " from SKYNODE tags", 3: " from SkyNodes", None: ""}


def _node(view: Json, index: int | None) -> str | None:
    return None if index is None else view["nodes"][index]["name"] or f"node {index}"


def _headline(view: Json) -> str:
    nodes = view["nodes"]
    links, welded = (sum(len(node[key]) for node in nodes) for key in ("links", "welded"))
    merged = f" ({welded} more welded)" if welded else ""
    return (
        f"{view['map'] or 'The net'}: {counted(len(nodes), 'node')}{_SOURCES[view['support']]}"
        f"{merged}, {counted(links, 'link')}, {view['weighting']} weights"
    )


def print_net(view: Json) -> None:
    page, nodes = Page(), view["nodes"]
    page.line(_headline(view), "bold")
    if view["race"]:
        gates, laps = sum(node["bGateNode"] for node in nodes), view["settings"]["laps"] or view["laps"]
        page.line(f"A race course of {counted(gates, 'gate')} and {counted(laps, 'lap')}.")
    else:
        rows = [
            (
                number,
                goal["name"],
                _node(view, goal["node"]),
                sum(n["weights"][number] is not None for n in nodes),
            )
            for number, goal in enumerate(view["goals"])
        ]
        page.table("", ("Goal", "Name", "Node", "Nodes with a route"), rows)
        page.line()
    if view["learnt"]:
        deadly = sum(node["deadly"] for node in nodes)
        page.line(f"Bots have tried {counted(len(view['learnt']), 'node')}, and eject at {deadly}.")
    if codes := Counter(finding["code"].replace("_", " ") for finding in view["findings"]):
        summary = ", ".join(f"{code} {count}" for code, count in codes.items())
        page.line(f"Findings: {summary}. `matchlog skynet check` names them.", "yellow")
    if view["settings"]["bDebug"]:
        _print_weights(page, view)


def _print_weights(page: Page, view: Json) -> None:
    rows = [
        (
            index,
            node["name"],
            *("no route" if weight is None else f"{weight:.3f}" for weight in node["weights"]),
            " ".join(map(str, node["links"])),
        )
        for index, node in enumerate(view["nodes"])
    ]
    goals = [f"Goal {number}" for number in range(len(view["goals"]))]
    page.table("Weights (bDebug)", ("Node", "Name", *goals, "Links"), rows)


def print_findings(view: Json) -> None:
    page = Page()
    page.line(_headline(view), "bold")
    for finding in view["findings"]:
        where = ", ".join(f"{coordinate:.0f}" for coordinate in finding["position"])
        page.line(f"  {finding['level']} at ({where}): {finding['message']}")
    problems = sum(finding["level"] == "problem" for finding in view["findings"])
    page.line(
        f"{counted(problems, 'problem')}." if problems else "No problems.", "red" if problems else "green"
    )


def _print_flight(view: Json) -> None:
    page = Page()
    if not view["built"]:
        page.line("No net is built in this session.")
        return
    print_net(view)
    page.line(", ".join(f"{name} {count:,}" for name, count in view["totals"].items()).capitalize() + ".")
    rows = [
        (_node(view, index), node["attempts"], node["deaths"], "bots eject" if node["deadly"] else None)
        for index, node in enumerate(view["nodes"])
        if node["deaths"]
    ]
    page.table("Deaths", ("Node", "Attempts", "Deaths", ""), sorted(rows, key=lambda row: -row[2]))
    flying = [
        (bot["name"], view["goals"][bot["goal"]]["name"], _node(view, bot["target"]) or bot["order"])
        for bot in view["bots"]
    ]
    page.table("In the air", ("Bot", "Goal", "Next"), flying)


def _time(ms: int | None) -> str | None:
    return None if ms is None else f"{clock(ms)}.{ms % 1000:03}"


def _standing(racer: Json) -> str | None:
    misses = [f"{' or '.join(miss['names'])} in lap {miss['lap']}" for miss in racer["missed"]]
    if misses:
        return f"missed {misses[0]}{f', and {len(misses) - 1} more' if misses[1:] else ''}"
    return None if racer["status"] == "finished" else f"{racer['status']}, lap {racer['lap']}"


def _print_race(view: Json) -> None:
    page = Page()
    if view["race"] is None:
        page.line("No race has started in this session.")
        return
    where, state = f" on {view['map']}" if view["map"] else "", "running" if view["running"] else "over"
    page.line(f"Race {view['race']}{where}: {counted(view['laps'], 'lap')}, {state}", "bold")
    rows = [
        (
            racer["place"],
            racer["name"],
            _time(racer["time_ms"]),
            f"{int(racer['progress'] * 100)}%",
            _time(racer["best_lap_ms"]),
            " ".join(_time(ms) or "" for ms in racer["lap_times_ms"]) or None,
            _standing(racer),
        )
        for racer in view["racers"]
    ]
    page.table("", ("Place", "Racer", "Time", "Gates", "Best lap", "Laps", ""), rows)


PRINTERS = {
    "flight": _print_flight,
    "race": _print_race,
}
