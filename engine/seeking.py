"""Going to any version of a session quickly, from snapshots that are kept in memory alone."""

import io
import pickle
from bisect import bisect_right
from typing import NamedTuple

from matchlog.engine.registry import Registry
from matchlog.engine.replay import Replay
from matchlog.engine.state import State
from matchlog.engine.store import Store

FIRST_SPACING = 2000
MAX_SNAPSHOTS = 128


class _Snapshot(NamedTuple):
    version: int
    pickled: bytes


class Seeker:
    """One replay stays at the session's head and leaves snapshots behind, and another roams the past."""

    def __init__(self, store: Store, registry: Registry, session: str) -> None:
        self._store, self._registry, self._session = store, registry, session
        self._forget()

    def at(self, version: int, head: int) -> State:
        """The state is only good until the next call."""
        try:
            self._catch_up(head)
            return self._leading.state if version == head else self._roam(version)
        except BaseException:
            self._forget()
            raise

    def _forget(self) -> None:
        self._leading, self._roaming = self._blank(), self._blank()
        self._snapshots: list[_Snapshot] = []
        self._spacing = FIRST_SPACING

    def _blank(self) -> Replay:
        return Replay(self._store, self._registry, self._session, self._registry.projections)

    def _catch_up(self, head: int) -> None:
        seen = self._leading.state.version
        # Any projection may have copied text that is erased now.
        if head < seen or (0 < seen < head and self._store.erasures(self._session, seen)):
            self._forget()
        while (version := self._leading.state.version) < head:
            self._leading.advance(min(head, (version // self._spacing + 1) * self._spacing))
            if self._leading.state.version % self._spacing == 0:
                self._snapshots += _snapshot(self._leading)
            if len(self._snapshots) > MAX_SNAPSHOTS:
                self._spacing *= 2
                self._snapshots = [each for each in self._snapshots if each.version % self._spacing == 0]

    def _roam(self, version: int) -> State:
        before = self._snapshots[: bisect_right(self._snapshots, version, key=lambda each: each.version)]
        if not (before[-1].version if before else 0) <= self._roaming.state.version <= version:
            self._roaming.state._take_apart()
            self._roaming = self._blank()
            if before:
                self._roaming.state = _restored(before[-1], self._roaming)
        self._roaming.advance(version)
        return self._roaming.state


def _snapshot(replay: Replay) -> list[_Snapshot]:
    """Empty where a mod's projection cannot be pickled, which only makes seeking slow."""

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: object) -> int | None:
            return 0 if value is replay else None

    file = io.BytesIO()
    try:
        Pickler(file, pickle.HIGHEST_PROTOCOL).dump(replay.state)
    except (pickle.PicklingError, AttributeError, TypeError, RecursionError):
        return []
    return [_Snapshot(replay.state.version, file.getvalue())]


def _restored(snapshot: _Snapshot, replay: Replay) -> State:
    class Unpickler(pickle.Unpickler):
        persistent_load = [replay].__getitem__

    state: State = Unpickler(io.BytesIO(snapshot.pickled)).load()
    return state
