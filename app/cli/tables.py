"""Text and tables for the terminal. rich is slow to import, so it is loaded only to print."""

import sys
from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Literal

from matchlog.display.formats import plain, safe
from matchlog.display.tables import Cell, FilledTable, filled
from matchlog.engine.display import Block, Column, Picture, Table, Text, Tone

if TYPE_CHECKING:
    import rich.text

_WIDTH_OF_A_FILE = 160
_STYLES: dict[Tone, str] = {
    "plain": "",
    "heading": "bold reverse",
    "strong": "bold",
    "soft": "dim",
    "good": "green",
    "warning": "yellow",
    "bad": "bold red",
}


class Page:
    """Everything goes through rich's `Text`, so that a name such as `[bold]` is never taken for markup."""

    def __init__(self, game: str | None = None) -> None:
        from rich.console import Console

        self.game = game
        self._has_printed = False
        self._console = Console(highlight=False, width=None if sys.stdout.isatty() else _WIDTH_OF_A_FILE)

    def line(self, text: str = "", style: str = "") -> None:
        self._console.print(self._text(text, style), soft_wrap=True)
        self._has_printed = True

    def show(self, blocks: Iterable[Block], draw: Callable[[str], None] | None = None) -> None:
        """`draw` prints the picture of a subject."""
        for block in filled(blocks):
            if isinstance(block, Text):
                if block.tone == "heading" and self._has_printed:
                    self.line()
                self.line(
                    f"  {block.label:<8} {block.text}" if block.label else block.text, _STYLES[block.tone]
                )
            elif isinstance(block, FilledTable):
                self._print_table(block)
            elif isinstance(block, Picture) and draw:
                draw(block.subject)

    def table(self, title: str, headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        """A table of a command's own, whose rows are the cells under `headings`."""
        columns = [Column(heading, value=itemgetter(index)) for index, heading in enumerate(headings)]
        self.show([Table(title, list(rows), columns)])

    def _print_table(self, table: FilledTable) -> None:
        import rich.padding
        import rich.table
        import rich.text

        grid = rich.table.Table(box=None, pad_edge=False, header_style="dim")
        for column in table.columns:
            numeric = column.numeric or column.heading == "Time"
            justify: Literal["left", "right"] = "right" if numeric else "left"
            grid.add_column(self._text(column.heading), justify=justify, no_wrap=numeric, overflow="fold")
        for row in zip(*(column.cells for column in table.columns), strict=True):
            grid.add_row(*map(self._cell, row))
        if self._has_printed:
            self.line()
        if table.title:
            self.line(table.title, "bold")
        # rich pads every line to the table's width, which is noise in a file or a chat message.
        indented = rich.padding.Padding(grid, (0, 0, 0, 2), expand=False)
        for segments in self._console.render_lines(indented, pad=False):
            line = rich.text.Text.assemble(*((segment.text, segment.style or "") for segment in segments))
            line.rstrip()
            self._console.print(line, soft_wrap=True)
        self._has_printed = True

    def _cell(self, cell: Cell) -> "rich.text.Text":
        return self._text(cell.text, _STYLES[cell.tone]) if isinstance(cell, Text) else self._text(cell or "")

    def _text(self, text: str, style: str = "") -> "rich.text.Text":
        import rich.text

        return rich.text.Text(safe(plain(text, self.game)), style)
