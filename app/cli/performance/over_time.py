"""The score over time: as CSV or sparklines."""

import csv
import sys
from collections.abc import Sequence
from math import fsum

from matchlog.cli.performance.views import NOBODY, aligned, label
from matchlog.cli.tables import Page
from matchlog.display.formats import as_cell, clock
from matchlog.engine.events.performance import PerformanceSettings
from matchlog.engine.state import Json
from matchlog.projections.performance.formulas import Facts, Score

_BARS = "▁▂▃▄▅▆▇█"
_COLUMNS = 40


def print_csv(report: Json) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    modifiers = Score(Facts(0), PerformanceSettings(), 0).terms
    writer.writerow(["at_ms", "player", "name", "total", "rating", *modifiers])
    for player, line in report["players"].items():
        who = [as_cell(player), as_cell(line["name"])]
        writer.writerows(
            [point["at_ms"], *who, point["total"], point["rating"], *point["modifiers"].values()]
            for point in line["points"]
        )


def print_sparklines(report: Json) -> None:
    """Totals share one scale. A single player also gets each modifier that moved, on its own scale."""
    players = list(report["players"].values())
    page = Page(players[0]["game"] if players else None)
    if not players:
        page.line(NOBODY)
        return
    totals = [(line["name"], [(each["at_ms"], each["total"]) for each in line["points"]]) for line in players]
    scale = [value for _, values in totals for _, value in values]
    lines = [(name, values, scale) for name, values in totals]
    if len(players) == 1:
        points = players[0]["points"]
        for name in points[0]["modifiers"]:
            values = [(point["at_ms"], point["modifiers"][name]) for point in points]
            if any(value for _, value in values):
                lines.append((f"  {label(name)}", values, [0, *(value for _, value in values)]))
    figures = [
        aligned([pick([value for _, value in values]) for _, values, _ in lines])
        for pick in (min, max, lambda values: values[-1])
    ]
    page.table(
        f"Performance from {clock(report['from_ms'])} to {clock(report['to_ms'])}",
        ("Player", "Total", "Low", "High", "Last"),
        [
            (name, _sparkline(report, values, min(scale), max(scale)), *cells)
            for (name, values, scale), *cells in zip(lines, *figures, strict=True)
        ],
    )


def _sparkline(report: Json, values: Sequence[tuple[int, float]], low: float, high: float) -> str:
    """Each bar is the mean of its moments."""
    span_ms, every_ms = report["to_ms"] - report["from_ms"], report["every_ms"]
    count = -(-span_ms // every_ms) + 1
    columns: list[list[float]] = [[] for _ in range(min(count, _COLUMNS))]
    for at_ms, value in values:
        moment = -((report["from_ms"] - at_ms) // every_ms)
        columns[moment * len(columns) // count].append(value)

    def bar(mean: float) -> str:
        return _BARS[round((mean - low) / (high - low) * (len(_BARS) - 1)) if high > low else len(_BARS) // 2]

    return "".join(bar(fsum(column) / len(column)) if column else " " for column in columns)
