"""The tables that can be emptied at any time, since the events give their rows again."""

from collections.abc import Iterable, Iterator, Sequence

from matchlog.engine.records import SnapshotRow
from matchlog.engine.schema import ADDED_TABLES, DERIVED_TABLES
from matchlog.engine.stored.tables import ViewTables
from matchlog.engine.stores.database import Database

_NAMES_PER_QUERY = 500


class Derived:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._query = database.query
        self._is_ready = False
        self.is_unfinished = False
        """Whether a large write has left a part of the stored views for later."""
        self.views = ViewTables(database)
        self.views_in_memory: ViewTables | None = None
        """What stands in for `views` while the log cannot be written to."""

    def is_ready(self) -> bool:
        """Whether the log has the added tables."""
        self._is_ready = self._is_ready or self._database.tables() >= ADDED_TABLES.keys()
        return self._is_ready

    def make_ready(self, look_again: bool = False) -> None:
        """Adds the missing tables in a transaction of its own, so it is called outside any other."""
        self._is_ready &= not look_again
        if not self.is_ready():
            with self._database.writing():
                present = self._database.tables()
                for table, statement in ADDED_TABLES.items():
                    if table not in present:
                        self._database.create(statement)

    def tables(self) -> list[str]:
        """The derived tables that the log has."""
        return sorted(self._database.tables().intersection(DERIVED_TABLES))

    def forget(self, session: str, now_called: str | None = None) -> None:
        """Deletes all that was derived from the session, inside the caller's transaction."""
        if "snapshots" in self.tables():
            self._query("DELETE FROM snapshots WHERE session = ?", session)
        self.views.forget(session, now_called or session)
        self.views_in_memory = None

    def newest_snapshot(self, session: str, name: str, after: int, until: int) -> SnapshotRow | None:
        if not self.is_ready():
            return None
        rows = self._query(
            f"SELECT version, hash, {self._database.blob.format('body')} FROM snapshots"
            " WHERE session = ? AND name = ? AND version > ? AND version <= ? ORDER BY version DESC LIMIT 1",
            *(session, name, after, until),
        )
        read = self._database.read_blob
        return next((SnapshotRow(name, version, hash, read(body)) for version, hash, body in rows), None)

    def snapshot_bodies(self, session: str, names: Sequence[str]) -> Iterator[bytes]:
        for start in range(0, len(names), _NAMES_PER_QUERY):
            some = names[start : start + _NAMES_PER_QUERY]
            rows = self._query(
                f"SELECT {self._database.blob.format('body')} FROM snapshots"
                f" WHERE session = ? AND name IN ({', '.join('?' * len(some))})",
                *(session, *some),
            )
            yield from (self._database.read_blob(body) for (body,) in rows)

    def snapshot_keys(self, session: str) -> list[tuple[str, int]]:
        """The name and the version of each row."""
        return self._query("SELECT name, version FROM snapshots WHERE session = ?", session)

    def save_snapshots(self, session: str, rows: Iterable[SnapshotRow]) -> None:
        self._database.run_many(
            "INSERT INTO snapshots VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT (session, name, version) DO UPDATE SET hash = excluded.hash, body = excluded.body",
            [(session, *row) for row in rows],
        )

    def delete_snapshots(self, session: str, keys: Iterable[tuple[str, int]]) -> None:
        self._database.run_many(
            "DELETE FROM snapshots WHERE session = ? AND name = ? AND version = ?",
            [(session, *key) for key in keys],
        )
