"""A view's described tables, filled in with text and colours that any medium can lay out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct

from matchlog.engine.display import Banner, Block, Column, Picture, Table, Text, columns_of
from matchlog.engine.words import clock

Cell = str | Text | None

_COLOURS = ("blue", "red", "green", "gold")
_OWN_COLOURS = {"ct": "blue", "terrorist": "gold"} | {colour: colour for colour in _COLOURS}


class FilledColumn(Struct):
    heading: str
    numeric: bool
    cells: list[Cell]


class FilledTable(Struct, tag="table"):
    title: str
    columns: list[FilledColumn]
    colours: list[str | None]
    """The colour of each row's team."""


class FilledBanner(Struct, tag="banner"):
    sides: list[tuple[str, str, int | None]]
    """Each side's colour, name and points."""


Filled = Text | Picture | FilledBanner | FilledTable


def filled(described: Iterable[Block], details: bool = True) -> Iterator[Filled]:
    blocks = list(described)
    colours = colours_of(blocks)
    for block in blocks:
        match block:
            case Banner(names, points):
                yield FilledBanner([(colours[side], name, points.get(side)) for side, name in names.items()])
            case Table() if block.rows:
                yield filled_table(block, colours, details)
            case Table(empty=str(text)):
                yield Text(text)
            case Text() | Picture():
                yield block


def colours_of(blocks: Iterable[Block]) -> dict[str, str]:
    """Each side's colour, which is the game's own where its name tells."""
    sides: list[str | None] = []
    for block in blocks:
        if isinstance(block, Banner):
            sides += block.names
        elif isinstance(block, Table) and block.side:
            sides += map(block.side, block.rows)
    own = {side: _OWN_COLOURS.get(side.lower()) for side in sides if side}
    spare = iter([colour for colour in _COLOURS if colour not in own.values()])
    return {side: colour or next(spare, "grey") for side, colour in own.items()}


def filled_table(table: Table, colours: Mapping[str, str], details: bool = True) -> FilledTable:
    rows = table.rows if details else table.brief_rows or table.rows
    kept = [column for _, column in filled_columns(table, rows, details)]
    sides = [table.side(row) if table.side else None for row in rows]
    return FilledTable(table.title, kept, [colours.get(side) if side else None for side in sides])


def filled_columns(
    table: Table, rows: Sequence[Any], details: bool = True
) -> Iterator[tuple[Column, FilledColumn]]:
    """Those with something in them, each beside its description."""
    for column in columns_of(type(rows[0])) if table.columns is None else table.columns:
        values = [_value(column, row) for row in rows] if details or not column.detail else []
        if any(value is not None for value in values):
            are_numbers = all(isinstance(value, int | float | None) for value in values)
            numeric = column.numeric or column.format is clock or are_numbers
            yield column, FilledColumn(column.heading, numeric, [_cell(value) for value in values])


def _value(column: Column, row: Any) -> object:
    value = column.value(row) if column.value else row
    return column.format(value) if column.format and value is not None else value


def _cell(value: object) -> Cell:
    if value is None or isinstance(value, Text):
        return value
    return f"{value:.2f}" if isinstance(value, float) else str(value)


def has_details(table: Table) -> bool:
    """Whether a table with rows loses a column where there is little room."""
    columns = columns_of(type(table.rows[0])) if table.columns is None else table.columns
    return any(_value(column, row) is not None for column in columns if column.detail for row in table.rows)
