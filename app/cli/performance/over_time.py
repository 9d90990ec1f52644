"""The score over time: as CSV or sparklines."""

import csv
import sys
from collections.abc import Sequence
from math import fsum

from matchlog.cli.tables import Page
from matchlog.display.formats import as_cell
from matchlog.engine.state import Json
from matchlog.engine.words import clock
from matchlog.projections.performance.formulas import MODIFIERS
from matchlog.projections.performance.report import NOBODY, spaced

_BARS = "▁▂▃▄▅▆▇█"
_COLUMNS = 40


def print_csv(report: Json) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["at_ms", "player", "name", "total", "rating", *MODIFIERS])
    for player, line in report["players"].items():
        who = [as_cell(player), as_cell(line["name"])]
        writer.writerows(
            [point["at_ms"], *who, point["total"], point["rating"], *point["modifiers"].values()]
            for point in line["points"]
        )


def print_sparklines(report: Json) -> None:
    """A line for each total, all on one scale. A single player also gets one for each modifier."""
    players = list(report["players"].values())
    page = Page(players[0]["game"] if players else None)
    if not players:
        page.line(NOBODY)
        return
    all_totals = [point["total"] for line in players for point in line["points"]]
    rows = [
        _row(report, line["name"], {point["at_ms"]: point["total"] for point in line["points"]}, all_totals)
        for line in players
    ]
    if len(players) == 1:
        points = players[0]["points"]
        for name in points[0]["modifiers"]:
            values = {point["at_ms"]: point["modifiers"][name] for point in points}
            if any(values.values()):
                rows.append(_row(report, f"  {spaced(name).capitalize()}", values, [0, *values.values()]))
    title = f"Performance from {clock(report['from_ms'])} to {clock(report['to_ms'])}"
    page.table(title, ("Player", "Total", "Low", "High", "Last"), rows)


def _row(report: Json, name: str, by_time: dict[int, float], scale: Sequence[float]) -> list[str | float]:
    values = list(by_time.values())
    return [name, _sparkline(report, by_time, min(scale), max(scale)), min(values), max(values), values[-1]]


def _sparkline(report: Json, by_time: dict[int, float], low: float, high: float) -> str:
    """A line of bars, each of which is the mean of its moments."""
    span_ms, every_ms = report["to_ms"] - report["from_ms"], report["every_ms"]
    count = -(-span_ms // every_ms) + 1
    columns: list[list[float]] = [[] for _ in range(min(count, _COLUMNS))]
    for at_ms, value in by_time.items():
        moment = -((report["from_ms"] - at_ms) // every_ms)
        columns[moment * len(columns) // count].append(value)

    def bar(mean: float) -> str:
        return _BARS[round((mean - low) / (high - low) * (len(_BARS) - 1)) if high > low else len(_BARS) // 2]

    return "".join(bar(fsum(column) / len(column)) if column else " " for column in columns)
