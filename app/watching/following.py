"""Following a file through rotation and truncation, or a folder from file to file."""

import os
import re
import time
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from itertools import chain, islice
from pathlib import Path
from stat import S_ISREG
from zlib import crc32

from msgspec.structs import replace

from matchlog.engine.errors import MatchlogError
from matchlog.games.recognising import SAMPLE_LINES
from matchlog.importing.input_file import unreadable
from matchlog.watching.line_source import BLOCK_BYTES, POLL_S, Batch, LineSource, Note, Splitter
from matchlog.watching.position import Position, Repeats, Tally

_CHECKED_BYTES = 256
_FILES_REMEMBERED = 50
# A large file with no line ends must not hold up the search for a new log.
_READS_TO_TELL = 16
_RESCAN_S = 1.0


class _Cut(Exception):
    """The file no longer has the bytes that were last read, where they were."""


class _Open:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.splitter = Splitter()
        self.is_short = False
        self._handle = path.open("rb", buffering=0)
        self._offset, self._last_bytes = 0, b""
        self._put_back: list[str] = []
        self.close = self._handle.close

    def stat(self) -> os.stat_result:
        return os.fstat(self._handle.fileno())

    def identity(self) -> int:
        """It survives a new name, which UT99 gives each log when it is finished."""
        self._handle.seek(0)
        return crc32(b"%d %s" % (self.stat().st_ino, self._handle.readline(64)))

    def read(self) -> list[str] | None:
        """The new lines, or None at the end. A size alone would miss a file that was emptied and refilled."""
        if lines := self._put_back:
            self._put_back = []
            return lines
        self._handle.seek(self._offset - len(self._last_bytes))
        data = self._handle.read(BLOCK_BYTES)
        if not data.startswith(self._last_bytes):
            raise _Cut
        if not (new := data[len(self._last_bytes) :]):
            return None
        self._offset, self._last_bytes = self._offset + len(new), data[-_CHECKED_BYTES:]
        return self.splitter.lines(new)

    def read_up_to(self, known: Position) -> Tally | None:
        """The tally of the lines that were read before, or None if this file does not begin with them."""
        tally = Tally()
        while tally.lines < known.lines and tally.can_reach(known) and (lines := self.read()) is not None:
            wanted = known.lines - tally.lines
            tally.add(lines[:wanted])
            self._put_back = lines[wanted:]
        return tally if tally.lines == known.lines and tally.can_reach(known) else None


def _files_in(folder: Path) -> list[tuple[Path, os.stat_result]]:
    """The folder's files, oldest first."""
    found = []
    for path in folder.iterdir():
        with suppress(OSError):
            if not path.name.startswith(".") and S_ISREG((stat := path.stat()).st_mode):
                found.append((path, stat))
    return sorted(found, key=lambda each: (each[1].st_mtime_ns, each[0]))


class Files(LineSource):
    """Files are told by what they hold, since names and inodes are used again."""

    def __init__(self, path: Path, note: Note) -> None:
        self.name = str(path)
        self._path, self._note = path, note
        self._file: _Open | None = None
        self._known: Position | None = None

    @property
    def path(self) -> Path | None:
        return self._file.path if self._file else None

    def start(self, known: Position | None) -> None:
        self._known = known
        try:
            self._find_place()
        except OSError as error:
            raise unreadable(error.filename or self.name, error) from error

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file = None

    def read(self) -> Batch:
        try:
            return self._read()
        except _Cut:
            self.start(self._known)
        except FileNotFoundError:
            time.sleep(POLL_S)
        except OSError as error:
            raise unreadable(error.filename or self.name, error) from error
        return Batch([])

    def _read(self) -> Batch:
        # The next file is looked for first, so that the last lines of this one are not passed over.
        following, file = self._following(), self._file
        read = file and file.read()
        if file and (read is not None or following is None):
            if lines := self._repeats.new(read or [], is_drained=read is None):
                self._known = self._placed(self._repeats.tally.position(), file)
            elif read is None:
                self._note_if_short(file)
                time.sleep(POLL_S)
            return Batch(lines, self._known, read is None and not lines, file.splitter.pending)
        if following is None:
            time.sleep(POLL_S)
        else:
            if file and file.splitter.pending:
                self._note(f"The last line of {file.path} has no newline, so it was not read.")
            # A file that took another's place, as rsync does it, can be a longer copy.
            self._turn_to(_Open(following), may_repeat=file is None or not file.stat().st_nlink)
        return Batch([])

    def _note_if_short(self, file: _Open) -> None:
        if self._repeats.awaited and not file.is_short:
            file.is_short = True
            self._note(f"{file.path} is a shorter copy of what was read, so only lines past that will count.")

    def _find_place(self) -> None:
        self.close()
        if (known := self._known) and not any(self._go_on_in(path, known) for path in self._candidates()):
            self._note(f"What was last read is no longer in {self.name}, so reading starts from its top.")

    def _go_on_in(self, path: Path, known: Position) -> bool:
        with suppress(OSError, _Cut), ExitStack() as unless_found:
            file = unless_found.enter_context(closing(_Open(path)))
            if tally := file.read_up_to(known):
                self._turn_to(file, may_repeat=False)
                self._repeats.tally = tally
                unless_found.pop_all()
                return True
        return False

    def _turn_to(self, file: _Open, may_repeat: bool) -> None:
        self.close()
        self._file, self._repeats = file, Repeats(self._known if may_repeat else None, str(file.path))

    def _placed(self, position: Position, file: _Open) -> Position:
        return position

    @abstractmethod
    def _candidates(self) -> Iterator[Path]:
        """Where the lines that were last read may be now, likeliest first."""

    @abstractmethod
    def _following(self) -> Path | None:
        """The file to go on with at the end of this one."""


class OneFile(Files):
    def __init__(self, path: Path, note: Note) -> None:
        super().__init__(path, note)
        self._rotated = re.compile(rf"{re.escape(path.name)}[-_.][-_.\d]+")
        self._between: list[Path] = []
        if not path.parent.is_dir():
            raise MatchlogError("missing_file", f"The folder of {path} does not exist.")
        if not path.exists():
            note(f"Waiting for {path}, which does not exist yet.")

    def _candidates(self) -> Iterator[Path]:
        yield self._path
        for path, _ in reversed(_files_in(self._path.parent)):
            if path.name.startswith(self._path.stem) and path != self._path:
                yield path

    def _turn_to(self, file: _Open, may_repeat: bool) -> None:
        super()._turn_to(file, may_repeat)
        path = file.path
        self._between = []
        if path != self._path:
            # The log may have been rotated more than once while nobody was watching.
            files = [
                each
                for each, _ in _files_in(path.parent)
                if each == path or self._rotated.fullmatch(each.name)
            ]
            self._between = files[files.index(path) + 1 :] if path in files else []

    def _following(self) -> Path | None:
        self._between = [path for path in self._between if path.exists()]
        if self._between:
            return self._between[0]
        try:
            stat = self._path.stat()
        except FileNotFoundError:
            return None
        # A server writes on in a renamed file until it opens the new one.
        is_other = self._file is None or (stat.st_size and not os.path.samestat(stat, self._file.stat()))
        return self._path if is_other else None


class Folder(Files):
    def __init__(self, path: Path, note: Note, is_telling: Callable[[str], bool]) -> None:
        super().__init__(path, note)
        self._is_telling = is_telling
        self._waiting: list[Path] = []
        self._passed_over: dict[Path, tuple[int, int]] = {}
        self._scanned: tuple[int, float] = (0, 0.0)
        self._since_ns = 0
        self._seen: tuple[int, ...] = ()

    def start(self, known: Position | None) -> None:
        self._waiting, self._scanned = [], (0, 0.0)
        self._since_ns, self._seen = (known.since_ns, known.files) if known else (0, ())
        super().start(known)

    def _candidates(self) -> Iterator[Path]:
        return (path for path, _ in reversed(_files_in(self._path)))

    def _turn_to(self, file: _Open, may_repeat: bool) -> None:
        super()._turn_to(file, may_repeat)
        self._waiting = [each for each in self._waiting if each != file.path]
        identity, changed_ns = file.identity(), file.stat().st_mtime_ns
        self._seen = (*(each for each in self._seen if each != identity), identity)[-_FILES_REMEMBERED:]
        self._since_ns = self._since_ns or changed_ns
        self._opened_ns = changed_ns

    def _placed(self, position: Position, file: _Open) -> Position:
        return replace(position, since_ns=self._since_ns, files=self._seen)

    def _following(self) -> Path | None:
        changed_ns, now = self._path.stat().st_mtime_ns, time.monotonic()
        if not self._waiting and (changed_ns != self._scanned[0] or now >= self._scanned[1]):
            self._scan(changed_ns, now)
        if self._waiting and self._file:
            self._since_ns = max(self._since_ns, min(self._opened_ns, self._next_ns()))
        return self._waiting[0] if self._waiting else None

    def _next_ns(self) -> int:
        try:
            return self._waiting[0].stat().st_mtime_ns
        except FileNotFoundError:
            del self._waiting[0]
            raise

    def _scan(self, changed_ns: int, now: float) -> None:
        current = self._file and self._file.stat()
        files = [
            (path, stat)
            for path, stat in _files_in(self._path)
            if stat.st_mtime_ns >= self._since_ns and not (current and os.path.samestat(stat, current))
        ]
        self._waiting = [path for path, stat in files if self._is_new_log(path, stat)]
        # A new file shows in the folder's time, but its first line does not.
        is_starting = any(stat.st_size < 4096 and time.time() - stat.st_mtime < 2 for _, stat in files)
        took_s = time.monotonic() - now
        self._scanned = (changed_ns, now + (took_s * 5 if is_starting else max(_RESCAN_S, took_s * 200)))

    def _is_new_log(self, path: Path, stat: os.stat_result) -> bool:
        if self._passed_over.get(path) != (stat.st_size, stat.st_mtime_ns):
            with suppress(OSError), closing(_Open(path)) as file:
                if file.identity() not in self._seen and any(map(self._is_telling, _first_lines(file))):
                    return True
            self._passed_over[path] = (stat.st_size, stat.st_mtime_ns)
        return False


def _first_lines(file: _Open) -> Iterator[str]:
    """The lines in which an import would look for the game."""
    return islice(chain.from_iterable(islice(iter(file.read, None), _READS_TO_TELL)), SAMPLE_LINES)
