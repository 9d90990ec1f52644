"""An id Tech 3 server prints its log lines to its console too, but without their clock."""

import re

from matchlog.games.id_tech3.grammar import STAMP, TELLING
from matchlog.games.id_tech3.memory import IdTech3Memory

LOG_LINE = re.compile(
    r"^(?:[ \0,]*+|[ ]*+\d++ ++)\d{1,8}(?::\d\d(?![:\d])|\.\d \w+:)"
    r"|\d:\d\d ?(?:-{20}|InitGame: )|Kill: \d{1,4} \d"
    r"|^(?:InitGame|Exit|Client(?:Connect|Begin|Disconnect|Userinfo\w*)): ",
    re.ASCII,
)
_TIME_OF_DAY = re.compile(r"(\d\d):(\d\d):([0-5]\d)", re.ASCII)
_ECHO_MARK = "\x19"


def is_echo(line: str, memory: IdTech3Memory) -> bool:
    """The console shows each chat line again, starting with the speaker's name, which can be anything."""
    echoed = memory.after_chat and _ECHO_MARK in line
    memory.after_chat = not echoed and line.startswith(("say: ", "sayteam: "))
    return echoed


def with_clock(line: str, memory: IdTech3Memory, wrapper_time: str) -> str:
    """The line as the log file has it. Its clock is the wrapper's time, or else stands still."""
    if stamp := STAMP.match(line):
        memory.on_console = memory.on_console and not TELLING.match(line, stamp.end())
        return line
    memory.on_console = memory.on_console or (memory.game is None and TELLING.match(line) is not None)
    if not memory.on_console:
        return line
    time = _TIME_OF_DAY.search(wrapper_time)
    return f"{int(time[1]) * 60 + int(time[2])}:{time[3]} {line}" if time else f"0:00 {line}"
