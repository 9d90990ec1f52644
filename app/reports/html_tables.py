"""A described table as HTML. A match has thousands of cells, for which a template is too slow."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from html import escape
from typing import Any

import msgspec

from matchlog.display.formats import plain, safe
from matchlog.display.tables import Cell, FilledColumn, filled_columns
from matchlog.engine.display import Column, Subject, Table, Text

Link = Callable[[Subject], str | None]

_NAMED = ("player", "team", "match")
_ROOM_ON_A_PHONE = 24
"""How many characters fit beside the names."""


def table_html(
    table: Table, colours: Mapping[str, str], game: str | None, link: Link | None, kind: str
) -> str:
    """Any `kind` but a list can be sorted. Without `link`, no cell leads anywhere."""

    @cache
    def spelt(cell: Cell) -> str:
        if isinstance(cell, Text):
            return f'<span class="{cell.tone}">{spelt(cell.text)}</span>'
        return escape(safe(plain(cell or "", game)))

    def content(cell: Cell, subject: Subject | None) -> str:
        html = spelt(cell)
        if not (html and link and subject):
            return html
        if subject.kind == "figure":
            figure = escape(msgspec.json.encode([subject.key, *subject.detail]).decode(), quote=False)
            return "<button data-figure='{}'>{}</button>".format(figure.replace("'", "&#39;"), html)
        return f'<a href="{escape(href)}">{html}</a>' if (href := link(subject)) else html

    columns = list(filled_columns(table, table.rows))
    classes = _classes(columns, table.rows[0], kind)
    headings, cells = [], []
    for (described, column), names in zip(columns, classes, strict=True):
        heading = spelt(column.heading)
        heading = f"<button>{heading}</button>" if heading and kind != "list" else heading
        headings.append(f'<th scope="col" class="{names}">{heading}</th>')
        subjects = map(described.subject or (lambda row: None), table.rows)
        cells.append([f'<td class="{names}">{html}</td>' for html in map(content, column.cells, subjects)])
    rows = []
    for row, own in zip(table.rows, zip(*cells, strict=True), strict=True):
        colour = colours.get(table.side(row) or "") if table.side else None
        rows.append(
            f'<tr class="sided {colour}">{"".join(own)}</tr>' if colour else f"<tr>{''.join(own)}</tr>"
        )
    body = "\n".join(rows)
    return f'<table class="{kind}"><thead><tr>{"".join(headings)}</tr></thead><tbody>\n{body}</tbody></table>'


def _classes(columns: Sequence[tuple[Column, FilledColumn]], row: Any, kind: str) -> list[str]:
    """The `name` stays in place while a table scrolls. A phone shows `minor` columns only when asked."""
    subjects = [described.subject and described.subject(row) for described, _ in columns]
    name = next((index for index, each in enumerate(subjects) if each and each.kind in _NAMED), 0)
    has_names = kind != "list" or (subjects[name] and not columns[name][1].numeric)
    room, classes = _ROOM_ON_A_PHONE, []
    for index, (described, column) in enumerate(columns):
        is_minor = described.detail or (index < name and not column.numeric)
        if has_names and index > name and not is_minor:
            room -= _width(column)
            is_minor = room < 0
        marks = {"name": has_names and index == name, "number": column.numeric, "minor": is_minor}
        classes.append(" ".join(mark for mark, applies in marks.items() if applies))
    return classes


def _width(column: FilledColumn) -> int:
    """A heading's type is smaller, and it can break between words."""
    cells = (len(cell.text if isinstance(cell, Text) else cell or "") for cell in column.cells)
    return 1 + max(*cells, *(len(word) * 4 // 5 for word in column.heading.split()), 1)
