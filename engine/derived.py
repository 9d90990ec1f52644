"""The tables that can be emptied at any time, since the events give their rows again."""

from collections.abc import Iterable

from matchlog.engine.records import SnapshotRow
from matchlog.engine.schema import ADDED_TABLES, DERIVED_TABLES, IS_ERASURE
from matchlog.engine.stored.tables import ViewTables
from matchlog.engine.stores.database import Database


class Derived:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._query = database.query
        self._is_ready = False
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

    def snapshot(self, session: str, name: str, until: int) -> SnapshotRow | None:
        """The newest snapshot up to version `until` whose event is still the one that it was taken at."""
        if not self.is_ready():
            return None
        rows = self._query(
            f"SELECT version, hash, {self._database.blob.format('body')} FROM snapshots s"
            " WHERE session = ? AND name = ? AND version <= ?"
            " AND hash = (SELECT hash FROM events WHERE session = s.session AND version = s.version)"
            " ORDER BY version DESC LIMIT 1",
            *(session, name, until),
        )
        return SnapshotRow(rows[0][0], rows[0][1], self._database.read_blob(rows[0][2])) if rows else None

    def snapshot_versions(self, session: str, name: str) -> list[int]:
        sql = "SELECT version FROM snapshots WHERE session = ? AND name = ? ORDER BY version"
        return [version for (version,) in self._query(sql, session, name)] if self.is_ready() else []

    def save_snapshot(self, session: str, name: str, snapshot: SnapshotRow, seen: int) -> None:
        """Inside the caller's transaction, after `make_ready`.

        `seen` is the session's version from before the state was folded. Nothing is saved if an erasure or a
        rename has come since, because the state may hold the erased text.
        """
        self._query(
            "INSERT INTO snapshots SELECT session, ?, version, hash, ? FROM events"
            " WHERE session = ? AND version = ? AND hash = ?"
            f" AND NOT EXISTS (SELECT 1 FROM events WHERE {IS_ERASURE} AND session = ? AND version > ?)"
            " ON CONFLICT (session, name, version) DO UPDATE SET hash = excluded.hash, body = excluded.body",
            *(name, snapshot.body, session, snapshot.version, snapshot.hash, session, seen),
        )

    def delete_snapshots(self, session: str, name: str, versions: Iterable[int]) -> None:
        self._database.run_many(
            "DELETE FROM snapshots WHERE session = ? AND name = ? AND version = ?",
            [(session, name, version) for version in versions],
        )
