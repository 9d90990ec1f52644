"""Reading entrants from a list with one on each line, or from a spreadsheet's CSV."""

import csv
import io
import re
from pathlib import Path
from typing import NamedTuple

from matchlog.cli.tournament.desk import loosely
from matchlog.engine.errors import MatchlogError, quoted
from matchlog.text import read_text

MAX_BYTES = 4 << 20

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 20
_WHO = "team|entrant|player|participant|competitor"
_HEADINGS = {
    "name": re.compile(rf"(({_WHO}|full|display|user|nick) ?)?names?|({_WHO})s?|nick"),
    "seed": re.compile(r"seed(s|ing)?( no| number)?"),
    "rating": re.compile(r"(elo |fide )?ratings?|elo|mmr"),
}
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_SUMMARY = re.compile(r"(grand )?totals?|sum|average")
_NUMBER = re.compile(r"[-+]?\d{1,12}(\.\d+)?(e[-+]?0?\d)?", re.ASCII)
_COULD_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)

_Rows = list[tuple[int, list[str]]]


class Listed(NamedTuple):
    line: int
    name: str
    seed: float | None = None
    rating: float | None = None


def read_entrants(path: Path, column: str | None) -> list[Listed]:
    """Best seed first: by the seed column, else by the ratings, else as they stand."""
    try:
        text = _FENCE.sub("", read_text(path, MAX_BYTES))
        listed = _listed(text, column, path.suffix.lower() in (".csv", ".tsv"))
        if not listed:
            raise ValueError("there are no entrants in it")
        _refuse_repeats([(loosely(each.name), each.line, f"the name {quoted(each.name)}") for each in listed])
        _refuse_repeats(
            [(each.seed, each.line, f"the seed {each.seed:g}") for each in listed if each.seed is not None]
        )
    except (ValueError, csv.Error) as error:
        raise MatchlogError("bad_entrants_file", f"{path} cannot be used: {error}.") from error
    return sorted(
        listed, key=lambda each: (each.seed is None, each.seed, each.rating is None, -(each.rating or 0))
    )


def _refuse_repeats(values: list[tuple[object, int, str]]) -> None:
    first_lines: dict[object, int] = {}
    for value, line, what in values:
        if (first := first_lines.setdefault(value, line)) != line:
            raise ValueError(f"{what} is on both line {first} and line {line}")


def _rows(text: str, separator: str) -> _Rows:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t")
    rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
    return [(line, cells) for line, cells in rows if any(cells)]


def _heading(cell: str) -> str:
    return loosely(re.sub(r"[\W_]+", " ", cell))


def _columns(cells: list[str], kind: str, column: str | None = None) -> list[int]:
    if column:
        return [index for index, cell in enumerate(cells) if cell and _heading(cell) == _heading(column)]
    return [index for index, cell in enumerate(cells) if _HEADINGS[kind].fullmatch(_heading(cell))]


def _listed(text: str, column: str | None, is_table: bool) -> list[Listed]:
    tables = [_rows(text, separator) for separator in _SEPARATORS]
    # The separator is the one that splits the most lines, and then into the most cells.
    rows = max(
        tables, key=lambda rows: (sum(len(row) > 1 for _, row in rows), sum(len(row) for _, row in rows))
    )
    if column and column.isdecimal() and int(column):
        return _read(rows, {"name": int(column) - 1}, None)
    for table in sorted(tables, key=lambda table: table is not rows):
        headers = [
            index
            for index, (_, row) in enumerate(table[:_HEADER_WITHIN_ROWS])
            if _columns(row, "name", column)
        ]
        if headers:
            return _under_header(
                table, max(headers, key=lambda index: sum(map(bool, table[index][1]))), column
            )
    if column:
        raise ValueError(f"no column has the heading {quoted(column)}")
    used = {index for _, row in rows for index, cell in enumerate(row) if cell}
    if len(used) > 1 and (is_table or all(len(row) > 1 for _, row in rows)):
        raise ValueError(
            "no column is headed Name, Team or Player, so give --column with a heading or a number"
        )
    if len(used) == 1 and is_table:
        return _read(rows, {"name": used.pop()}, None)
    return [Listed(line, name.strip()) for line, name in enumerate(text.split("\n"), 1) if name.strip()]


def _under_header(rows: _Rows, index: int, column: str | None) -> list[Listed]:
    line, header = rows[index]
    is_narrow = sum(map(bool, header)) == 1
    if is_narrow and not column and index and rows[index - 1][0] == line - 1:
        raise ValueError(
            f"{quoted(''.join(header))} on line {line} could be a heading or an entrant, "
            "so give --column with that heading, or --column 1 for an entrant"
        )
    where: dict[str, int] = {}
    for kind in _HEADINGS:
        found = _columns(header, kind, column if kind == "name" else None)
        if len(found) > 1:
            fix = "choose one with --column" if kind == "name" and not column else "rename one"
            both = " and ".join(quoted(header[each]) for each in found[:2])
            raise ValueError(f"{both} could both hold the {kind}s, so {fix}")
        where |= {kind: found[0]} if found else {}
    listed = _read([row for row in rows[index + 1 :] if row[1] != header], where, len(header))
    if listed and _SUMMARY.fullmatch(_heading((last := listed[-1]).name)):
        raise ValueError(
            f"{quoted(last.name)} on line {last.line} looks like a sum, so remove it or move it up"
        )
    return listed


def _read(rows: _Rows, where: dict[str, int], width: int | None) -> list[Listed]:
    listed = []
    for line, row in rows:
        if width and any(row[width:]):
            raise ValueError(
                f"line {line} has more cells than the headings, so put its name or number in quotes"
            )
        name, seed, rating = ("".join(row[where[kind] :][:1]) if kind in where else "" for kind in _HEADINGS)
        if not name:
            raise ValueError(f"line {line} has no name")
        if "\n" in name:
            raise ValueError(
                f"the name that ends on line {line} has a line break, or a quote that is not closed"
            )
        listed.append(Listed(line, name, _number(seed, "seed", line), _number(rating, "rating", line)))
    return listed


def _number(cell: str, kind: str, line: int) -> float | None:
    text = loosely(cell).replace(" ", "")
    if text in ("", "-", "n/a", "na", "nan", "unrated", "unseeded"):
        return None
    if _COULD_BE_THOUSANDS.fullmatch(text):
        raise ValueError(
            f"the {kind} {quoted(cell)} on line {line} could be in thousands or have decimals, "
            "so write it with no separator or fewer decimals"
        )
    if not _NUMBER.fullmatch(text := text.replace(",", ".")):
        raise ValueError(f"the {kind} {quoted(cell)} on line {line} is not a plain number")
    return float(text)
