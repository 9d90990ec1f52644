"""Pages of a session's events for frontends, each with what a reader without the token gets instead."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from matchlog.display.events import PRESENTED_WITH, present
from matchlog.engine.events.base import Event
from matchlog.engine.records import EventRow
from matchlog.engine.registry import Registry
from matchlog.engine.replay import Replay
from matchlog.engine.state import State
from matchlog.engine.store import Store
from matchlog.projections.matches.history import MatchHistory


class Item(NamedTuple):
    event: dict[str, Any]
    stored: Event | None
    """None for an event of a mod that is not loaded. That might be anything, so it counts as private."""

    @property
    def private(self) -> bool:
        return self.stored is None or self.stored.is_private()

    def seen(self, trusted: bool) -> dict[str, Any]:
        if trusted or not self.private:
            return self.event
        return {"version": self.event["version"], "type": "hidden", "at_ms": self.event["at_ms"]}


def item_of(row: EventRow, session: str, registry: Registry, state: State) -> Item:
    stored = registry.read_event(session, row.version, row.body) if row.type in registry.events else None
    return Item(present(row, session, registry, state), stored)


class EventPages:
    def __init__(self, store: Store, registry: Registry, session: str) -> None:
        self._store, self._registry, self._session = store, registry, session
        self._replay: Replay | None = None

    @property
    def state(self) -> State:
        """With the roster and the match history, as far as any page has gone."""
        assert self._replay is not None, "no page has been read"
        return self._replay.state

    def page(self, after: int, limit: int) -> Iterator[Item]:
        """An account can be told after the join, so events are shown with the roster of the head."""
        store, session = self._store, self._session
        head = store.head(session).version
        until = min(head, after + limit)
        replay, self._replay = self._replay, None
        if replay is None or replay.state.version > head or store.erasures(session, replay.state.version):
            replay = Replay(store, self._registry, session, [*PRESENTED_WITH, MatchHistory])
        replay.advance(head)
        self._replay = replay
        return (
            item_of(row, session, self._registry, replay.state) for row in store.rows(session, after, until)
        )
