"""What all readers share: saved memory, a rebased clock, and the count of unread lines."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Annotated, ClassVar, Generic, TypeVar

import msgspec
from msgspec import Struct

from matchlog.engine.events.session import GameRecognised, LineUnread
from matchlog.games.adapter import Seat
from matchlog.games.recorder import Recorder

# No game writes lines this long, and patterns need a bound on their work.
MAX_READ_CHARS = 8192
TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")

# Memory can come from an export, where no hash covers it, and a time must fit a database's integers.
_Time = Annotated[int, msgspec.Meta(ge=-(2**61), le=2**61)]


class Memory(Struct, omit_defaults=True):
    """All that a reader needs to go on in a later run. It holds player numbers, never personal text."""

    game: str | None = None
    clock_ms: _Time | None = None
    """The furthest that the game's clock has got."""
    offset_ms: _Time = 0
    """Session time less the game's clock."""


_Memory = TypeVar("_Memory", bound=Memory)


class Reader(ABC, Generic[_Memory]):
    name: ClassVar[str]
    version: ClassVar[int]
    """Raise it when saved memory no longer fits, or when the same lines give other events."""
    memory_type: type[_Memory]
    max_chars: ClassVar[int] = MAX_READ_CHARS

    def __init__(self, out: Recorder, saved: str | None) -> None:
        self.out = out
        self.memory = msgspec.json.decode(saved or "{}", type=self.memory_type)
        # The last lines read may have moved the clock without giving an event.
        out.at_ms = max(out.at_ms, (self.memory.clock_ms or 0) + self.memory.offset_ms)

    @staticmethod
    @abstractmethod
    def recognises(line: str) -> bool:
        """Whether only this family of games would write the line."""

    @abstractmethod
    def read(self, line: str) -> bool:
        """False if the line is neither understood nor of a kind that is ignored on purpose."""

    def read_lines(self, lines: Iterable[str], first_number: int) -> int:
        """Returns how many were unread."""
        out, read, max_chars, unread = self.out, self.read, self.max_chars, 0
        for out.line, line in enumerate(lines, first_number):
            if len(line) > max_chars or not (read(line) or self._read_as_shown(line)):
                out.emit(LineUnread())
                unread += 1
        return unread

    def _read_as_shown(self, line: str) -> bool:
        """A console capture can keep the terminal's colours around a line."""
        shown = TERMINAL_CODES.sub("", line)
        return not shown.strip(" \t\0") or (shown != line and self.read(shown))

    def seated(self) -> dict[str, int]:
        """Players' numbers by the id that the server's console knows them under."""
        return {member.key: number for number, member in self.out.roster.present.items()}

    def admit(self, seat: Seat) -> None:
        """Takes in someone who is on the server's list, though no line has told of them."""
        account = seat.account or seat.id
        known = self.out.roster.find(account)
        self.out.join(known, seat.name, account=account, team=seat.team, bot=seat.bot, inferred=True)

    def saved(self) -> str:
        return msgspec.json.encode(self.memory).decode()

    def set_game(self, game: str) -> None:
        if game != self.memory.game:
            self.memory.game = game
            self.out.emit(GameRecognised(game))

    def set_clock(self, clock_ms: int, tolerance_ms: int = 0) -> bool:
        """True if the clock is new or was set back, so that session time goes on from where it was.

        A step back within `tolerance_ms` is a late line, and time waits for the clock instead.
        """
        memory, out = self.memory, self.out
        is_new = memory.clock_ms is None or clock_ms < memory.clock_ms - tolerance_ms
        if is_new:
            memory.offset_ms = out.at_ms - clock_ms
        memory.clock_ms = clock_ms if is_new else max(clock_ms, memory.clock_ms or 0)
        out.at_ms = max(out.at_ms, clock_ms + memory.offset_ms)
        return is_new
