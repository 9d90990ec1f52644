"""How far a source has been read, and finding that place again."""

import json
from binascii import crc_hqx
from collections import deque
from hashlib import sha256

import msgspec
from msgspec import Struct

from matchlog.engine.errors import MatchlogError
from matchlog.engine.records import Source

# Unrelated logs of one server can begin alike, but not for this long.
_HEAD_LINES = 64
_TAIL_LINES = 16
MAX_HELD_LINES = 100_000


class Position(Struct, frozen=True, omit_defaults=True):
    """Within the present file or stream. The session's own line numbers run on through all of them."""

    opening: str = ""
    digest: str = ""
    lines: int = 0
    head: tuple[int, ...] = ()
    tail: tuple[int, ...] = ()
    """Like `head`, a checksum for each line, too short to tell what the line held."""
    since_ns: int = 0
    files: tuple[int, ...] = ()
    """A folder's files are new if they were changed from `since_ns` on, and are not among these."""
    posts: tuple[tuple[int, int, int], ...] = ()
    """Of the latest HTTP posts: a checksum of where each began, its length, and its own checksum."""


class _Saved(Struct):
    watch: Position | None = None


def position_of(source: Source | None) -> Position | None:
    """An import leaves no position of its own, and has read one file."""
    if source is None:
        return None
    try:
        saved = msgspec.json.decode(source.state, type=_Saved).watch
    except msgspec.DecodeError as error:
        raise MatchlogError(
            "damaged_source",
            "The session's record of how far it was read is damaged, so watch into a new one.",
        ) from error
    return saved or Position(source.opening, source.digest, source.lines)


def with_position(memory: str, position: Position) -> str:
    return json.dumps(json.loads(memory) | {"watch": msgspec.to_builtins(position)}, separators=(",", ":"))


def _checksum(line: str) -> int:
    return crc_hqx(line.encode(), 0)


def _opening(line: str) -> str:
    return sha256(f"{line}\n".encode()).hexdigest()


class Tally:
    """The digest is an import's, so that `import` and `watch` can each go on where the other stopped."""

    def __init__(self) -> None:
        self.lines = 0
        self._opening = ""
        self._digest = sha256()
        self._head: list[int] = []
        self.tail: deque[int] = deque(maxlen=_TAIL_LINES)

    def add(self, lines: list[str]) -> None:
        if lines and not self.lines:
            self._opening = _opening(lines[0])
        self.lines += len(lines)
        self._digest.update("\n".join([*lines, ""]).encode())
        self._head += map(_checksum, lines[: _HEAD_LINES - len(self._head)])
        self.tail += map(_checksum, lines[-_TAIL_LINES:])

    def position(self) -> Position:
        digest = self._digest.hexdigest()
        return Position(self._opening, digest, self.lines, tuple(self._head), tuple(self.tail))

    def begins_like(self, known: Position) -> bool:
        return len(self._head) == _HEAD_LINES and tuple(self._head) == known.head

    def can_reach(self, known: Position) -> bool:
        """Whether the lines so far may be the start of those that `known` stands after."""
        if self.lines >= known.lines:
            return self._digest.hexdigest() == known.digest
        alike = all(ours == theirs for ours, theirs in zip(self._head, known.head, strict=False))
        return not self.lines or (alike and self._opening == known.opening)


class Repeats:
    """Leaves out the lines of a file or stream that the session has already.

    A stream may start at the top of the same log or, with `overlaps`, some lines before the place that
    was reached, as `tail` does. Lines are held back until it is clear whether they are new.
    """

    def __init__(self, known: Position | None, name: str, overlaps: bool = False) -> None:
        self.tally = Tally()
        self._known, self._name, self._overlaps = known, name, overlaps
        self._from_the_top = True
        self._held: list[str] | None = []

    @property
    def awaited(self) -> int:
        """How many lines the session has that have not come again yet."""
        return self._known.lines - self.tally.lines if self._known and self._held is None else 0

    def new(self, lines: list[str], is_drained: bool) -> list[str]:
        """`is_drained` says that nothing more is waiting to be read."""
        known, tally = self._known, self.tally
        if known is None:
            tally.add(lines)
            return lines
        cut = known.lines - tally.lines if self._from_the_top else 0
        tally.add(lines[:cut])
        self._from_the_top = self._from_the_top and tally.can_reach(known)
        tally.add(lines[cut:])
        if self._from_the_top and tally.lines >= known.lines:
            self._known = self._held = None
            return lines[cut:]
        if tally.begins_like(known):
            self._held = None
        if self._held is None:
            if not self._from_the_top:
                raise MatchlogError(
                    "source_differs",
                    f"{self._name} begins like the log that was read into this session and then differs, "
                    "so watch it into another session.",
                )
            return []
        self._held += lines
        return self._release(known, self._held, is_drained)

    def _release(self, known: Position, held: list[str], is_drained: bool) -> list[str]:
        is_full = len(held) >= MAX_HELD_LINES
        if self._from_the_top:
            if is_full:
                self._held = None
            # After an import only the first line can be compared, which proves little.
            if self._held is None or known.head or not (is_drained and held):
                return []
        elif self._overlaps and not (is_drained or is_full):
            return []
        self._known = self._held = None
        if self._overlaps:
            held = held[_overlap(held, known.tail) :]
            self.tally.tail = deque([*known.tail, *map(_checksum, held[-_TAIL_LINES:])], _TAIL_LINES)
        return held


def _overlap(lines: list[str], tail: tuple[int, ...]) -> int:
    """How many of the first lines end as `tail` does. A whole match counts before a part of one."""
    sums = tuple(map(_checksum, lines))
    ends = [*range(len(tail), len(sums) + 1), *range(min(len(tail) - 1, len(sums)), 0, -1)] if tail else []
    return next((end for end in ends if sums[max(end - len(tail), 0) : end] == tail[-end:]), 0)
