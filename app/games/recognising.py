"""Which reader a file needs."""

import re
from collections.abc import Iterable
from typing import Any

from matchlog.engine.errors import MatchlogError
from matchlog.games.half_life.reader import HalfLifeReader
from matchlog.games.id_tech3.reader import IdTech3Reader
from matchlog.games.reader import MAX_READ_CHARS, TERMINAL_CODES, Reader
from matchlog.games.unreal import UnrealReader

READERS: tuple[type[Reader[Any]], ...] = (HalfLifeReader, IdTech3Reader, UnrealReader)

# A console capture can start with thousands of lines of other output.
SAMPLE_LINES = 20_000

_CALL_OF_DUTY = re.compile(
    r" *\d+(?::\d\d)? (?:InitGame: .*\\gamename\\(?:Call of Duty|CoD|main\\|IW\d)|[JKDQ];)"
)


def recognise(lines: Iterable[str], name: str, first_line: str) -> type[Reader[Any]]:
    """The first telling line decides, so that a file keeps its reader as it grows."""
    complete_lines = False
    for line in lines:
        complete_lines = complete_lines or bool(line.strip())
        if len(line) <= MAX_READ_CHARS:
            if _CALL_OF_DUTY.match(line):
                raise _refusal(f"{name} is a Call of Duty log, which matchlog cannot read.")
            for reader in READERS:
                if reader.recognises(TERMINAL_CODES.sub("", line)):
                    return reader
    if not first_line:
        raise _refusal(f"{name} is empty, so it is no game log.")
    if first_line.lstrip().startswith('{"'):
        raise _refusal(f"{name} is JSON, not a game log or a whole export; commands go to `matchlog send`.")
    if not complete_lines:
        raise _refusal(f"{name} is not a game log: it has no complete line, ended by LF or CRLF.")
    raise _refusal(
        f"{name} is not a game log that matchlog reads (Counter-Strike, TF2, Quake 3, OpenArena, "
        "Urban Terror or UT99)."
    )


def _refusal(message: str) -> MatchlogError:
    return MatchlogError("not_a_game_log", message)
