"""Unreal Tournament 99's ngLog, as the game and UTStats write it."""

import re
from collections.abc import Callable
from datetime import datetime

from matchlog.engine.events.matches import (
    FiguresClaimed,
    MatchEnded,
    MatchRestarted,
    MatchStarted,
    ScoreClaimed,
)
from matchlog.engine.events.play import ObjectiveReached, PlayerKilled
from matchlog.engine.events.roster import PlayerIdentified
from matchlog.engine.events.session import DateNoted
from matchlog.games.reader import Memory, Reader
from matchlog.projections.roster import Member

_LINE = re.compile(r"(\d{1,7})(?:\.(\d{1,6}))?(?:\t(.*))?", re.ASCII)
_TELLING = re.compile(
    r"\d+\.\d+\t(?:info\t(?:Log_Standard|Absolute_Time)|player\t(?:Connect|Rename)|kill\t\d+|game\tGameClass)\t"
)
_TEAMS = {"0": "Red", "1": "Blue", "2": "Green", "3": "Gold"}
_FIGURES = {
    "score": "score",
    "kills": "kills",
    "deaths": "deaths",
    "suicides": "suicides",
    "teamkills": "team_kills",
}
_MODES = {
    "ctf": "ctf",
    "domination": "domination",
    "assault": "assault",
    "lastmanstanding": "last_man_standing",
    "lms": "last_man_standing",
}
_ABORTED = ("mapchange", "serverquit")
_OBJECTIVES = {
    "flag_taken": "flag_taken",
    "flag_pickedup": "flag_taken",
    "flag_dropped": "flag_dropped",
    "flag_returned": "flag_returned",
    "flag_captured": "flag_captured",
    "assault_obj": "assault_objective",
}
_IGNORED = re.compile(
    r"(?:weap|item|dom|assault|flag|stat|nfo)_\w*|first_blood|spree|typing|translocate\w*|throw_translocator"
    r"|Flag_\w+|cap|btcap|"
)


class UnrealMemory(Memory):
    players: dict[int, int] = {}
    map: str | None = None
    mode: str | None = None
    team_game: bool = False
    started: bool = False
    live: bool = False
    headshot: tuple[int, int] | None = None


class UnrealReader(Reader[UnrealMemory]):
    name = "unreal"
    version = 2
    log_line = re.compile(r"^ *+\d++\.\d++\t|\tkill\t")
    memory_type = UnrealMemory

    @staticmethod
    def recognises(line: str) -> bool:
        return _TELLING.match(line) is not None

    def read(self, line: str) -> bool:
        if (found := _LINE.fullmatch(line.strip(" "))) is None:
            return False
        self.set_clock(int(found[1]) * 1000 + int((found[2] or "").ljust(3, "0")[:3]))
        self.set_game("ut99")
        kind, *fields = (found[3] or "").split("\t")
        handler = _HANDLERS.get(kind)
        if handler is None:
            return _IGNORED.fullmatch(kind) is not None
        try:
            handler(self, kind, fields)
        except (IndexError, ValueError):
            # Fields are missing, or are not numbers.
            return False
        return True

    def _member(self, player_id: str, name: str | None = None) -> Member:
        number = self.memory.players.get(_number(player_id))
        if number is None or (name is not None and number not in self.out.roster.present):
            self._announce()
            member = self.out.join(None, name or f"Player {player_id}", inferred=name is None)
            number = self.memory.players[_number(player_id)] = member.number
        return self.out.roster.members[number]

    def _mode(self) -> str:
        return self.memory.mode or ("tdm" if self.memory.team_game else "ffa")

    def _announce(self) -> None:
        """The header names the map and the mode over many lines; the first player ends it."""
        if not self.memory.started:
            self.memory.started = True
            self.out.emit(MatchStarted(self.memory.map, self._mode()))

    def _header(self, kind: str, fields: list[str]) -> None:
        memory, key, value = self.memory, fields[0], "".join(fields[1:2])
        if key == "Log_Standard":
            self.out.everyone_leaves()
            memory.clear()
        elif key == "Absolute_Time":
            date = datetime.strptime(".".join(value.split(".")[:6]), "%Y.%m.%d.%H.%M.%S")
            self.out.emit(DateNoted(date.isoformat()))
        elif (kind, key) == ("map", "Name"):
            memory.map = value.removesuffix(".unr")[:200]
        elif key == "GameClass":
            memory.mode = next((mode for word, mode in _MODES.items() if word in value.lower()), None)
        elif key == "TeamGame":
            memory.team_game = value.lower() == "true"
        elif key == "realstart":
            self._go_live(kind, fields)

    def _go_live(self, kind: str, fields: list[str]) -> None:
        self._announce()
        if not self.memory.live:
            self.memory.live = True
            self.out.emit(MatchRestarted())

    def _player(self, kind: str, fields: list[str]) -> None:
        match fields:
            case ["Connect" | "Rename", name, player_id, *_]:
                self.out.rename(self._member(player_id, name), name)
            case ["Disconnect", player_id, *_]:
                self.out.leave(self._member(player_id))
            case ["Teamchange" | "Team", player_id, team, *_]:
                # Plain deathmatch has team numbers too, which mean nothing.
                if self.memory.team_game and (member := self._member(player_id)).present:
                    self.out.move(member, _TEAMS.get(team))
            case ["IsABot", player_id, "True", *_]:
                if not (member := self._member(player_id)).bot:
                    self.out.emit(PlayerIdentified(member.number, bot=True))
            case ["Connect" | "Rename" | "Disconnect" | "Teamchange", *_]:
                raise ValueError

    def _headshot(self, kind: str, fields: list[str]) -> None:
        self.memory.headshot = (_number(fields[0]), _number(fields[1]))

    def _kill(self, kind: str, fields: list[str]) -> None:
        headshot = self.memory.headshot == (_number(fields[0]), _number(fields[2]))
        killer, victim = self._member(fields[0]), self._member(fields[2])
        self.memory.headshot = None
        self.out.emit(PlayerKilled(killer.number, victim.number, fields[1][:200], headshot))

    def _suicide(self, kind: str, fields: list[str]) -> None:
        weapon, victim = fields[1][:200], self._member(fields[0]).number
        by_self = fields[3:4] == ["Self"]
        self.out.emit(
            PlayerKilled(victim if by_self else None, victim, weapon if by_self else fields[2][:200])
        )

    def _objective(self, kind: str, fields: list[str]) -> None:
        member = self._member(fields[0])
        self.out.emit(
            ObjectiveReached(_OBJECTIVES[kind], member.team, (member.number,), kind == "flag_captured")
        )

    def _control_point(self, kind: str, fields: list[str]) -> None:
        member = self._member(fields[1])
        self.out.emit(ObjectiveReached("point_captured", member.team, (member.number,)))

    def _chat(self, kind: str, fields: list[str]) -> None:
        self.out.chat(self._member(fields[0]), "\t".join(fields[1:]), "all" if kind == "say" else "team")

    def _end(self, kind: str, fields: list[str]) -> None:
        reason = fields[0].lower()[:200]
        if reason not in _ABORTED:
            self._announce()
            self.out.emit(MatchEnded(reason=reason))

    def _claim_figure(self, kind: str, fields: list[str]) -> None:
        if figure := _FIGURES.get(fields[0]):
            value = _number(fields[2])
            self.out.emit(FiguresClaimed(self._member(fields[1]).number, {figure: value}))

    def _claim_score(self, kind: str, fields: list[str]) -> None:
        if self.memory.team_game and (team := _TEAMS.get(fields[0])):
            self.out.emit(ScoreClaimed({team: _number(fields[1])}, final=True))


def _number(text: str) -> int:
    """Scores are written as floats."""
    if not re.fullmatch(r"-?\d{1,9}(\.\d*)?", text.strip()):
        raise ValueError(text)
    return int(float(text))


_HANDLERS: dict[str, Callable[[UnrealReader, str, list[str]], None]] = {
    **dict.fromkeys(("info", "map", "game"), UnrealReader._header),
    **dict.fromkeys(("kill", "teamkill"), UnrealReader._kill),
    **dict.fromkeys(("say", "teamsay"), UnrealReader._chat),
    **dict.fromkeys(_OBJECTIVES, UnrealReader._objective),
    "player": UnrealReader._player,
    "game_start": UnrealReader._go_live,
    "game_end": UnrealReader._end,
    "headshot": UnrealReader._headshot,
    "suicide": UnrealReader._suicide,
    "controlpoint_capture": UnrealReader._control_point,
    "stat_player": UnrealReader._claim_figure,
    "teamscore": UnrealReader._claim_score,
}
