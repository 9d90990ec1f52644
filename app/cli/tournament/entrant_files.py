"""Reading entrants from a list with one on each line, or from a spreadsheet's CSV."""

import csv
import io
import re
import unicodedata
from collections.abc import Container, Iterable
from math import inf
from pathlib import Path
from typing import NamedTuple

from matchlog.cli.tournament.selected import name_key
from matchlog.engine.errors import MatchlogError, quoted
from matchlog.importing.decoding import read_text

MAX_BYTES = 4 << 20

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 20
_WHO = "team|entrant|player|participant|competitor"
_HEADINGS = {
    "name": re.compile(rf"(({_WHO}|full|display|user|nick) ?)?names?|({_WHO})s?|nick"),
    "seed": re.compile(r"seed(s|ing)?( no| number)?"),
    "rating": re.compile(r"(elo |fide )?ratings?|elo|mmr"),
}
# Beside a column of names, these only say where each entrant is from.
_LESSER_NAMES = re.compile(r"(club|clan|squad|school|country|gamer ?tag|handle)s?( ?names?)?")
_MARKER = re.compile(r"(?:[-*\u2022] |#?(\d{1,4})[.):] )\s*(?=\S)", re.ASCII)
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_SUMMARY = re.compile(r"(grand )?totals?|sum|average")
_NUMBER = re.compile(r"[-+]?\d{1,12}(\.\d+)?(e[-+]?0?\d)?", re.ASCII)
_COULD_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}", re.ASCII)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?", re.ASCII)

_Rows = list[tuple[int, list[str]]]


class Listed(NamedTuple):
    line: int
    name: str
    seed: float | None = None
    rating: float | None = None


def read_entrants(path: Path, column: str | None) -> list[Listed]:
    """Best seed first: by the seed column, else by the ratings, else as they stand."""
    try:
        text = _FENCE.sub("", unicodedata.normalize("NFC", read_text(path, MAX_BYTES)).replace("\0", ""))
        listed = _listed(text, column, path.suffix.lower() in (".csv", ".tsv"))
        if not listed:
            raise ValueError("there are no entrants in it")
        if _is_marked(listed):
            listed = [each._replace(name=_MARKER.sub("", each.name, count=1)) for each in listed]
        _refuse_repeats(
            [(name_key(each.name), each.line, f"the name {quoted(each.name)}") for each in listed]
        )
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
    return name_key(re.sub(r"[\W_]+", " ", cell))


def _columns(cells: list[str], kind: str, column: str | None = None) -> list[int]:
    if column:
        return [index for index, cell in enumerate(cells) if cell and _heading(cell) == _heading(column)]
    for pattern in (_HEADINGS[kind], *[_LESSER_NAMES] * (kind == "name")):
        if found := [index for index, cell in enumerate(cells) if pattern.fullmatch(_heading(cell))]:
            return found
    return []


def _listed(text: str, column: str | None, is_table: bool) -> list[Listed]:
    tables = [_rows(text, separator) for separator in _SEPARATORS]
    # The separator is the one that splits the most lines, and then into the most cells.
    rows = max(
        tables, key=lambda rows: (sum(len(row) > 1 for _, row in rows), sum(len(row) for _, row in rows))
    )
    if column and column.isdecimal() and int(column):
        return _by_position(rows, int(column) - 1)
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
            "no column is headed Name, Team or Player, so give --column with the heading of the names, "
            "or with their column's number if the file has no headings"
        )
    if len(used) == 1 and is_table:
        return _untitled(_read(rows, {"name": used.pop()}, None))
    return _untitled([Listed(n, name.strip()) for n, name in enumerate(text.split("\n"), 1) if name.strip()])


def _by_position(rows: _Rows, position: int) -> list[Listed]:
    """Several headings in a row are still headings. One alone may be the entrant that the user means."""
    for index, (_, row) in enumerate(rows[:_HEADER_WITHIN_ROWS]):
        is_header = sum(map(bool, row)) > 1 and any(_columns(row, kind) for kind in _HEADINGS)
        if is_header and any(row[position:][:1]):
            return _under_header(rows, index, row[position])
    return _read(rows, {"name": position}, None)


def _untitled(listed: list[Listed]) -> list[Listed]:
    """For names with no heading: a first line that is set apart may be no entrant."""
    if len(listed) < 3:
        return listed
    first, second, last = listed[0], listed[1], listed[-1]
    if _columns([first.name], "seed") or _columns([first.name], "rating"):
        raise ValueError(f"it has the column {quoted(first.name)}, but none of names")
    if first.name.endswith(":") or (_is_marked(listed[1:]) and not _MARKER.match(first.name)):
        return listed[1:]
    if second.line > first.line + 1 and last.line - second.line == len(listed) - 2:
        raise ValueError(
            f"{quoted(first.name)} on line {first.line} could be a title or an entrant, "
            "so remove it or the empty line after it"
        )
    return listed


def _is_marked(listed: list[Listed]) -> bool:
    """Whether all have bullets, or numbers that count from 1. "1. FC Ulm" alone is a name."""
    marks = [_MARKER.match(each.name) for each in listed]
    return len(marks) > 1 and all(mark and int(mark[1] or n) == n for n, mark in enumerate(marks, 1))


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
    decimal_marks = _decimal_marks(
        row[where["rating"]] for _, row in rows if where.get("rating", inf) < len(row)
    )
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
        listed.append(
            Listed(line, name, _number(seed, "seed", line), _number(rating, "rating", line, decimal_marks))
        )
    return listed


def _decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that a column uses where they cannot be for thousands, as in 25.5 or 0,987."""
    return {
        mark
        for cell in cells
        if not _COULD_BE_THOUSANDS.fullmatch(cell)
        for mark in re.findall(r"^[-+]?\d{1,3}([.,])\d+$", cell)
    }


def _number(cell: str, kind: str, line: int, decimal_marks: Container[str] = ()) -> float | None:
    text = name_key(cell).replace(" ", "").removeprefix("#")
    if text in ("", "-", "n/a", "na", "nan", "unrated", "unseeded"):
        return None
    unclear = _COULD_BE_THOUSANDS.fullmatch(text)
    if unclear and unclear[1] not in decimal_marks:
        raise ValueError(
            f"the {kind} {quoted(cell)} on line {line} could be in thousands or have decimals, "
            "so write it with no separator or fewer decimals"
        )
    if not unclear and (grouped := _GROUPED.fullmatch(text)):
        text = text.replace(grouped[1], "")
    if not _NUMBER.fullmatch(text := text.replace(",", ".")):
        raise ValueError(f"the {kind} {quoted(cell)} on line {line} is not a plain number")
    return float(text)
