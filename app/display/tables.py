"""A view's described tables, filled in with text that any medium can lay out."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from matchlog.engine.display import Block, Column, Picture, Table, Text, columns_of
from matchlog.engine.words import clock

Cell = str | Text | None


class FilledColumn(Struct):
    heading: str
    numeric: bool
    cells: list[Cell]


class FilledTable(Struct, tag="table"):
    title: str
    columns: list[FilledColumn]
    sides: list[str | None]
    """The team of each row."""


def filled(blocks: Iterable[Block], details: bool = True) -> Iterator[Text | Picture | FilledTable]:
    for block in blocks:
        if isinstance(block, Text | Picture):
            yield block
        elif block.rows:
            yield _filled_table(block, details)
        elif block.empty:
            yield Text(block.empty)


def _filled_table(table: Table, details: bool) -> FilledTable:
    columns = columns_of(type(table.rows[0])) if table.columns is None else table.columns
    kept = []
    for column in columns:
        if details or not column.detail:
            values = [_value(column, row) for row in table.rows]
            if any(value is not None for value in values):
                are_numbers = all(isinstance(value, int | float | None) for value in values)
                numeric = column.numeric or column.format is clock or are_numbers
                kept.append(FilledColumn(column.heading, numeric, [_cell(value) for value in values]))
    return FilledTable(table.title, kept, [table.side(row) if table.side else None for row in table.rows])


def _value(column: Column, row: Any) -> object:
    value = column.value(row) if column.value else row
    return column.format(value) if column.format and value is not None else value


def _cell(value: object) -> Cell:
    if value is None or isinstance(value, Text):
        return value
    return f"{value:.2f}" if isinstance(value, float) else str(value)
