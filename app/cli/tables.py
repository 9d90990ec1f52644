"""Text and tables for the terminal."""

import os
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest
from operator import itemgetter
from typing import Any

import click

from matchlog.display.formats import plain, safe
from matchlog.display.tables import Cell, FilledTable, filled
from matchlog.engine.display import Block, Column, Picture, Table, Text, Tone

_WIDTH_OF_A_FILE = 160
_GAP = "  "
_NARROWEST_COLUMN = 8
_STYLES: dict[Tone, dict[str, Any]] = {
    "heading": {"bold": True, "reverse": True},
    "strong": {"bold": True},
    "soft": {"dim": True},
    "good": {"fg": "green"},
    "warning": {"fg": "yellow"},
    "bad": {"fg": "red", "bold": True},
}


class Page:
    """With a `width`, lines of text are wrapped too, and output to a file has that width."""

    def __init__(self, game: str | None = None, width: int | None = None) -> None:
        self.game = game
        self._has_printed = False
        self._wraps_text = width is not None
        is_terminal = sys.stdout.isatty()
        self._width = shutil.get_terminal_size().columns if is_terminal else width or _WIDTH_OF_A_FILE
        self._has_styles = is_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

    def line(self, text: str = "", tone: Tone = "plain", label: str | None = None) -> None:
        lead, text = f"  {label:<8} " if label else "", self._safe(text)
        parts = _wrapped(text, self._width - len(lead)) if self._wraps_text else [text]
        self._print([self._styled(lead + f"\n{' ' * len(lead)}".join(parts), tone)])

    def show(self, blocks: Iterable[Block], draw: Callable[[str], None] | None = None) -> None:
        """`draw` prints the picture of a subject."""
        for block in filled(blocks):
            if isinstance(block, Text):
                if block.tone == "heading" and self._has_printed:
                    self.line()
                self.line(block.text, block.tone, block.label)
            elif isinstance(block, FilledTable):
                self._print(self._lines_of(block))
            elif isinstance(block, Picture) and draw:
                draw(block.subject)

    def table(self, title: str, headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        """A table of a command's own, whose rows are the cells under `headings`."""
        columns = [Column(heading, value=itemgetter(index)) for index, heading in enumerate(headings)]
        self.show([Table(title, list(rows), columns)])

    def _print(self, lines: Iterable[str]) -> None:
        click.echo("\n".join(lines))
        self._has_printed = True

    def _lines_of(self, table: FilledTable) -> Iterator[str]:
        if self._has_printed:
            yield ""
        if table.title:
            yield self._styled(self._safe(table.title), "strong")
        are_numbers = [column.numeric or column.heading == "Time" for column in table.columns]
        columns = [
            [self._cell(cell) for cell in (Text(column.heading, "soft"), *column.cells)]
            for column in table.columns
        ]
        widths = [max(_width_of(cell.text) for cell in column) for column in columns]
        _narrow(widths, are_numbers, self._width - len(_GAP) * len(widths))
        laid_out = [
            [self._lines_of_cell(cell, width, is_number) for cell in column]
            for column, width, is_number in zip(columns, widths, are_numbers, strict=True)
        ]
        for row in zip(*laid_out, strict=True):
            for parts in zip_longest(*row):
                cells = (part or " " * width for part, width in zip(parts, widths, strict=True))
                yield (_GAP + _GAP.join(cells)).rstrip()

    def _lines_of_cell(self, cell: Text, width: int, is_number: bool) -> list[str]:
        lines = []
        for part in _wrapped(cell.text, width):
            text, padding = self._styled(part, cell.tone), " " * (width - _width_of(part))
            lines.append(padding + text if is_number else text + padding)
        return lines

    def _cell(self, cell: Cell) -> Text:
        if isinstance(cell, Text):
            return Text(self._safe(cell.text), cell.tone)
        return Text(self._safe(cell) if cell else "")

    def _safe(self, text: str) -> str:
        return text if text.isalnum() else safe(plain(text, self.game))

    def _styled(self, text: str, tone: Tone) -> str:
        return click.style(text, **_STYLES[tone]) if self._has_styles and text and tone in _STYLES else text


def _narrow(widths: list[int], are_numbers: list[bool], room: int) -> None:
    """Takes what is too much from the widest columns of text."""
    texts = [index for index, is_number in enumerate(are_numbers) if not is_number]
    for index in texts:
        widths[index] = min(widths[index], max(room, _NARROWEST_COLUMN))
    while texts and sum(widths) > room:
        widest = max(texts, key=widths.__getitem__)
        if widths[widest] <= _NARROWEST_COLUMN:
            return
        widths[widest] -= 1


def _width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _wrapped(text: str, width: int) -> list[str]:
    if _width_of(text) <= width:
        return [text]
    lines = textwrap.wrap(text, max(width, _NARROWEST_COLUMN), break_on_hyphens=False)
    if text.isascii():
        return lines
    from rich.cells import chop_cells

    return [part for line in lines for part in chop_cells(line, max(width, _NARROWEST_COLUMN))]
