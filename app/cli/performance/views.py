"""The performance score as people read it."""

from collections.abc import Sequence

from matchlog.cli.tables import Page
from matchlog.display.formats import clock
from matchlog.engine.state import Json

NOBODY = "Nobody has a score at this point: it takes a start_level, or a part in a match."
_RATINGS = {1: "low", 2: "medium", 3: "high"}


def label(modifier: str) -> str:
    return modifier.replace("_", " ").capitalize()


def aligned(values: Sequence[float | None], sign: str = "") -> list[str]:
    """A column of numbers with their points in line, and a dash for no input."""
    cells = ["-" if value is None else f"{value:{sign if value else ''}.2f}" for value in values]
    width = max(map(len, cells), default=0)
    return [cell.rjust(width) for cell in cells]


def print_performance(view: Json) -> None:
    """The breakdowns where the view has their reasons, and otherwise a line for each player."""
    rows = sorted(view.values(), key=lambda row: (-(row["facts"]["match"] or 0), -row["total"]))
    page = Page(rows[0]["game"] if rows else None)
    if not rows:
        page.line(NOBODY)
    elif "reasons" in rows[0]:
        for row in rows:
            _print_breakdown(page, row)
    else:
        _print_overview(page, rows)


def _print_overview(page: Page, rows: list[Json]) -> None:
    totals = aligned([row["total"] for row in rows])
    page.table(
        "Performance",
        ("Player", "Rating", "Total", "In", "Modifiers"),
        [
            (row["name"], row["rating"], total, _level(row), _in_effect(row))
            for row, total in zip(rows, totals, strict=True)
        ],
    )
    if unfed := [name for name in rows[0]["no_input"] if all(name in row["no_input"] for row in rows)]:
        page.line()
        page.line(f"No input: {', '.join(label(name).lower() for name in unfed)}.", "dim")
    if any(row["forced"] for row in rows):
        page.line("The rating is set by force_value.", "yellow")


def _in_effect(row: Json) -> str:
    largest_first = sorted(row["modifiers"].items(), key=lambda pair: -abs(pair[1]))
    return ", ".join(f"{label(name).lower()} {value:+.2f}" for name, value in largest_first if value)


def _level(row: Json) -> str:
    facts = row["facts"]
    level = f"match {facts['match']}" if facts["match"] else f"attempt {facts['attempt']}"
    return f"{level}, {'over after ' if row['over'] else ''}{clock(row['elapsed_ms'])}"


def _print_breakdown(page: Page, row: Json) -> None:
    modifiers = [None if name in row["no_input"] else value for name, value in row["modifiers"].items()]
    points = [f"{row['starting_value']:.2f}", *aligned(modifiers, "+"), f"{row['total']:.2f}"]
    scale = f"rating 2 from {row['threshold_medium']:g}, 3 from {row['threshold_high']:g}"
    why = [
        "",
        *(row["reasons"].get(name, "no input") for name in row["modifiers"]),
        "the rating is set by force_value" if row["forced"] else scale,
    ]
    names, width = ["Starting value", *map(label, row["modifiers"]), "Total"], max(6, *map(len, points))
    page.table(
        f"{row['name']}: rating {row['rating']} ({_RATINGS[row['rating']]}), {_level(row)}",
        ("Modifier", "Points", "Why"),
        zip(names, (cell.rjust(width) for cell in points), why, strict=True),
    )


PRINTERS = {"performance": print_performance}
