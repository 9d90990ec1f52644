"""What Docker, Kubernetes and journald put around each line that a server prints."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import msgspec
from msgspec import Struct

TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Piece(NamedTuple):
    """What one wrapped line holds: a line of the server's, or a part of one."""

    text: str | None
    """None if the wrapper lost it, or is damaged."""
    stream: str = ""
    is_last: bool = True
    service: str = ""
    """Which of several programs wrote it."""
    time: str = ""


Wrapper = Callable[[str], Piece | None]


class _DockerRecord(Struct):
    log: str
    stream: str = ""
    time: str = ""


class _JournalRecord(Struct):
    message: str | list[int] | None = msgspec.field(name="MESSAGE")


_read_docker = msgspec.json.Decoder(_DockerRecord).decode
_read_journal = msgspec.json.Decoder(_JournalRecord).decode


def _one_line(text: str) -> str:
    """A line break inside a record is the server's text, and starts no line."""
    return text.removesuffix("\n").replace("\r", "").replace("\n", " ")


def _docker_json(line: str) -> Piece | None:
    if not line.startswith("{") or '"log"' not in line:
        return None
    try:
        record = _read_docker(line)
    except (msgspec.DecodeError, RecursionError):
        return Piece(None)
    stream = "stderr" if record.stream == "stderr" else "stdout"
    return Piece(_one_line(record.log), stream, record.log.endswith("\n"), time=record.time)


def _journal_json(line: str) -> Piece | None:
    if not line.startswith("{") or '"MESSAGE"' not in line:
        return None
    try:
        text = _read_journal(line).message
        # The journal gives a message with control characters as a list of bytes.
        text = bytes(text).decode(errors="backslashreplace") if isinstance(text, list) else text
    except (msgspec.DecodeError, RecursionError, ValueError):
        return Piece(None)
    return Piece(text and _one_line(text))


_COLOUR = rf"(?:{TERMINAL_CODES.pattern}){{0,4}}"
_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d{1,9})?"
_ISO = rf"\d{{4}}-\d\d-\d\dT{_CLOCK}(?:Z|[+-]\d\d:?\d\d)?"
_ISO_TIME = rf"(?P<time>{_ISO})"
_SERVICE = rf"{_COLOUR}(?P<service>[\w.@-]{{1,200}}) {{1,200}}\|{_COLOUR}(?: |$){_COLOUR}"
# The times of journalctl's formats short, short-iso, short-full, short-unix and short-monotonic.
_JOURNAL_TIME = (
    rf"(?P<time>[^\W\d]{{3,5}}\.? [ \d]?\d {_CLOCK}|{_ISO}|\w{{2,4}} \d{{4}}-\d\d-\d\d {_CLOCK} [\w+-]{{1,6}}"
    r"|\d{9,11}\.\d{6}|\[[ \d.<>*]{3,40}\])"
)
_JOURNAL_WRITER = r"(?:[\w.-]{1,255} )?[\w.@/()+-]{1,255}(?:\[\d{1,10}\])?:"
# Without --all, journalctl prints this in place of a line that has control characters.
_BLOB = re.compile(r"\[[\d.]+[BKM] blob data\]")


def _prefix(pattern: str) -> Wrapper:
    match = re.compile(pattern).match

    def unwrap(line: str) -> Piece | None:
        if (found := match(line)) is None:
            return None
        text, fields = line[found.end() :], found.groupdict("")
        return Piece(
            None if _BLOB.fullmatch(text) else text,
            stream=fields.get("stream", ""),
            is_last=fields.get("part") != "P",
            service=fields.get("service", ""),
            time=fields.get("time", ""),
        )

    return unwrap


# A longer prefix stands before one that it begins with. The names are kept in readers' saved memory.
WRAPPERS: dict[str, Wrapper] = {
    "docker_json": _docker_json,
    "journal_json": _journal_json,
    "kubernetes": _prefix(rf"{_ISO_TIME} (?P<stream>stdout|stderr) (?P<part>[FP])(?: |$)"),
    "journal": _prefix(rf"{_JOURNAL_TIME} {_JOURNAL_WRITER}(?: |$)"),
    "compose_with_times": _prefix(rf"{_SERVICE}{_ISO_TIME}(?: |$)"),
    "times_with_compose": _prefix(rf"{_ISO_TIME} {_SERVICE}"),
    "compose": _prefix(_SERVICE),
    "times": _prefix(rf"{_ISO_TIME}(?: |$)"),
}


def shown(line: str) -> str:
    """Without a terminal's colours, or the BOM of a file that was appended to another."""
    return (TERMINAL_CODES.sub("", line) if "\x1b" in line else line).removeprefix("\ufeff")


def unwrappings(line: str) -> Iterator[tuple[str, Piece]]:
    """Each wrapper that fits the line, by name, with what it holds."""
    for name, wrapper in WRAPPERS.items():
        if piece := wrapper(line):
            yield name, piece


def possible_texts(line: str) -> list[str]:
    """All that the server may have printed, while the wrapper is not known."""
    return [shown(line), *(shown(piece.text) for _, piece in unwrappings(line) if piece.text)]


class SplitLines:
    """Puts together the lines that a wrapper has split, while the wrapper is not known."""

    def __init__(self, max_chars: int) -> None:
        self._max_chars = max_chars
        self.beginnings: dict[str, str] = {}
        """By stream, of the lines that have not ended yet."""

    def add(self, line: str) -> list[str]:
        """Gives the split line that this one ends, if any."""
        piece = next((piece for _, piece in unwrappings(line) if piece.stream), None)
        if piece is None:
            return []
        beginning = self.beginnings.pop(piece.stream, "")
        text = (beginning + (piece.text or ""))[: self._max_chars + 1]
        if not piece.is_last:
            self.beginnings[piece.stream] = text
        return [shown(text)] if beginning and piece.is_last else []
