"""Live event streams. Each subscriber has only a cursor, so a slow one holds up nobody and fills no queue."""

import asyncio
import threading
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import closing, suppress
from itertools import islice
from typing import NamedTuple

import msgspec

from matchlog.engine.errors import MatchlogError
from matchlog.engine.registry import Registry
from matchlog.engine.store import Store
from matchlog.queries.feed import EventPages, Item

MAX_FOLLOWED_SESSIONS = 64
MAX_SUBSCRIBERS = 5000
PAGE = 1000
HEARTBEAT_S = 15
CHECK_FOR_STOP_S = 0.5


class Frame(NamedTuple):
    version: int
    public: bytes
    trusted: bytes


def frames(items: Iterable[Item]) -> list[Frame]:
    def framed(item: Item, trusted: bool) -> bytes:
        return b"id: %d\ndata: %s\n\n" % (item.event["version"], msgspec.json.encode(item.seen(trusted)))

    return [Frame(item.event["version"], framed(item, False), framed(item, True)) for item in items]


class _Hub:
    """One thread follows a session for all its subscribers, and keeps the latest events ready to send."""

    def __init__(self, location: str, registry: Registry, session: str, version: int) -> None:
        self.subscribers = 0
        self.version = version
        self.latest: deque[Frame] = deque(maxlen=PAGE)
        self.changed = asyncio.Event()
        self.stopped = False
        self._loop = asyncio.get_running_loop()
        threading.Thread(
            target=self._follow, args=(location, registry, session, version), daemon=True
        ).start()

    def stop(self) -> None:
        self.stopped = True
        self.changed.set()

    def _follow(self, location: str, registry: Registry, session: str, version: int) -> None:
        """After a failure the streams end, and their clients come back with `Last-Event-ID`."""
        try:
            with suppress(MatchlogError), closing(Store(location)) as store:
                feed = EventPages(store, registry, session)
                state = feed.state
                while not self.stopped:
                    if store.wait({session: version}, CHECK_FOR_STOP_S):
                        items = list(feed.page(version, PAGE))
                        version = items[-1].event["version"]
                        self._in_loop(self._publish, frames(items), feed.state is not state)
                        state = feed.state
        finally:
            self._in_loop(self.stop)

    def _in_loop(self, call: Callable[..., None], *arguments: object) -> None:
        # The loop is closed when the server has shut down.
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(call, *arguments)

    def _publish(self, new: list[Frame], outdates_earlier: bool) -> None:
        if outdates_earlier:
            self.latest.clear()
        self.latest.extend(new)
        self.version = new[-1].version
        self.wake()

    def wake(self) -> None:
        self.changed.set()
        self.changed = asyncio.Event()


class Streams:
    def __init__(self, location: str, registry: Registry) -> None:
        self._location, self._registry = location, registry
        self._hubs: dict[str, _Hub] = {}

    def check_room(self, session: str) -> None:
        too_many = session not in self._hubs and len(self._hubs) >= MAX_FOLLOWED_SESSIONS
        if too_many or sum(hub.subscribers for hub in self._hubs.values()) >= MAX_SUBSCRIBERS:
            raise MatchlogError(
                "too_many_streams",
                f"The limit is {MAX_FOLLOWED_SESSIONS} sessions and {MAX_SUBSCRIBERS:,} streams.",
            )

    async def follow(
        self,
        session: str,
        head: int,
        after: int,
        trusted: bool,
        read: Callable[[int], Awaitable[list[Frame]]],
    ) -> AsyncIterator[bytes]:
        """`read` gives a page from the log, for a subscriber who is further back than the hub remembers."""
        hub = self._hubs.get(session)
        if hub is None or hub.stopped:
            hub = self._hubs[session] = _Hub(self._location, self._registry, session, head)
        hub.subscribers += 1
        try:
            yield b"retry: 1000\n\n"
            while not hub.stopped:
                behind = hub.version - after
                if behind <= 0:
                    try:
                        async with asyncio.timeout(HEARTBEAT_S):
                            await hub.changed.wait()
                    except TimeoutError:
                        yield b": waiting\n\n"
                    continue
                ready = behind <= len(hub.latest)
                page = list(islice(reversed(hub.latest), behind))[::-1] if ready else await read(after)
                if not page:
                    return
                after = page[-1].version
                yield b"".join(frame.trusted if trusted else frame.public for frame in page)
        finally:
            hub.subscribers -= 1
            if hub.subscribers == 0:
                hub.stop()
                if self._hubs.get(session) is hub:
                    del self._hubs[session]

    def close(self) -> None:
        for hub in self._hubs.values():
            hub.stop()
