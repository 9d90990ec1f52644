"""The timers and reactions that a session runs."""

from collections.abc import Collection, Iterable

from matchlog.engine.events.base import Event
from matchlog.engine.system import Reaction, System, Timer


class Rules:
    """Those of the systems that are always on or have been `used`, each with its system's name, in order."""

    def __init__(self, systems: Iterable[System], used: Collection[str]) -> None:
        self.timers: list[tuple[str, Timer]] = []
        self.reactions: dict[type[Event], list[tuple[str, Reaction]]] = {}
        for system in systems:
            if system.name in used or not system.off_until_used:
                self.timers += [(system.name, timer) for timer in system.timers]
                for reaction in system.reactions:
                    self.reactions.setdefault(reaction.on, []).append((system.name, reaction))
