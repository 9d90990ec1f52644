"""A described table as HTML. A match has thousands of cells, for which a template is too slow."""

import json
from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import Any

from matchlog.display.formats import plain, safe
from matchlog.display.tables import Cell, FilledColumn, filled_columns
from matchlog.engine.display import Column, Subject, Table, Text

Link = Callable[[Subject], str | None]

_NAMED = ("player", "team", "match")
_MAIN_COLUMNS = 5
"""How many fit beside the names on a phone."""


def table_html(
    table: Table, colours: Mapping[str, str], game: str | None, link: Link | None, kind: str
) -> str:
    """Any `kind` but a list can be sorted. Without `link`, no cell leads anywhere."""

    def content(cell: Cell, subject: Subject | None) -> str:
        if cell is None:
            return ""
        html = escape(safe(plain(cell.text if isinstance(cell, Text) else cell, game)))
        if isinstance(cell, Text):
            html = f'<span class="{cell.tone}">{html}</span>'
        if link is None or subject is None:
            return html
        if subject.kind == "figure":
            return (
                f'<button data-figure="{escape(json.dumps([subject.key, *subject.detail]))}">{html}</button>'
            )
        return f'<a href="{escape(href)}">{html}</a>' if (href := link(subject)) else html

    columns = list(filled_columns(table, table.rows))
    classes = _classes(columns, table.rows[0])
    headings, cells = [], []
    for (described, column), names in zip(columns, classes, strict=True):
        heading = content(column.heading, None)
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


def _classes(columns: Sequence[tuple[Column, FilledColumn]], row: Any) -> list[str]:
    """The `name` stays in place while a table scrolls. A phone shows `minor` columns only when asked."""
    subjects = [described.subject and described.subject(row) for described, _ in columns]
    name = next((index for index, each in enumerate(subjects) if each and each.kind in _NAMED), 0)
    room, classes = _MAIN_COLUMNS, []
    for index, (described, column) in enumerate(columns):
        is_minor = described.detail or not room or (index < name and not column.numeric)
        room -= index > name and not is_minor
        has_names = index == name and subjects[name] and not column.numeric
        marks = {"name": has_names, "number": column.numeric, "minor": is_minor}
        classes.append(" ".join(mark for mark, applies in marks.items() if applies))
    return classes
