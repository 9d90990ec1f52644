"""What every source of lines gives, and cutting bytes into lines as they arrive."""

import codecs
import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from matchlog.importing.decoding import MAX_LINE_CHARS
from matchlog.watching.position import Position

POLL_S = 0.03
BLOCK_BYTES = 1 << 18

Note = Callable[[str], None]


class Batch(NamedTuple):
    lines: list[str]
    position: Position | None = None
    """After these lines."""
    caught_up: bool = False
    """All that was written before now has been read."""
    pending: bool = False
    ended: bool = False


class LineSource(ABC):
    name: str
    """Safe to print."""

    @abstractmethod
    def start(self, known: Position | None) -> None: ...

    @abstractmethod
    def read(self) -> Batch:
        """Waits for no longer than `POLL_S`."""

    def stored(self) -> None:  # noqa: B027
        """The lines that were last read are safe."""

    def close(self) -> None:  # noqa: B027
        pass


class Splitter:
    """Gives the same lines as an import, in whatever pieces the bytes come."""

    def __init__(self) -> None:
        self._start = b""
        self._decoder: codecs.IncrementalDecoder | None = None
        self._rest = ""

    @property
    def pending(self) -> bool:
        return bool(self._rest.strip())

    def lines(self, data: bytes) -> list[str]:
        if self._decoder is None:
            data = self._start = self._start + data
            # A server that keeps its place in a file that was emptied leaves zeros before its next line.
            if data.startswith(b"\0\0\0\0"):
                data = data.lstrip(b"\0")
                self._start = b"\0\0\0\0" + data
            if len(data) < 4:
                return []
            self._decoder = codecs.getincrementaldecoder(json.detect_encoding(data))("backslashreplace")
        *lines, rest = (self._rest + self._decoder.decode(data).replace("\r", "")).split("\n")
        # One character past the limit is enough to have the line counted as unread.
        self._rest = rest[: MAX_LINE_CHARS + 1]
        if lines:
            lines[0] = lines[0][: MAX_LINE_CHARS + 1]
        return lines


def whole_lines(data: bytes) -> list[str]:
    """The lines of a datagram or a post, which ends its last line."""
    text = data.decode(errors="backslashreplace").replace("\r", "")
    return text.removesuffix("\n").split("\n") if text else []
