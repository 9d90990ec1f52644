"""A log: one database of sessions."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, BinaryIO, Self

from matchlog.engine.errors import MatchlogError, quoted
from matchlog.engine.registry import Registry
from matchlog.engine.store import Store
from matchlog.engine.system import System
from matchlog.engine.verify import BrokenChain, verify
from matchlog.session import Session, no_such_session
from matchlog.systems import BUILT_IN


class Log:
    """Made by `open_log`. Use it from one thread; any number of processes may open the same file."""

    def __init__(self, store: Store, registry: Registry) -> None:
        self._store = store
        self._registry = registry

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def session(self, name: str, *, seed: int | str | None = None) -> Session:
        """`seed` fixes the random draws of a session that does not exist yet.

        Keep the object: it holds the folded state, which a new one must rebuild.
        """
        return Session(self._store, self._registry, name, None if seed is None else str(seed))

    def sessions(self) -> list[dict[str, Any]]:
        """Oldest first, each with its `session` name, `version`, `head` and `at_ms`."""
        return [
            {"session": name, "version": head.version, "head": head.hash, "at_ms": head.at_ms}
            for name, head in self._store.heads().items()
        ]

    def import_file(
        self,
        source: str | os.PathLike[str] | BinaryIO,
        *,
        session: str | None = None,
        again: bool = False,
        progress: Callable[[int, int], None] | None = None,
    ) -> dict[str, Any]:
        """Reads a server log or an export, plain or gzipped. `progress` gets lines read and lines in all."""
        # The readers compile many patterns, which no other command needs.
        from matchlog.importing.importer import import_file

        return import_file(self._store, self._registry, source, session, again, progress)

    def verify(self, session: str | None = None, *, head: str | None = None) -> dict[str, Any]:
        """Checks one session or the whole log, and that a `head` published earlier is in it."""
        if session is None:
            self._store.check_integrity()
            names = list(dict.fromkeys([*self._store.heads(), *self._store.sessions_with_events()]))
        elif self.session(session).version or self._store.last_version(session):
            names = [session]
        else:
            raise no_such_session(session)
        results = [self._verify(name, head and head.strip().lower()) for name in names]
        problems = [result["message"] for result in results if not result["ok"]]
        if head is not None and not problems and not any(result["published_version"] for result in results):
            problems.append(
                f"No event has the hash {quoted(head)}: the session's end was cut off, it was rewritten, "
                "or the hash is another session's."
            )
        return {"ok": not problems, "problems": problems, "sessions": results}

    def _verify(self, session: str, published: str | None) -> dict[str, Any]:
        try:
            head, published_version = verify(self._store, session, published)
        except BrokenChain as broken:
            return {"session": session, "ok": False, "version": broken.version, "message": broken.message}
        result = {"session": session, "ok": True, "version": head.version, "head": head.hash}
        return result | {"published_version": published_version}


def open_log(path: str | os.PathLike[str] | None, *, systems: Iterable[System] = ()) -> Log:
    """Opens the SQLite log at `path`, which the first write makes, or a log in memory for None."""
    if "://" in str(path):
        raise MatchlogError(
            "unsupported_store", "A log must be a SQLite file: database URLs are not supported."
        )
    registry = Registry(BUILT_IN, list(systems))
    return Log(Store(None if path is None else Path(path)), registry)
