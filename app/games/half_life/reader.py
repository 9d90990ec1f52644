"""The Half-Life log, line by line: the stamp, the game, and the lines that start with no player."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import lru_cache

from matchlog.engine.events.matches import FiguresClaimed
from matchlog.engine.events.session import DateNoted
from matchlog.games.adapter import Seat
from matchlog.games.half_life import grammar
from matchlog.games.half_life.actions import Actions
from matchlog.games.half_life.admin import Admin
from matchlog.games.half_life.flow import Flow
from matchlog.games.half_life.match_lines import MatchLines
from matchlog.games.half_life.memory import HalfLifeMemory
from matchlog.games.half_life.players import Players, Token
from matchlog.games.half_life.sides import Sides
from matchlog.games.reader import Reader
from matchlog.games.recorder import Recorder

# Batches sent over HTTP arrive seconds late. A longer step back is a clock that was changed.
_LATE_MS = 300_000
_EPOCH = datetime(1970, 1, 1)
_MILLISECOND = timedelta(milliseconds=1)
# What is seen of a game only ever narrows it down.
_NARROWER = {"cs16": ("css", "csgo", "cs2"), "css": ("csgo", "cs2"), "csgo": ("cs2",)}
_FIRST_CS2_VERSION = 9000
_CLAIMED_FIGURES = ("kills", "deaths", "assists")


@lru_cache(maxsize=16)
def _minute_ms(text: str) -> int | None:
    month, day, year, hour, minute = map(int, re.findall(r"\d+", text))
    try:
        return (datetime(year, month, day, hour, minute) - _EPOCH) // _MILLISECOND
    except ValueError:
        return None


class HalfLifeReader(Reader[HalfLifeMemory]):
    name = "half_life"
    version = 1
    memory_type = HalfLifeMemory

    def __init__(self, out: Recorder, saved: str | None) -> None:
        super().__init__(out, saved)
        self._stamp = "\n"
        sides = Sides(out, self.memory)
        self._flow = Flow(out, self.memory, sides)
        self._players = Players(out, self.memory, sides, self._narrow_by_player)
        self._actions = Actions(out, self.memory, self._players, self._narrow_game)
        self._admin = Admin(out, self._players)
        self._match_lines = MatchLines(out, self.memory, self._flow, self._players, self._narrow_game)
        self._by_first_word: dict[str, Callable[[str], bool]] = {
            "Log": self._log_started,
            "ACCOLADE,": self._accolade,
            **self._match_lines.by_first_word,
            **dict.fromkeys(("rcon", "Rcon:"), self._admin.rcon),
            **dict.fromkeys(("Kick:", "Ban:", "Banid:"), self._admin.kick),
        }

    @staticmethod
    def recognises(line: str) -> bool:
        stamp = grammar.STAMP.match(line) or grammar.GLUED_STAMP.search(line)
        return stamp is not None and grammar.TELLING.match(line, stamp.end()) is not None

    def read(self, line: str) -> bool:
        if line.startswith(self._stamp):
            body = line[len(self._stamp) :]
        elif (stamp := grammar.STAMP.match(line) or self._glued_stamp(line)) and self._set_time(stamp):
            body = line[stamp.end() :]
        else:
            return False
        if repeat := self._actions.repeats.get(body):
            return repeat()
        if body.startswith('"'):
            if found := grammar.PLAYER_VERB.match(body):
                return self._actions.read(body, found[1], found[2], body[found.end() :])
            known = self._round_stats(body) or self._match_lines.setting(body)
        else:
            known = self._by_first_word.get(body.partition(" ")[0], self._admin.plugin)(body)
        return known or grammar.IGNORED.match(body) is not None or not body.strip()

    def seated(self) -> dict[str, int]:
        return {str(userid): number for userid, number in self.memory.userids.items()}

    def admit(self, seat: Seat) -> None:
        self._players.admit(Token(seat.name, int(seat.id), "BOT" if seat.bot else "", seat.account, None))

    def _glued_stamp(self, line: str) -> re.Match[str] | None:
        """A console capture glues log lines to other output. It also echoes chat, which stays chat."""
        stamp = grammar.GLUED_STAMP.search(line)
        before = line[: stamp.start()] if stamp else ""
        names = (member.name for member in self.out.roster.present.values() if member.name)
        return None if any(f"{name}: " in before or f"{name} : " in before for name in names) else stamp

    def _set_time(self, stamp: re.Match[str]) -> bool:
        second, millisecond = int(stamp[2]), int(stamp[3] or 0)
        if (minute_ms := _minute_ms(stamp[1])) is None or second > 59:
            return False
        if self.set_clock(minute_ms + 1000 * second + millisecond, _LATE_MS):
            self.out.emit(DateNoted((_EPOCH + _MILLISECOND * (minute_ms + 1000 * second)).isoformat()))
        self._stamp = stamp[0] if stamp[0].endswith(" ") else "\n"
        return True

    def _narrow_game(self, game: str) -> None:
        if self.memory.game is None or game in _NARROWER.get(self.memory.game, ()):
            self.set_game(game)

    def _narrow_by_player(self, token: Token) -> None:
        if token.team in ("Red", "Blue"):
            self._narrow_game("tf2")
        elif token.team in ("CT", "TERRORIST"):
            self._narrow_game("cs16")
        if token.id.startswith("[U:") and self.memory.game in _NARROWER:
            self._narrow_game("cs2" if self.memory.game == "csgo" else "css")

    def _log_started(self, body: str) -> bool:
        if found := grammar.LOG_STARTED.match(body):
            folder, version = found.groups()
            if folder == "tf":
                self.set_game("tf2")
            elif folder in ("cstrike", "czero"):
                self.set_game("css" if version.isdigit() else "cs16")
            elif folder == "csgo":
                is_cs2 = version.isascii() and version.isdigit() and int(version[:9]) >= _FIRST_CS2_VERSION
                self.set_game("cs2" if is_cs2 else "csgo")
            else:
                self._narrow_game("half-life")
        return body.startswith("Log file started")

    def _round_stats(self, body: str) -> bool:
        """CS2's block is not valid JSON, and other lines can land inside it, so each line stands alone."""
        if (found := grammar.STATS_FIELD.match(body)) is None:
            return False
        self._narrow_game("cs2")
        cells = [cell.strip() for cell in found[2].split(",")]
        if found[1] == "fields":
            self.memory.stats_columns = [
                cell if cell in ("accountid", *_CLAIMED_FIGURES) else "" for cell in cells
            ]
        elif self._flow.live and self.memory.rounds:
            row = dict(zip(self.memory.stats_columns, cells, strict=False))
            figures = {
                name: int(row[name])
                for name in _CLAIMED_FIGURES
                if grammar.COUNT.fullmatch(row.get(name, ""))
            }
            member = self.out.roster.find(f"[U:1:{row.get('accountid')}]")
            # The block that follows a restart is written before the line that announces it.
            if member and figures and not self.memory.restart_pending:
                self.out.emit(FiguresClaimed(member.number, figures))
        return True

    def _accolade(self, body: str) -> bool:
        # The number after the name is no userid, so only the name tells who it is.
        if (found := grammar.ACCOLADE_KILLS.match(body)) and (member := self.out.present_named(found[1])):
            self.out.emit(FiguresClaimed(member.number, {"kills": int(found[2])}))
        return True
