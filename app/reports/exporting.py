"""A session as a file: whole, as a SQLite database of its views, or as one table in CSV."""

import sqlite3
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

from matchlog.engine.errors import MatchlogError, quoted
from matchlog.engine.exports import export_lines
from matchlog.engine.registry import Registry, unknown
from matchlog.engine.state import Json
from matchlog.engine.store import Store
from matchlog.engine.verify import verify
from matchlog.reports.safe_writing import as_csv, refuse_a_database, replacing
from matchlog.reports.tables import Tables, tables_of

_DATABASES = (".db", ".sqlite", ".sqlite3")
EXTENSIONS = (".jsonl", ".csv", *_DATABASES)

_APPLICATION_ID = int.from_bytes(b"MLGT")
_USUAL_TABLES = ("scoreboard", "competition_standings", "rotation", "race_results", "performance", "roster")


def export(store: Store, registry: Registry, session: str, target: Path, table: str | None) -> dict[str, Any]:
    kind = target.suffix.lower()
    if table is not None and kind != ".csv":
        raise MatchlogError("bad_option", "Only a .csv file is written from one table.")
    if kind not in _DATABASES:
        refuse_a_database(target)
    with store.reading(), replacing(target) as partial:
        if kind not in (".csv", *_DATABASES):
            head = verify(store, session).head
            with partial.open("wb") as file:
                file.writelines(line + b"\n" for line in export_lines(store, session))
            return {"session": session, "version": head.version, "head": head.hash}
        tables = tables_of(store, registry, session)
        summary = {key: tables["sessions"][0][key] for key in ("session", "version", "head")}
        if kind == ".csv":
            tables = _chosen(tables, table, session)
            partial.write_bytes(_as_csv(*tables.values()))
        else:
            _write_database(tables, session, target, partial)
    return summary | {"tables": {name: len(rows) for name, rows in tables.items() if rows}}


def _chosen(tables: Tables, name: str | None, session: str) -> Tables:
    name = name or next((each for each in _USUAL_TABLES if tables[each]), "sessions")
    if name not in tables:
        raise MatchlogError("unknown_table", unknown("table", name, tables))
    if not tables[name]:
        filled = ", ".join(each for each, rows in tables.items() if rows)
        raise MatchlogError(
            "empty_table", f"Session {quoted(session)} has no {name}; its tables are {filled}."
        )
    return {name: tables[name]}


def _as_csv(rows: list[Json]) -> bytes:
    columns = list(dict.fromkeys(name for row in rows for name in row))
    return as_csv(chain([columns], (map(row.get, columns) for row in rows)))


def _write_database(tables: Tables, session: str, target: Path, partial: Path) -> None:
    """Keeps the rows of other sessions, and any tables that the user has added."""
    from sqlite_utils import Database

    try:
        with closing(sqlite3.connect(partial)) as connection:
            if target.exists() and target.stat().st_size:
                _copy_earlier_export(target, connection)
            connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("PRAGMA synchronous = OFF")
            database = Database(connection)
            for name, rows in tables.items():
                table = database.table(name)
                if table.exists():
                    table.delete_where("session = ?", [session])
                if rows:
                    _fill(table, rows)
            connection.commit()
    except sqlite3.Error as error:
        raise MatchlogError("cannot_write", f"{target} cannot be written: {error}.") from error


def _copy_earlier_export(target: Path, into: sqlite3.Connection) -> None:
    with closing(sqlite3.connect(f"{target.absolute().as_uri()}?mode=ro", uri=True)) as earlier:
        if earlier.execute("PRAGMA application_id").fetchone() != (_APPLICATION_ID,):
            raise MatchlogError(
                "cannot_write", f"{target} is a log or another program's database, so give another name."
            )
        earlier.backup(into)


def _fill(table: Any, rows: list[Json]) -> None:
    from sqlite_utils.utils import suggest_column_types

    types = suggest_column_types(rows)
    if table.exists():
        # A column that was empty so far was declared as text, which would turn numbers into text.
        declared = table.columns_dict
        retyped = {
            name: kind
            for name, kind in types.items()
            if declared.get(name) is str
            and kind is not str
            and not table.count_where(f"{_column(name)} IS NOT NULL")
        }
        if retyped:
            table.transform(types=retyped)
    elif table.name == "sessions":
        table.create(types, pk="session")
    else:
        table.create(types, foreign_keys=[("session", "sessions", "session")]).create_index(["session"])
    table.insert_all(({name: row.get(name) for name in types} for row in rows), alter=True, batch_size=1000)


def _column(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))
