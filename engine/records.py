"""The rows of a log, as the store hands them over."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

GENESIS = "0" * 64


class Head(NamedTuple):
    """Where a session stands. The default is a session with no events."""

    version: int = 0
    hash: str = GENESIS
    at_ms: int = 0


class EventRow(NamedTuple):
    version: int
    type: str
    body: bytes
    hash: str


class Batch(NamedTuple):
    """Events with consecutive versions, by column, which is the form that is cheapest to insert."""

    first_version: int
    types: list[str]
    bodies: list[str]
    hashes: list[str]

    @classmethod
    def of(cls, rows: Sequence[EventRow]) -> "Batch":
        bodies = [row.body.decode() for row in rows]
        return cls(rows[0].version, [row.type for row in rows], bodies, [row.hash for row in rows])


class SnapshotRow(NamedTuple):
    name: str
    version: int
    hash: str
    """Of the event with that version."""
    body: bytes


class PersonalRow(NamedTuple):
    digest: str
    salt: str
    text: str


class Receipt(NamedTuple):
    """The result of a command that had an id. It wrote nothing if `first_version` is past the last."""

    id: str
    salt: str
    digest: str
    """Of the command as sent. Empty, like the salt, if it may have named a player since erased."""
    first_version: int
    last_version: int


class Source(Struct, frozen=True):
    """How far a server log has been read into a session."""

    opening: str
    """The digest of the first line, to find candidates by."""
    lines: int
    digest: str
    unread_lines: int
    pending: bool
    """Whether a last line without its newline was left for later."""
    reader: str
    reader_version: int
    state: str
