"""The one place that knows whether a replay that was kept in memory still matches the log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from matchlog.engine.records import Head
from matchlog.engine.replay import Replay
from matchlog.engine.snapshots import Snapshots
from matchlog.engine.state import take_apart
from matchlog.engine.store import Store

_Replay = TypeVar("_Replay", bound=Replay)


class KeptReplay(Generic[_Replay]):
    """Hands out a session's replay at any version, and makes it anew with `make` when it must.

    That is after an erasure, since any projection may have copied the text; after a restored backup, a
    failover or a rename has taken events back; and after any failure, since a fold cannot be undone.
    """

    def __init__(
        self, store: Store, session: str, make: Callable[[], _Replay], snapshots: Snapshots | None = None
    ) -> None:
        self._store = store
        self._session = session
        self._make = make
        self._snapshots = snapshots
        self._seen = Head()
        self._latest: _Replay | None = None
        self._earlier: _Replay | None = None

    @property
    def held(self) -> _Replay:
        """The replay that `latest` last gave, without a new look at the log."""
        return self._latest or self.latest()

    def latest(self, head: Head | None = None) -> _Replay:
        """The replay at the session's head, which a caller who has just read it can pass."""
        head = head or self._store.head(self._session)
        try:
            self._check(head)
            replay = self._latest = self._latest or self._make()
            if replay.head.version < head.version:
                if self._snapshots:
                    self._snapshots.take_until(replay, head.version)
                replay.catch_up(head)
            self._seen = replay.head
        except BaseException:
            self.drop()
            raise
        return replay

    def at(self, version: int, head: Head) -> _Replay:
        """The replay after event `version`. It is only good until the next call."""
        if version == head.version:
            return self.latest(head)
        if self._snapshots:
            self.latest(head)
        try:
            self._check(head)
            start = self._snapshots.nearest(version) if self._snapshots else 0
            if not (self._earlier and start <= self._earlier.state.version <= version):
                if self._earlier:
                    take_apart(self._earlier.state)
                self._earlier = self._make()
                if self._snapshots and start:
                    self._snapshots.restore(self._earlier, start)
            self._earlier.advance(version)
        except BaseException:
            self.drop()
            raise
        return self._earlier

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[_Replay]:
        """The latest replay, while the session stands still. A first replay is made before the lock."""
        if self._latest is None:
            self.latest()
        try:
            with self._store.writing(self._session) if writes else self._store.reading():
                yield self.latest()
        except BaseException:
            self.drop()
            raise
        if self._latest:
            self._seen = self._latest.head

    def drop(self) -> None:
        self._latest = self._earlier = None
        self._seen = Head()
        if self._snapshots:
            self._snapshots.clear()

    def _check(self, head: Head) -> None:
        if head != self._seen and not self._has_only_grown():
            self.drop()
        self._seen = head

    def _has_only_grown(self) -> bool:
        """Whether the new events can be folded on top of all that is kept, which has no unsaved events."""
        store, session, seen = self._store, self._session, self._seen
        if self._latest and self._latest.state.version != self._latest.head.version:
            return False
        hashes = [row.hash for row in store.rows(session, seen.version - 1, seen.version)]
        return hashes == [seen.hash] and not store.erasures(session, seen.version)
