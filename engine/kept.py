"""The one place that knows whether a replay that was kept in memory still matches the log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from matchlog.engine.records import Head
from matchlog.engine.replay import Replay
from matchlog.engine.snapshots import Snapshots
from matchlog.engine.store import Store

_Replay = TypeVar("_Replay", bound=Replay)


class KeptReplay(Generic[_Replay]):
    """Hands out a session's replay at any version, and makes it anew with `make` when it must.

    That is after an erasure, since any projection may have copied the text; after a restored backup, a
    failover or a rename has taken events back; and after any failure, since a fold cannot be undone.
    """

    def __init__(self, store: Store, session: str, make: Callable[[], _Replay], seeks: bool = False) -> None:
        """With `seeks`, snapshots are taken on the way to the head, so that every version is near one."""
        self._store = store
        self._session = session
        self._make = make
        self._seeks = seeks
        self.drop()

    def drop(self) -> None:
        self._seen = Head()
        self._latest: _Replay | None = None
        self._earlier: _Replay | None = None
        self._snapshots = Snapshots()

    @property
    def held(self) -> _Replay:
        """The replay that `latest` last gave, without a new look at the log."""
        return self._latest or self.latest()

    def latest(self, head: Head | None = None) -> _Replay:
        """The replay at the session's head, which a caller who has just read it can pass."""
        head = head or self._store.head(self._session)
        self._check(head)
        if self._latest is None or self._latest.head != head:
            with self._dropped_on_failure():
                self._latest = self._latest or self._make()
                if self._seeks:
                    self._snapshots.take_until(self._latest, head.version)
                if self._latest.head.version < head.version:
                    self._latest.catch_up(head)
            self._seen = self._latest.head
        return self._latest

    def at(self, version: int, head: Head) -> _Replay:
        """The replay after event `version`. It is only good until the next call."""
        if version == head.version:
            return self.latest(head)
        self._check(head)
        if self._seeks:
            self.latest(head)
        start = self._snapshots.nearest(version)
        with self._dropped_on_failure():
            if not (self._earlier and start <= self._earlier.state.version <= version):
                if self._earlier:
                    self._earlier.state.take_apart()
                self._earlier = self._make()
                self._snapshots.restore(self._earlier, start)
            self._earlier.advance(version)
        return self._earlier

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[_Replay]:
        """The latest replay, while the session stands still. A first replay is made before the lock."""
        if self._latest is None:
            self.latest()
        lock = self._store.writing(self._session) if writes else self._store.reading()
        with self._dropped_on_failure(), lock:
            yield self.latest()
            self._seen = self.held.head

    def _check(self, head: Head) -> None:
        if head != self._seen and not self._can_go_on():
            self.drop()
        self._seen = head

    def _can_go_on(self) -> bool:
        """Whether the log's new events can be folded on top of what is kept."""
        version = self._seen.version
        has_unsaved = self._latest and self._latest.state.version != self._latest.head.version
        hashes = [row.hash for row in self._store.rows(self._session, version - 1, version)]
        return hashes == [self._seen.hash] and not (
            has_unsaved or self._store.erasures(self._session, version)
        )

    @contextmanager
    def _dropped_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.drop()
            raise
