"""The Half-Life log, line by line: the stamp, the game, and the lines that start with no player."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import lru_cache

from matchlog.engine.events.matches import FiguresClaimed, MatchPaused, MatchResumed
from matchlog.engine.events.play import ObjectiveReached
from matchlog.engine.events.session import DateNoted
from matchlog.games.adapter import Seat
from matchlog.games.half_life import grammar
from matchlog.games.half_life.actions import Actions
from matchlog.games.half_life.admin import Admin
from matchlog.games.half_life.flow import Flow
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
_PAUSES = {
    "TimeOutCTs": ("timeout", "CT"),
    "TimeOutTs": ("timeout", "TERRORIST"),
    "mp_halftime_pausematch": ("halftime", None),
}
_FREE_FOR_ALL_SETTINGS = ("mp_teammates_are_enemies", "mp_freeforall")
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
        self._sides = Sides(out, self.memory)
        self._flow = Flow(out, self.memory, self._sides)
        self._players = Players(out, self.memory, self._sides, self._narrow_by_player)
        self._actions = Actions(out, self.memory, self._players, self._narrow_game)
        self._admin = Admin(out, self._players)
        self._by_first_word: dict[str, Callable[[str], bool]] = {
            "World": self._world,
            "Team": self._team,
            "MatchStatus:": self._status,
            "Match": self._pause,
            "Game": self._game_over,
            "Starting": self._freeze,
            "Log": self._log_started,
            "ACCOLADE,": self._accolade,
            **dict.fromkeys(("Loading", "Started"), self._map),
            **dict.fromkeys(("server_cvar:", "Server"), self._setting),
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
            known = self._round_stats(body) or self._setting(body)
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

    def _map(self, body: str) -> bool:
        if found := grammar.MAP.match(body):
            self._flow.load_map(found[2], loading=found[1] == "Loading")
        return found is not None

    def _world(self, body: str) -> bool:
        if (found := grammar.WORLD.match(body)) is None:
            return False
        flow, detail = self._flow, found[2]
        match name := found[1].removeprefix("SFUI_Notice_"):
            case "Round_Start":
                flow.start_round()
            case "Round_End" | "Round_Length":
                flow.close_round()
            case "Round_Draw" | "Round_Stalemate":
                flow.draw_round(grammar.cs_score(body))
            case "Round_Win" if winner := grammar.WINNER.search(body):
                self._narrow_game("tf2")
                flow.win_round(grammar.team(winner[1]), None)
            case "Match_Start":
                self._narrow_game("csgo")
                flow.begin(detail)
            case "Match_Reloaded":
                flow.reload(detail)
            case "Game_Commencing":
                flow.commence()
            case "Warmup_Start":
                flow.warm_up()
            case "Warmup_End":
                flow.end_warmup()
            case "Game_Over":
                flow.end(None, detail)
            case "Round_Setup_Begin" | "Mini_Round_Selected":
                flow.describe(self.memory.map, "attack_defend")
            case "Mini_Round_Win":
                self.memory.stage_won = True
            case "Game_Paused":
                self.out.emit(MatchPaused())
            case "Game_Unpaused":
                self.out.emit(MatchResumed())
            case _ if name.startswith(("Restart_Round", "Round_Restart")):
                flow.expect_restart()
            case _:
                return name in grammar.IGNORED_WORLD_TRIGGERS
        return True

    def _team(self, body: str) -> bool:
        if (found := grammar.TEAM_SCORE.match(body)) and (team := grammar.team(found[1])):
            self._flow.team_score(team, found[2], int(found[3]))
            return True
        if (found := grammar.TEAM_TRIGGER.match(body)) is None:
            return self._team_name(body)
        team, name = grammar.team(found[1]), found[2]
        if score := grammar.cs_score(body):
            self._narrow_game("csgo" if name.startswith("SFUI_") else "cs16")
            self._flow.win_round(team, name, score)
        elif name == "pointcaptured":
            cappers = [grammar.ANY_PLAYER.match(part) for part in re.split(r"\(player\d+ ", body)[1:]]
            players = tuple(self._players.acting(capper[1]).number for capper in cappers if capper)
            self.memory.captured_ms = self.out.at_ms
            self.out.emit(ObjectiveReached("point_captured", team, players, capture=True))
        else:
            return name.startswith("Intermission_")
        return True

    def _team_name(self, body: str) -> bool:
        if found := grammar.TEAM_NAME.fullmatch(body):
            self._sides.name(found[1] or found[3], (found[2] or "").strip())
        return found is not None

    def _status(self, body: str) -> bool:
        if (found := grammar.STATUS.match(body)) is None:
            return self._team_name(body)
        if found[4] == "-1":
            self._flow.warm_up()
        else:
            if self.memory.map is None:
                self._flow.describe(found[3], self.memory.mode)
            self._flow.reach_score({"CT": int(found[1]), "TERRORIST": int(found[2])})
        return True

    def _freeze(self, body: str) -> bool:
        if is_freeze := body.startswith("Starting Freeze period"):
            self._flow.prepare_round()
        return is_freeze

    def _game_over(self, body: str) -> bool:
        if found := grammar.GAME_OVER.match(body):
            self._narrow_game("cs2" if f"{found[1]}  " in body else "csgo")
            self._flow.describe(found[2], found[1])
            self._flow.end({"CT": int(found[3]), "TERRORIST": int(found[4])}, None)
        return found is not None

    def _pause(self, body: str) -> bool:
        if found := grammar.PAUSE.match(body):
            kind, team = _PAUSES.get(found[2], ("pause", None))
            self.out.emit(MatchPaused(kind, team) if found[1] == "enabled" else MatchResumed())
        return found is not None

    def _setting(self, body: str) -> bool:
        """A change has a prefix. Without one, the line is part of the list written at each map's start."""
        if found := grammar.CVAR.match(body):
            changed, name, value = found.groups()
            if name in _FREE_FOR_ALL_SETTINGS:
                self._flow.set_free_for_all(value.lower() not in ("0", "false"))
            if changed and self.memory.played and self._flow.live:
                self._admin.setting(name, value)
        return found is not None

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
