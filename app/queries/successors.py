"""Which session has taken the place of one whose server log was read again."""

import json
from collections.abc import Mapping
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from matchlog.engine.errors import MatchlogError, quoted
from matchlog.engine.events.session import SessionSuperseded
from matchlog.engine.records import Source
from matchlog.engine.store import Store
from matchlog.engine.stored.views import Provisional

# The source notes the version of `session_superseded`, so that a list need not search every session's events.
_NOTE = "superseded_at"


class _Noted(msgspec.Struct):
    superseded_at: int = 0


class Successor(NamedTuple):
    session: str
    matches: dict[int, int]
    """The number there of each match that it still has."""


def noted_as_superseded(source: Source, version: int) -> Source:
    return replace(source, state=json.dumps(json.loads(source.state) | {_NOTE: version}))


def successor(store: Store, session: str, by_head: Mapping[str, str] | None = None) -> Successor | None:
    """The last of the sessions that followed. None also in a copy of the log that lacks them.

    `by_head` has sessions by their last hash, which spares a search when many are looked up.
    """
    found, seen = None, {session}
    while (
        step := _next(store, found.session if found else session, by_head or {})
    ) and step.session not in seen:
        seen.add(step.session)
        if found:
            kept = {old: step.matches[new] for old, new in found.matches.items() if new in step.matches}
            step = Successor(step.session, kept)
        found = step
    return found


def superseded_sessions(store: Store) -> dict[str, str]:
    """Each with the name of its successor."""
    noted = store.sessions_with_source_note(_NOTE)
    by_head = {head.hash: name for name, head in store.heads().items()} if noted else {}
    return {session: found.session for session in noted if (found := successor(store, session, by_head))}


def check_settled(store: Store, session: str) -> None:
    """For a stored view of a session without a successor: a copy of the log may yet gain the one it lacks."""
    if (source := store.source(session)) and _NOTE in source.state:
        raise Provisional


def refuse_if_superseded(store: Store, session: str) -> None:
    if found := successor(store, session):
        raise MatchlogError(
            "session_superseded",
            f"Session {quoted(session)} was superseded by {quoted(found.session)}, so use that one.",
        )


def _next(store: Store, session: str, by_head: Mapping[str, str]) -> Successor | None:
    if (source := store.source(session)) is None or _NOTE not in source.state:
        return None
    try:
        version = msgspec.json.decode(source.state, type=_Noted).superseded_at
        [row] = store.rows(session, version - 1, version)
        event = msgspec.json.decode(row.body, type=SessionSuperseded)
    except (msgspec.DecodeError, ValueError, OverflowError):
        # No hash covers the note, so only the event that it points to counts.
        return None
    known = by_head.get(event.by_hash)
    found = [known] if known else _holders(store, source, event)
    holders = [name for name in found if name != session]
    matches = {old: new for old, new in enumerate(event.matches, 1) if new is not None}
    return Successor(holders[-1], matches) if holders else None


def _holders(store: Store, source: Source, event: SessionSuperseded) -> list[str]:
    """Unless files were joined, the successor opens with the same line, which spares a search of all."""
    version, hash = event.by_version, event.by_hash
    return store.sessions_with_hash(version, hash, source.opening) or store.sessions_with_hash(version, hash)
