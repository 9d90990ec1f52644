"""A console capture mixes log lines with other output, which repeats players' names and chat."""

import re

from matchlog.games.half_life import grammar
from matchlog.projections.roster import Roster

# The console puts a colon before chat, and quotes or brackets around names and reasons.
_BEFORE_PLAYERS_TEXT = re.compile(r""": |["']|\([^()]{0,200}$|^<|Dropped """)


def glued_stamp(line: str, roster: Roster | None = None) -> re.Match[str] | None:
    """The stamp of a log line that follows output with no newline, unless a player could have written it."""
    stamp = grammar.GLUED_STAMP.search(line)
    if stamp is None or _BEFORE_PLAYERS_TEXT.search(line, 0, stamp.start()):
        return None
    names = [member.name for member in roster.present.values() if member.name] if roster else []
    date = stamp[0].rstrip(": -")
    return None if any(date in name and name in line for name in names) else stamp


def could_be_stamped_chat(line: str, roster: Roster) -> bool:
    """The console shows chat as `name: text`, and a name can begin with a stamp."""
    return any(
        name and grammar.DATE.search(name) and line.startswith((f"{name}: ", f"{name} : "))
        for name in (member.name for member in roster.present.values())
    )
