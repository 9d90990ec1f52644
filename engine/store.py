"""The log's tables, as reads and appends of rows."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import astuple, replace

from matchlog.engine.database import Database
from matchlog.engine.digests import salts
from matchlog.engine.errors import MatchlogError, quoted
from matchlog.engine.records import EventRow, Head, PersonalRow, Receipt, Source

# Reads go page by page, so that a slow reader keeps neither a lock nor a session in memory.
PAGE = 2000
MAX_SESSION_NAME = 200

_SOURCE_COLUMNS = ", ".join(Source.__struct_fields__)
_RECEIPT_COLUMNS = ", ".join(Receipt._fields)


def check_session_name(session: str) -> None:
    if not (session.strip() and session.isprintable() and len(session) <= MAX_SESSION_NAME):
        raise MatchlogError(
            "bad_session_name",
            f"{quoted(session)} cannot name a session: use 1 to {MAX_SESSION_NAME} printable characters.",
        )


class Store:
    """A log in the SQLite file at `path`, or in memory for None. `seed` is for tests alone."""

    def __init__(self, path: Path | None, seed: str | None = None) -> None:
        self.seed = seed
        self.new_salt = salts(seed)
        self._database = Database(path)
        self._query = self._database.query
        self.exists = self._database.exists
        self.reading = self._database.reading
        self.writing = self._database.writing
        self.check_integrity = self._database.check_integrity
        self.close = self._database.close

    def heads(self) -> dict[str, Head]:
        """Every session, oldest first."""
        rows = self._query("SELECT session, version, head, at_ms FROM sessions ORDER BY rowid")
        return {session: Head(*head) for session, *head in rows}

    def sessions_with_events(self) -> list[str]:
        return [session for (session,) in self._query("SELECT DISTINCT session FROM events")]

    def head(self, session: str) -> Head:
        rows = self._query("SELECT version, head, at_ms FROM sessions WHERE session = ?", session)
        return Head(*rows[0]) if rows else Head()

    def last_version(self, session: str) -> int:
        """The newest event's version, whatever the session's head says."""
        rows = self._query("SELECT max(version) FROM events WHERE session = ?", session)
        return int(rows[0][0] or 0) if rows else 0

    def rows(self, session: str, after: int, until: int) -> Iterator[EventRow]:
        sql = (
            "SELECT version, type, CAST(body AS BLOB), hash FROM events"
            " WHERE session = ? AND version > ? AND version <= ? ORDER BY version LIMIT ?"
        )
        while after < until and (page := self._query(sql, session, after, until, PAGE)):
            yield from map(EventRow._make, page)
            after = page[-1][0]

    def bodies(
        self, session: str, after: int, until: int, types: Sequence[str]
    ) -> Iterator[list[tuple[int, bytes]]]:
        """Pages of versions and bodies, of the given types only."""
        sql = (
            "SELECT version, CAST(body AS BLOB) FROM events WHERE session = ? AND version > ?"
            f" AND version <= ? AND type IN ({', '.join('?' * len(types))}) ORDER BY version LIMIT ?"
        )
        while after < until and (page := self._query(sql, session, after, until, *types, PAGE)):
            yield page
            after = page[-1][0] if len(page) == PAGE else until

    def first_out_of_sequence(self, session: str) -> int | None:
        """The first event that stands before its predecessor in the log's overall order."""
        rows = self._query(
            "SELECT b.version FROM events a JOIN events b ON b.session = a.session"
            " AND b.version = a.version + 1 WHERE a.session = ? AND b.seq < a.seq ORDER BY a.version LIMIT 1",
            session,
        )
        return int(rows[0][0]) if rows else None

    def append(self, session: str, rows: Sequence[EventRow], at_ms: int) -> None:
        if not rows:
            return
        self._database.insert(
            "INSERT INTO events (session, version, type, body, hash) VALUES (?, ?, ?, CAST(? AS TEXT), ?)",
            [(session, *row) for row in rows],
        )
        self._query(
            "INSERT INTO sessions VALUES (?, ?, ?, ?) ON CONFLICT (session) DO UPDATE"
            " SET version = excluded.version, head = excluded.head, at_ms = excluded.at_ms",
            *(session, rows[-1].version, rows[-1].hash, at_ms),
        )

    def personal(self, session: str, digest: str) -> PersonalRow | None:
        rows = self._query(
            "SELECT salt, CAST(text AS BLOB) FROM personal WHERE session = ? AND digest = ?", session, digest
        )
        return PersonalRow(digest, rows[0][0], rows[0][1].decode(errors="replace")) if rows else None

    def add_personal(self, session: str, rows: Iterable[PersonalRow]) -> None:
        self._database.insert(
            "INSERT OR IGNORE INTO personal VALUES (?, ?, ?, ?)", [(session, *row) for row in rows]
        )

    def receipt(self, session: str, command_id: str) -> Receipt | None:
        rows = self._query(
            f"SELECT {_RECEIPT_COLUMNS} FROM commands WHERE session = ? AND id = ?", session, command_id
        )
        return Receipt(*rows[0]) if rows else None

    def receipts(self, session: str) -> Iterator[Receipt]:
        sql = f"SELECT {_RECEIPT_COLUMNS} FROM commands WHERE session = ? AND id > ? ORDER BY id LIMIT ?"
        after = ""
        while page := self._query(sql, session, after, PAGE):
            yield from map(Receipt._make, page)
            after = page[-1][0]

    def add_receipts(self, session: str, receipts: Iterable[Receipt]) -> None:
        self._database.insert(
            "INSERT OR IGNORE INTO commands VALUES (?, ?, ?, ?, ?, ?)", [(session, *row) for row in receipts]
        )

    def source(self, session: str) -> Source | None:
        rows = self._query(f"SELECT {_SOURCE_COLUMNS} FROM sources WHERE session = ?", session)
        return _source(rows[0]) if rows else None

    def sources_opening_with(self, opening: str) -> dict[str, Source]:
        """By session, oldest first."""
        rows = self._query(
            f"SELECT session, {_SOURCE_COLUMNS} FROM sources WHERE opening = ? ORDER BY rowid", opening
        )
        return {session: _source(source) for session, *source in rows}

    def set_source(self, session: str, source: Source) -> None:
        self._query(
            "INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", session, *astuple(source)
        )


def _source(row: Sequence[Any]) -> Source:
    source = Source(*row)
    return replace(source, pending=bool(source.pending))
