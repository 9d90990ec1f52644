"""Telling exports from server logs, and giving each its session."""

import os
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any, BinaryIO

from matchlog.engine.errors import MatchlogError, quoted
from matchlog.engine.exports import Header, checked_records, import_export, read_header
from matchlog.engine.registry import Registry
from matchlog.engine.store import Store, check_session_name
from matchlog.engine.stores.database import ConnectionLost, retrying
from matchlog.games.reader import Reader
from matchlog.games.recognising import recognise
from matchlog.importing.input_file import InputFile, opened
from matchlog.importing.server_logs import Overtaken, Reading, Survey, read_on, survey
from matchlog.privacy.erasing import Eraser, not_scrubbed, scrub

_ATTEMPTS = 20


def import_file(
    store: Store,
    registry: Registry,
    source: str | os.PathLike[str] | BinaryIO,
    session: str | None,
    again: bool,
    progress: Callable[[int, int], None] | None,
    ahead: Reading | None = None,
) -> dict[str, Any]:
    if session is not None:
        check_session_name(session)
    with opened(source) as file:
        if header := read_header(_first_line(file), file.name):
            name = session or (store.unused_name(header.session) if again else header.session)
            return _import_export(store, registry, file, header, name)
        reader, added = reader_of(file), 0
        for _ in range(_ATTEMPTS):
            found = survey(store, file)
            name = _session_for(store, file, found, session, again)
            try:
                if ahead and (events := ahead.store_as(store, name, found)):
                    return _summary(store, name, events)
                for events, lines in read_on(store, registry, file, found, name, reader):
                    added += events
                    session, again = name, False
                    if progress:
                        progress(lines, found.lines)
            except (Overtaken, ConnectionLost):
                continue
            return _summary(store, name, added)
    raise MatchlogError(
        "log_busy", f"Another program keeps writing to session {quoted(name)}, so try again later."
    )


def reader_of(file: InputFile) -> type[Reader[Any]]:
    if "\0ustar" in "".join(file.first_batch[:1])[:1024]:
        raise MatchlogError("not_a_game_log", f"{file.name} is a tar archive, so unpack it first.")
    return recognise(chain.from_iterable(file.batches()), file.name, _first_line(file))


def _first_line(file: InputFile) -> str:
    return next(filter(str.strip, file.first_batch), "") or next(_numbered(file), (0, ""))[1]


def _session_for(store: Store, file: InputFile, found: Survey, named: str | None, again: bool) -> str:
    if named is None:
        if again or not found.continues:
            return store.unused_name(file.stem)
        # The longest match; among equals the newest, which the best reader made.
        return max(reversed(found.continues), key=lambda session: found.continues[session].lines)
    if store.head(named).version and (again or named not in found.continues):
        why = "--again needs a new one" if again else f"{file.name} does not continue what was read into it"
        raise MatchlogError("source_differs", f"Session {quoted(named)} already exists, and {why}.")
    return named


def _numbered(file: InputFile) -> Iterator[tuple[int, str]]:
    """The lines that are not blank. An export says where it ends, so its last line needs no newline."""
    number = 0
    for number, line in enumerate(chain.from_iterable(file.batches()), 1):
        if line.strip():
            yield number, line
    if file.pending.strip():
        yield number + 1, file.pending


def _import_export(
    store: Store, registry: Registry, file: InputFile, header: Header, session: str
) -> dict[str, Any]:
    check_session_name(session)
    file.is_export = True
    if not store.exists():
        # A transaction undoes a bad import, but not the making of the file.
        for _ in checked_records(header, islice(_numbered(file), 1, None), file.name):
            pass

    def attempt() -> tuple[int, bool]:
        with store.writing(session):
            added = import_export(store, session, header, islice(_numbered(file), 1, None), file.name)
            return added, Eraser(store, registry).honour(session, store.sessions_opening_like(session))

    added, erased = retrying(attempt)
    if erased and not scrub(store):
        raise not_scrubbed(store.name)
    return _summary(store, session, added)


def _summary(store: Store, session: str, added: int) -> dict[str, Any]:
    head, source = store.head(session), store.source(session)
    return {
        "session": session,
        "added": added,
        "lines": source.lines if source else 0,
        "unread_lines": source.unread_lines if source else 0,
        "pending_line": source.lines + 1 if source and source.pending else None,
        "version": head.version,
        "head": head.hash,
    }
