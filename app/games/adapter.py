"""What `watch` needs to know of a game: how to read its lines, and how to talk to its server."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple


class Seat(NamedTuple):
    """A player on the server's list. `id` is what the console addresses them by. None is "not told"."""

    id: str
    name: str
    account: str | None = None
    team: str | None = None
    bot: bool = False


class PasswordRefused(Exception):
    """Stops `watch`, since servers ban an address that keeps trying."""


class MoveRefused(Exception):
    """Its one argument, a short code, is stored, so it must hold no name."""


@dataclass(frozen=True)
class Link:
    """What a console is made from."""

    host: str
    port: int
    password: str = field(repr=False)
    acts: bool = False
    move_command: str | None = None
    tell_command: str | None = None
    heard: Callable[[str], None] = lambda line: None
    """Takes a line to record, from a console that carries the game's events."""
    note: Callable[[str], None] = lambda sentence: None
    """Tells the admin something."""


class Console(ABC):
    """One connection, used by one thread. After an OSError it is closed, and another is made."""

    port: ClassVar[int]
    max_chars: ClassVar[int] = 120
    repeatable: ClassVar[bool] = False
    """Whether a move may be sent again when its answer was lost. One that only toggles may not."""
    carries_events: ClassVar[bool] = False

    @abstractmethod
    def __init__(self, link: Link) -> None:
        """Connects and logs in."""

    @abstractmethod
    def players(self) -> list[Seat] | None:
        """None if the server cannot tell just now."""

    @abstractmethod
    def move(self, seat: Seat, team: str, squad: int | str) -> None:
        """May raise MoveRefused. The move counts as done only when the game reports it."""

    @abstractmethod
    def say(self, text: str, seat: Seat | None) -> None:
        """One line, to a player or to everyone. It can hold players' text, so it must be escaped."""

    def listen(self) -> None:  # noqa: B027
        """Called while there is nothing to send. With `carries_events`, it waits up to 50 ms for some."""

    def close(self) -> None:  # noqa: B027
        pass


@dataclass(frozen=True)
class Game:
    """`read` turns one line into commands as `send` takes them, or gives None if it is not understood."""

    name: str
    read: Callable[[str], Iterable[Mapping[str, Any]] | None]
    console: type[Console] | None = None
