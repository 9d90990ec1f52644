"""The id Tech 3 log, line by line."""

import re
from collections.abc import Callable

from matchlog.engine.events.play import ObjectiveReached, ScoreReset, ScoreRestored
from matchlog.games.adapter import Seat
from matchlog.games.id_tech3 import console, grammar, titles
from matchlog.games.id_tech3.chat import AUDIENCES, Chat
from matchlog.games.id_tech3.clients import Clients
from matchlog.games.id_tech3.flags import Flags
from matchlog.games.id_tech3.flow import Flow
from matchlog.games.id_tech3.kills import Kills
from matchlog.games.id_tech3.memory import IdTech3Memory
from matchlog.games.id_tech3.objectives import Objectives
from matchlog.games.id_tech3.urban_terror import UrbanTerror
from matchlog.games.reader import Reader
from matchlog.games.recorder import Recorder

_RECONNECT_MS = 2000
_SCORE_LINES = ("PlayerScore", "TeamScore", "Challenge", "Award", "CTF")
_NUMBERED_OBJECTIVES = ("CTF", "1FCTF", "1fCTF", "Flag", "ELIMINATION", "CTF_ELIMINATION")


class IdTech3Reader(Reader[IdTech3Memory]):
    name = "id_tech3"
    version = 2
    log_line = console.LOG_LINE
    memory_type = IdTech3Memory

    def __init__(self, out: Recorder, saved: str | None) -> None:
        super().__init__(out, saved)
        memory = self.memory
        self._clients = clients = Clients(out, memory)
        self._flags = Flags(out, memory)
        self._flow = Flow(out, memory, clients)
        self._kills = Kills(out, memory, clients, self._flags)
        self._urban_terror = UrbanTerror(out, memory, clients, self._flow)
        self._handlers: dict[str, Callable[[str], bool]] = {
            "InitGame": self._init_game,
            "InitRound": self._urban_terror.init_round,
            "ShutdownGame": self._shut_down,
            "ServerTime": self._flow.server_time,
            "Warmup": self._warm_up,
            "Game_Start": self._go_live,
            "Exit": self._exit,
            "red": self._team_score,
            "score": self._flow.player_score,
            "PlayerScore": self._point,
            "Restored": self._restored,
            "Kill": self._kill,
            "Hit": self._kills.hit,
            "Assist": self._kills.assist,
            "Item": self._item,
            "Bomb": self._urban_terror.bomb,
            **dict.fromkeys(("SurvivorWinner", "AssassinWinner"), self._urban_terror.round_winner),
            **dict.fromkeys(("ClientUserinfo", "ClientUserinfoChanged"), clients.userinfo),
            **dict.fromkeys(("setteam", "ChangeTeam"), clients.change_team),
            **dict.fromkeys(("ClientConnect", "ClientBegin", "ClientDisconnect"), self._client),
            **dict.fromkeys(_NUMBERED_OBJECTIVES, Objectives(out, memory, clients).numbered),
            **dict.fromkeys(AUDIENCES, Chat(out, memory, clients).read),
        }

    @staticmethod
    def recognises(line: str) -> bool:
        stamp = grammar.STAMP.match(line)
        return grammar.TELLING.match(line, stamp.end() if stamp else 0) is not None

    @staticmethod
    def refused_game(line: str) -> str | None:
        return "Call of Duty" if grammar.CALL_OF_DUTY.match(line) else None

    def read(self, line: str) -> bool:
        if self.memory.on_console and console.is_echo(line, self.memory):
            self.memory.console_lines += 1
            return True
        if self.memory.on_console or self.memory.game is None:
            line = console.with_clock(line, self.memory, self.wrapper_time)
        stamp = grammar.STAMP.match(line)
        if stamp and self._read_body(stamp, line[stamp.end() :]):
            return True
        # A crash cuts a line short, and the next run's first line follows on from the stump.
        stump = grammar.STUMP.match(line, stamp.end()) if stamp else None
        if stump and (glued := grammar.STAMP.match(line, stump.end())):
            self._read_body(glued, line[glued.end() :])
        return False

    def seated(self) -> dict[str, int]:
        return {str(slot): number for slot, number in (self.memory.carried | self.memory.slots).items()}

    def admit(self, seat: Seat) -> None:
        self._clients.admit(int(seat.id), seat.name, seat.team, seat.bot)

    @property
    def _is_urban_terror(self) -> bool:
        return self.memory.game == "urbanterror"

    def _read_body(self, stamp: re.Match[str], body: str) -> bool:
        memory = self.memory
        clock_ms = grammar.clock_ms(stamp)
        kind = body.partition(":")[0].partition(" ")[0]
        if memory.held and (kind not in _SCORE_LINES or clock_ms != memory.clock_ms):
            self._kills.release(memory.held, body if clock_ms == memory.clock_ms else "")
        self.set_clock(clock_ms)
        if memory.carried and (
            kind in ("Kill", "Exit") or self.out.at_ms > memory.started_ms + _RECONNECT_MS
        ):
            self._clients.drop_carried()
        if not memory.game_is_named:
            if kind in titles.BY_KIND_OF_LINE:
                self._narrow_game(titles.BY_KIND_OF_LINE[kind])
            elif memory.game is None and kind != "InitGame" and grammar.TELLING.match(body):
                self.set_game("quake3")
        handler = self._handlers.get(kind)
        return (handler is not None and handler(body)) or grammar.IGNORED.match(body) is not None

    def _narrow_game(self, game: str) -> None:
        """Without a header, the game is Quake 3 until a line shows otherwise."""
        if self.memory.game in (None, "quake3", titles.UNKNOWN) and game != "quake3":
            self.set_game(game)

    def _init_game(self, body: str) -> bool:
        memory = self.memory
        settings = grammar.info(body.partition(": ")[2])
        named = titles.named_by(settings)
        game = named or memory.game or "quake3"
        self._urban_terror.shut_down()
        if memory.game == "quake3" and not memory.opened:
            # The play before the first header was of this game too.
            self.set_game(game)
        self._flow.load_map(game, settings)
        self.set_game(game)
        memory.game_is_named = named is not None
        if self._is_urban_terror:
            self._urban_terror.load_map(settings)
        return True

    def _shut_down(self, body: str) -> bool:
        self._urban_terror.shut_down()
        return True

    def _warm_up(self, body: str) -> bool:
        if self._is_urban_terror:
            self._urban_terror.warm_up()
        else:
            self._flow.warm_up()
        return True

    def _go_live(self, body: str) -> bool:
        self._flow.go_live()
        return True

    def _point(self, body: str) -> bool:
        if not self.memory.warmup:
            self.memory.note_point()
        return True

    def _exit(self, body: str) -> bool:
        if body.startswith("Exit: Capturelimit hit"):
            self._flags.reach_limit()
        if self._is_urban_terror:
            self._urban_terror.end(body)
        else:
            self._flow.end(body)
        return True

    def _team_score(self, body: str) -> bool:
        if (found := grammar.TEAM_SCORE.fullmatch(body)) is None:
            return False
        score = {"red": int(found[1]), "blue": int(found[2])}
        self.memory.stated_score = score
        self.memory.exited = True
        if self._is_urban_terror:
            self._urban_terror.claim_score(score)
        else:
            self._flow.claim_score(score)
        return True

    def _client(self, body: str) -> bool:
        if (found := grammar.SLOT.fullmatch(body)) is None:
            return False
        slot = int(found[1])
        member = self._clients.in_slot(slot)
        if body.startswith("ClientConnect"):
            self._clients.connect(slot)
        elif body.startswith("ClientDisconnect"):
            if member:
                self._flags.drop(member.number, None)
            self._clients.disconnect(slot)
        elif member and not self._is_urban_terror:
            self._begin(slot, member.number)
        return True

    def _begin(self, slot: int, player: int) -> None:
        memory = self.memory
        # The player spawns before this line is written, so a telefrag just before it is kept.
        kept = memory.telefrags[1] if memory.telefrags and memory.telefrags[0] == slot else 0
        self.out.emit(ScoreRestored(player) if memory.restored else ScoreReset(player, kept))
        self._flags.drop(player, None)
        memory.restored = False
        memory.telefrags = None

    def _restored(self, body: str) -> bool:
        self.memory.restored = body.startswith("Restored player")
        return self.memory.restored

    def _kill(self, body: str) -> bool:
        if (found := grammar.KILL.fullmatch(body.rstrip(" "))) is None:
            return False
        means = found["means"]
        if not self.memory.game_is_named:
            self._narrow_game(titles.suggested_by(means))
        if means == "MOD_CHANGE_TEAM":
            self._urban_terror.note_team_change()
        if not self._urban_terror.is_in_break:
            self._kills.kill(int(found["killer"]), int(found["victim"]), found["names"], means)
        return True

    def _item(self, body: str) -> bool:
        self.memory.telefrags = None
        if self.memory.game in ("quake3", "urbanterror") and (found := grammar.FLAG_TOUCH.fullmatch(body)):
            member = self._clients.seen(int(found[1]))
            if self.memory.game == "quake3":
                self._flags.touch(member, found[2])
            elif member.team != found[2]:
                # Urban Terror has lines of its own for all else that happens to a flag.
                self.out.emit(ObjectiveReached("flag_taken", member.team, (member.number,)))
        return not body.endswith("-----") and "InitGame: " not in body
