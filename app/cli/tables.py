"""Text and tables for the terminal. rich is slow to import, so it is loaded only to print."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from matchlog.display.formats import plain, safe

if TYPE_CHECKING:
    from rich.text import Text

_WIDTH_OF_A_FILE = 160


def _cell(value: object) -> object:
    return "" if value is None else f"{value:.2f}" if isinstance(value, float) else value


class Page:
    """Everything goes through `Text`, so that a name such as `[bold]` is never taken for markup."""

    def __init__(self, game: str | None = None) -> None:
        from rich.console import Console

        self.game = game
        self._has_printed = False
        self._console = Console(highlight=False, width=None if sys.stdout.isatty() else _WIDTH_OF_A_FILE)

    def line(self, text: str = "", style: str = "") -> None:
        self._console.print(self._text(text, style), soft_wrap=True)
        self._has_printed = True

    def table(
        self, title: str, headings: Sequence[str], rows: Iterable[Sequence[Any]], style: str = "bold"
    ) -> None:
        """Leaves out each column that is None throughout, and the whole table if it has no rows."""
        from rich.padding import Padding
        from rich.table import Table
        from rich.text import Text

        rows = list(rows)
        if not rows:
            return
        columns = [index for index in range(len(headings)) if any(row[index] is not None for row in rows)]
        table = Table(box=None, pad_edge=False, header_style="dim")
        for index in columns:
            numeric = headings[index] == "Time" or all(
                isinstance(row[index], int | float | None) for row in rows
            )
            table.add_column(
                headings[index], justify="right" if numeric else "left", no_wrap=numeric, overflow="fold"
            )
        for row in rows:
            table.add_row(*(self._text(_cell(row[index])) for index in columns))
        if self._has_printed:
            self.line()
        if title:
            self.line(title, style)
        # rich pads every line to the table's width, which is noise in a file or a chat message.
        for segments in self._console.render_lines(Padding(table, (0, 0, 0, 2), expand=False), pad=False):
            line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
            line.rstrip()
            self._console.print(line, soft_wrap=True)
        self._has_printed = True

    def _text(self, text: object, style: str = "") -> "Text":
        from rich.text import Text

        return Text(safe(plain(str(text), self.game)), style)
