"""Letting time pass."""

from collections.abc import Iterator

from matchlog.engine.context import Context
from matchlog.engine.events.base import Event
from matchlog.engine.events.session import EVENTS, TimePassed
from matchlog.engine.system import Command, System
from matchlog.projections.watching import Watching


class Tick(Command, frozen=True, tag="tick"):
    """Moves the session's time on, so that timers fire while nothing else happens."""

    def decide(self, context: Context) -> Iterator[Event]:
        if context.state.now_ms > context.last_event_ms:
            yield TimePassed()


SYSTEM = System("session", EVENTS, [Tick], [Watching])
