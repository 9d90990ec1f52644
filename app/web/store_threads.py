"""A store belongs to one thread, so the server's work goes through threads that each have their own."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from matchlog.engine.kept import KeptReplay
from matchlog.engine.records import Head
from matchlog.engine.registry import Registry
from matchlog.engine.replay import Replay
from matchlog.engine.store import Store
from matchlog.queries.feed import EventPages
from matchlog.session import Session

SESSIONS_KEPT_OPEN = 8

_Result = TypeVar("_Result")


class Opened:
    """What is kept of a session between requests."""

    def __init__(self, store: Store, registry: Registry, name: str) -> None:
        self.store, self.registry, self.name = store, registry, name
        self.session = Session(store, registry, name, None)
        self.feed = EventPages(store, registry, name)
        make = partial(Replay, store, registry, name, registry.projections)
        self.replay = KeptReplay(store, name, make, seeks=True)

    def head(self) -> Head:
        return self.store.existing_head(self.name)


class StoreThread:
    def __init__(self, location: str, registry: Registry) -> None:
        self._location, self._registry = location, registry
        self._thread = ThreadPoolExecutor(1)
        self._store: Store | None = None
        self._opened: dict[str, Opened] = {}

    async def with_store(self, work: Callable[[Store], _Result]) -> _Result:
        return await asyncio.wrap_future(self._thread.submit(lambda: work(self._own_store())))

    async def with_session(self, name: str, work: Callable[[Opened], _Result]) -> _Result:
        return await self.with_store(lambda store: work(self._open(store, name)))

    def close(self) -> None:
        self._thread.submit(lambda: self._store and self._store.close())
        self._thread.shutdown()

    def _own_store(self) -> Store:
        self._store = self._store or Store(self._location)
        return self._store

    def _open(self, store: Store, name: str) -> Opened:
        opened = self._opened.pop(name, None) or Opened(store, self._registry, name)
        # Requests for sessions that do not exist must not push out those that do.
        if store.head(name).version:
            self._opened[name] = opened
            if len(self._opened) > SESSIONS_KEPT_OPEN:
                del self._opened[next(iter(self._opened))]
        return opened
