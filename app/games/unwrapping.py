"""Taking a server's own lines out of their wrapper.

A file has one wrapper, which its first telling line shows, and each line loses it once. So a name or chat
that looks like a wrapper stays text.
"""

import re
from collections.abc import Callable, Iterable
from typing import Annotated
from zlib import crc32

from msgspec import Meta, Struct

from matchlog.games.wrappers import WRAPPERS, Piece, SplitLines, possible_texts, shown, unwrappings

BARE = "none"
# How many lines before a batch `recall` needs.
RECALLED_LINES = 256
_LOST = Piece(None)
# The journal indents the later lines of a message this far, or further.
_INDENT = " " * 12


class Wrapping(Struct, omit_defaults=True):
    """The part of a reader's saved memory that is about the wrapper."""

    wrapper: Annotated[str, Meta(pattern=rf"^(?:{'|'.join([BARE, *WRAPPERS])})\Z")] | None = None
    """None until a line has told."""
    service: int = 0
    """A checksum of the server's name among those of Docker Compose."""
    split_streams: list[str] = []
    """The streams whose last record ended inside a line."""


class Unwrapper:
    def __init__(
        self, saved: Wrapping, log_line: re.Pattern[str], is_telling: Callable[[str], bool], max_chars: int
    ) -> None:
        self._saved, self._max_chars = saved, max_chars
        self._log_line, self._is_telling = log_line, is_telling
        self._beginnings: dict[str, str] = {}

    def recall(self, earlier: Iterable[str]) -> None:
        """Finds the beginnings of split lines in lines that were read before: raw text is never saved."""
        if self._saved.split_streams:
            split = SplitLines(self._max_chars)
            for line in earlier:
                split.add(line)
            self._beginnings = split.beginnings

    def unwrap(self, line: str) -> Piece:
        """The server's line, which is blank while the rest of it is still to come."""
        saved = self._saved
        piece = WRAPPERS[saved.wrapper](line) if saved.wrapper else self._find_wrapper(line)
        # Two servers in one log must not be mixed into one match.
        if piece is None or (saved.wrapper and crc32(piece.service.encode()) != saved.service):
            return self._without_wrapper(line)
        if not piece.is_last or piece.stream in saved.split_streams:
            return self._join(piece)
        return piece

    def holds_log_line(self, line: str) -> bool:
        """Whether a line that could not be read looks like a log line, in any wrapper or none."""
        return any(map(self._log_line.search, possible_texts(line[: self._max_chars])))

    def _find_wrapper(self, line: str) -> Piece | None:
        found = list(unwrappings(line.removeprefix("\ufeff")))
        for name, piece in found:
            if self._tells(piece.text or ""):
                self._saved.wrapper, self._saved.service = name, crc32(piece.service.encode())
                return piece
        pieces = [piece for _, piece in found]
        fitting = (piece for piece in pieces if piece.stream or self._is_log_line(piece.text or ""))
        return next(fitting, pieces[0] if pieces and not self._is_log_line(line) else None)

    def _without_wrapper(self, line: str) -> Piece:
        saved = self._saved
        if self._tells(line) and not (saved.wrapper and line.startswith(_INDENT)):
            saved.wrapper, saved.service = BARE, 0
        return _LOST if saved.wrapper in WRAPPERS and self.holds_log_line(line) else Piece(line)

    def _join(self, piece: Piece) -> Piece:
        streams, stream = self._saved.split_streams, piece.stream
        beginning = self._beginnings.pop(stream, None) if stream in streams else ""
        text = None if beginning is None or piece.text is None else beginning + piece.text
        self._saved.split_streams = [each for each in streams if each != stream]
        if piece.is_last:
            return piece._replace(text=text)
        self._saved.split_streams.append(stream)
        if text is not None:
            self._beginnings[stream] = text[: self._max_chars + 1]
        return Piece("")

    def _is_log_line(self, text: str) -> bool:
        return self._log_line.match(shown(text[: self._max_chars])) is not None

    def _tells(self, text: str) -> bool:
        return self._is_log_line(text) and self._is_telling(shown(text[: self._max_chars]))
