"""The figures that Counter-Strike states itself: CS2's `round_stats` block, and the closing accolades."""

import re
from functools import lru_cache

from matchlog.engine.events.matches import AccoladeGiven, FiguresClaimed
from matchlog.games.half_life.flow import Flow
from matchlog.games.half_life.memory import HalfLifeMemory
from matchlog.games.half_life.titles import Titles
from matchlog.games.recorder import Recorder

_STATS_FIELD = re.compile(r'"(fields|player_\d+)" ?: "([^"]*)"', re.ASCII)
_ACCOLADE = re.compile(r"ACCOLADE, FINAL: \{(\w{1,40})\},\s(.*)<\d+>,\sVALUE: (\d{1,9})\.", re.ASCII)
_NUMBER = re.compile(r"-?\d{1,9}(?:\.\d{1,9})?", re.ASCII)
_OF_THE_SCOREBOARD = {"kills": "kills", "deaths": "deaths", "assists": "assists"}
# The labels of the block's last five columns do not say what they hold, so those are left out.
_DETAILS = {
    "money": "money",
    "dmg": "damage",
    "hsp": "headshot_percent",
    "kdr": "kills_per_death",
    "adr": "adr",
    "mvp": "mvps",
    "ef": "enemies_flashed",
    "ud": "utility_damage",
    "3k": "3k",
    "4k": "4k",
    "5k": "5k",
    "clutchk": "clutch_kills",
    "firstk": "opening_kills",
    "pistolk": "pistol_kills",
    "sniperk": "sniper_kills",
    "blindk": "kills_while_blind",
}
_COLUMNS = frozenset(("accountid", *_OF_THE_SCOREBOARD, *_DETAILS))
# The figures that no other line gives exactly.
_ACCOLADES = {"mvps": "mvps", "enemiesflashed": "enemies_flashed", "killswhileblind": "kills_while_blind"}


class ServerFigures:
    def __init__(self, out: Recorder, memory: HalfLifeMemory, flow: Flow, titles: Titles) -> None:
        self._out = out
        self._memory = memory
        self._flow = flow
        self._titles = titles

    def round_stats(self, body: str) -> bool:
        """CS2's block is not valid JSON, and other lines can land inside it, so each line stands alone."""
        if (found := _STATS_FIELD.match(body)) is None:
            return False
        self._titles.narrow("cs2")
        memory = self._memory
        if found[1] == "fields":
            memory.stats_columns = [cell if cell in _COLUMNS else "" for cell in _cells(found[2])]
        # The block that follows a restart is written before the line that announces it.
        elif self._flow.live and memory.rounds and not memory.restart_pending:
            self._claim(dict(zip(memory.stats_columns, _cells(found[2]), strict=False)))
        return True

    def _claim(self, row: dict[str, str]) -> None:
        if member := self._out.roster.find(f"[U:1:{row.get('accountid')}]"):
            figures = {name: int(number) for name, number in _numbers(row, _OF_THE_SCOREBOARD).items()}
            if figures:
                self._out.emit(FiguresClaimed(member.number, figures, _numbers(row, _DETAILS)))

    def accolade(self, body: str) -> bool:
        # The number after the name is no userid, so only the name tells who it is.
        if (found := _ACCOLADE.match(body)) and (member := self._out.present_named(found[2])):
            if found[1] == "kills":
                self._out.emit(FiguresClaimed(member.number, {"kills": int(found[3])}))
            elif found[1] in _ACCOLADES:
                self._out.emit(AccoladeGiven(member.number, _ACCOLADES[found[1]], int(found[3])))
        return True


def _cells(row: str) -> list[str]:
    return row.replace(" ", "").split(",")


def _numbers(row: dict[str, str], names: dict[str, str]) -> dict[str, int | float]:
    """The numbers in some columns, each under the name that `names` gives for its column."""
    return {
        name: number for column, name in names.items() if (number := _number(row.get(column))) is not None
    }


@lru_cache(maxsize=4096)
def _number(cell: str | None) -> int | float | None:
    if cell is None or not _NUMBER.fullmatch(cell):
        return None
    number = float(cell)
    return int(number) if number.is_integer() else number
