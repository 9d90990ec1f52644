"""Finding the columns of an entrants' file that hold accounts, and the days of joining and leaving."""

import re
from collections.abc import Sequence
from typing import NamedTuple

STEAM_ID = re.compile(r"STEAM_[0-5]:[01]:\d+|\[?U:1:\d+\]?|(?<!\d)7656\d{13}(?!\d)", re.IGNORECASE | re.ASCII)
ROUNDED_STEAM_ID = re.compile(r"7[.,]656\d*e\+?16", re.IGNORECASE | re.ASCII)

_WHOSE = r"((player|member|captain|sub|substitute|game) ?\d* ?(s )?)?"
_ACCOUNTS = re.compile(rf"{_WHOSE}(account( ?id)?|steam ?(id|account)? ?(2|3|32|64)?|guid|roster)s? ?\d*")
_DAYS = {
    "joined": re.compile(
        r"(date )?(joined|join|joins|joining|from|since|start|transfer(red)?|signed)( on| date)?"
    ),
    "left": re.compile(r"(date )?(left|leave|leaves|leaving)( on| date)?"),
    "last_day": re.compile(r"(date )?(until|till|to|end|last day)( date)?"),
}


class RosterColumns(NamedTuple):
    headed: list[int]
    """Those that are headed as accounts."""
    with_steam_ids: list[int]
    """Those that hold Steam IDs under any other heading, such as Captain."""
    days: dict[str, int]


def roster_columns(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> RosterColumns | None:
    """`headings` are in lower case, without punctuation. None where the file has no accounts."""

    def holds(index: int, *patterns: re.Pattern[str]) -> bool:
        return any(pattern.search(row[index]) for row in rows if index < len(row) for pattern in patterns)

    headed = [index for index, heading in enumerate(headings) if _ACCOUNTS.fullmatch(heading)]
    others = [
        index
        for index in range(len(headings))
        if index not in headed and holds(index, STEAM_ID, ROUNDED_STEAM_ID)
    ]
    if not (headed or others):
        return None
    days: dict[str, int] = {}
    for index, heading in enumerate(headings):
        for kind, pattern in _DAYS.items():
            # A column "From" can also hold countries.
            if (
                pattern.fullmatch(heading)
                and holds(index, re.compile(r"\d"))
                and days.setdefault(kind, index) != index
            ):
                raise ValueError(
                    f"columns {days[kind] + 1} and {index + 1} could hold the same days, so rename one"
                )
    return RosterColumns(headed, others, days)
