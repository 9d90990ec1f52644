"""Unreal Tournament 99's ngLog, as the game and UTStats write it."""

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
from matchlog.games.reader import Reader
from matchlog.games.recorder import Recorder
from matchlog.games.unreal import grammar
from matchlog.games.unreal.grammar import number
from matchlog.games.unreal.memory import UnrealMemory
from matchlog.projections.roster import Member


class UnrealReader(Reader[UnrealMemory]):
    name = "unreal"
    version = 2
    log_line = grammar.LOG_LINE
    memory_type = UnrealMemory

    def __init__(self, out: Recorder, saved: str | None) -> None:
        super().__init__(out, saved)
        self._handlers: dict[str, Callable[[str, list[str]], None]] = {
            **dict.fromkeys(("info", "map", "game"), self._header),
            **dict.fromkeys(("kill", "teamkill"), self._kill),
            **dict.fromkeys(("say", "teamsay"), self._chat),
            **dict.fromkeys(grammar.OBJECTIVES, self._objective),
            "player": self._player,
            "game_start": self._go_live,
            "game_end": self._end,
            "headshot": self._headshot,
            "suicide": self._suicide,
            "controlpoint_capture": self._control_point,
            "stat_player": self._claim_figure,
            "teamscore": self._claim_score,
        }

    @staticmethod
    def recognises(line: str) -> bool:
        return grammar.TELLING.match(line) is not None

    @staticmethod
    def refused_game(line: str) -> str | None:
        return "Unreal Tournament 2003 or 2004" if grammar.OF_LATER_GAMES.match(line) else None

    def read(self, line: str) -> bool:
        if (found := grammar.LINE.fullmatch(line.strip(" "))) is None:
            return False
        self.set_clock(int(found[1]) * 1000 + int((found[2] or "").ljust(3, "0")[:3]))
        self.set_game(self.memory.game or "ut99")
        kind, *fields = (found[3] or "").split("\t")
        if not self._has_header and not self.memory.team_game and grammar.OF_TEAM_GAMES.fullmatch(kind):
            self._find_teams()
        handler = self._handlers.get(kind)
        if handler is None:
            return grammar.IGNORED.fullmatch(kind) is not None
        try:
            handler(kind, fields)
        except (IndexError, ValueError):
            # Fields are missing, or are not numbers.
            return False
        return True

    @property
    def _has_header(self) -> bool:
        return self.memory.started or self.memory.mode is not None

    def _find_teams(self) -> None:
        self.memory.team_game = True
        for player_id in self.memory.teams:
            self._place(player_id)

    def _place(self, player_id: int) -> None:
        member = self._known(player_id)
        if member and member.present and self.memory.team_game and player_id in self.memory.teams:
            self.out.move(member, self.memory.teams[player_id])

    def _known(self, player_id: int) -> Member | None:
        player = self.memory.players.get(player_id)
        return None if player is None else self.out.roster.members[player]

    def _member(self, field: str) -> Member:
        """The player with the id in `field`, who may have connected before the log starts."""
        player_id = number(field)
        return self._known(player_id) or self._join(player_id, None)

    def _join(self, player_id: int, name: str | None) -> Member:
        self._announce()
        team = self.memory.teams.get(player_id) if self.memory.team_game else None
        member = self.out.join(None, name or f"Player {player_id}", team=team, inferred=name is None)
        self.memory.players[player_id] = member.number
        return member

    def _announce(self) -> None:
        """The header names the map and the mode over many lines; the first player ends it."""
        memory = self.memory
        if memory.mode is None or memory.started:
            return
        mode = memory.mode
        if mode == grammar.DEATHMATCH:
            mode = "tdm" if memory.team_game else "ffa"
        memory.started = True
        self.out.emit(MatchStarted(memory.map, mode))
        self.set_game(memory.next_game)

    def _header(self, kind: str, fields: list[str]) -> None:
        memory = self.memory
        key, value = fields[0], "".join(fields[1:2])
        if key == "Log_Standard":
            self.out.everyone_leaves()
            memory.clear()
        elif key == "Absolute_Time":
            date = datetime.strptime(".".join(value.split(".")[:6]), "%Y.%m.%d.%H.%M.%S")
            self.out.emit(DateNoted(date.isoformat()))
        elif (kind, key) == ("map", "Name"):
            memory.map = value.removesuffix(".unr")[:200]
        elif key == "GameClass":
            memory.mode = grammar.mode_of(value)
            memory.next_game = grammar.game_of(value)
        elif key == "TeamGame":
            memory.team_game = value.lower() == "true"
        elif key == "realstart":
            self._go_live(kind, fields)

    def _go_live(self, kind: str, fields: list[str]) -> None:
        """Without the header, the mode and the teams are unknown, so the log has only a part of the match."""
        self._announce()
        if self._has_header and not self.memory.live:
            self.memory.live = True
            self.out.emit(MatchRestarted())

    def _player(self, kind: str, fields: list[str]) -> None:
        match fields:
            case ["Connect", *rest]:
                self._connect(*grammar.name_and_id(grammar.without_admin_flag(rest)))
            case ["Rename", *rest]:
                name, player_id = grammar.name_and_id(rest)
                # This line also comes before `Connect`, and for spectators, who have no other.
                if member := self._known(player_id):
                    self.out.rename(member, name)
            case ["Disconnect", field, *_]:
                if self._known(number(field)) or not self._has_header:
                    self.out.leave(self._member(field))
            case ["Teamchange" | "Team", field, team, *_]:
                self.memory.teams[number(field)] = grammar.TEAMS.get(team)
                self._place(number(field))
            case ["IsABot", field, "True", *_]:
                if not (member := self._member(field)).bot:
                    self.out.emit(PlayerIdentified(member.number, bot=True))
            case ["Disconnect" | "Teamchange", *_]:
                raise ValueError(fields)

    def _connect(self, name: str, player_id: int) -> None:
        if (member := self._known(player_id)) and member.present:
            self.out.rename(member, name)
        else:
            self._join(player_id, name)

    def _headshot(self, kind: str, fields: list[str]) -> None:
        self.memory.headshot = (number(fields[0]), number(fields[1]))

    def _kill(self, kind: str, fields: list[str]) -> None:
        headshot = self.memory.headshot == (number(fields[0]), number(fields[2]))
        killer, victim = self._member(fields[0]), self._member(fields[2])
        self.memory.headshot = None
        self.out.emit(PlayerKilled(killer.number, victim.number, fields[1][:200], headshot))

    def _suicide(self, kind: str, fields: list[str]) -> None:
        by_self = fields[3:4] == ["Self"]
        means = fields[1] if by_self else fields[2]
        victim = self._member(fields[0]).number
        self.out.emit(PlayerKilled(victim if by_self else None, victim, means[:200]))

    def _objective(self, kind: str, fields: list[str]) -> None:
        member = self._member(fields[0])
        objective = grammar.OBJECTIVES[kind]
        self.out.emit(ObjectiveReached(objective, member.team, (member.number,), kind == "flag_captured"))

    def _control_point(self, kind: str, fields: list[str]) -> None:
        member = self._member(fields[1])
        self.out.emit(ObjectiveReached("point_captured", member.team, (member.number,)))

    def _chat(self, kind: str, fields: list[str]) -> None:
        self.out.chat(
            self._known(number(fields[0])), "\t".join(fields[1:]), "all" if kind == "say" else "team"
        )

    def _end(self, kind: str, fields: list[str]) -> None:
        reason = fields[0].lower()[:200]
        if reason not in grammar.ABORTED:
            self._announce()
            self.out.emit(MatchEnded(reason=reason))

    def _claim_figure(self, kind: str, fields: list[str]) -> None:
        if figure := grammar.FIGURES.get(fields[0]):
            value = number(fields[2])
            self.out.emit(FiguresClaimed(self._member(fields[1]).number, {figure: value}))

    def _claim_score(self, kind: str, fields: list[str]) -> None:
        """One team's score alone would make it the winner, and the log also lists teams that nobody used."""
        memory = self.memory
        team, points = grammar.TEAMS.get(fields[0]), number(fields[1])
        is_used = team in ("Red", "Blue") or points != 0 or team in memory.teams.values()
        if memory.team_game and team and is_used:
            memory.team_scores[team] = points
            if len(memory.team_scores) > 1:
                self.out.emit(ScoreClaimed(dict(memory.team_scores), final=True))
