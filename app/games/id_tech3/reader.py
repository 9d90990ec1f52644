"""The id Tech 3 log, line by line."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from matchlog.engine.events.matches import (
    FiguresClaimed,
    MatchEnded,
    MatchRestarted,
    MatchStarted,
    RoundStarted,
    ScoreClaimed,
    WarmupStarted,
)
from matchlog.engine.events.play import KillAssisted, PlayerKilled, ScoreReset, ScoreRestored, ShotHit
from matchlog.engine.events.session import DateNoted
from matchlog.games.adapter import Seat
from matchlog.games.id_tech3 import grammar
from matchlog.games.id_tech3.clients import Clients
from matchlog.games.id_tech3.flags import Flags
from matchlog.games.id_tech3.memory import HeldKill, IdTech3Memory
from matchlog.games.id_tech3.objectives import Objectives
from matchlog.games.reader import Reader
from matchlog.games.recorder import Recorder

_RECONNECT_MS = 2000
_DUEL_WARMUP_MS = 60_000
_AUDIENCES = {"say": "all", "sayteam": "team", "tell": "private", "saytell": "private"}
_URBAN_TERROR_CHAT = re.compile(r"(\d{1,4}) (?:\d+ )?\S+: ?(.*)", re.ASCII)
_SCORE_LINES = ("PlayerScore", "TeamScore", "Challenge", "Award", "CTF")


class IdTech3Reader(Reader[IdTech3Memory]):
    name = "id_tech3"
    version = 1
    memory_type = IdTech3Memory

    def __init__(self, out: Recorder, saved: str | None) -> None:
        super().__init__(out, saved)
        self._clients = Clients(out, self.memory)
        self._flags = Flags(out, self.memory)
        objectives = Objectives(out, self._clients)
        self._handlers: dict[str, Callable[[str], bool]] = {
            "InitGame": self._init_game,
            "InitRound": self._init_round,
            "Warmup": self._warm_up,
            "Exit": self._exit,
            "red": self._team_score,
            "score": self._player_score,
            "ClientUserinfo": self._userinfo,
            "ClientUserinfoChanged": self._userinfo,
            "Restored": self._restored,
            "Kill": self._kill,
            "Hit": self._hit,
            "Assist": self._assist,
            "Item": self._item,
            "Bomb": objectives.bomb,
            "SurvivorWinner": objectives.survivor,
            **dict.fromkeys(("ClientConnect", "ClientBegin", "ClientDisconnect"), self._client),
            **dict.fromkeys(
                ("CTF", "1FCTF", "1fCTF", "Flag", "ELIMINATION", "CTF_ELIMINATION"), objectives.numbered
            ),
            **dict.fromkeys(_AUDIENCES, self._chat),
        }

    @staticmethod
    def recognises(line: str) -> bool:
        stamp = grammar.STAMP.match(line)
        return stamp is not None and grammar.TELLING.match(line, stamp.end()) is not None

    def read(self, line: str) -> bool:
        if (stamp := grammar.STAMP.match(line)) and self._read_body(stamp, line[stamp.end() :]):
            return True
        # A crash cuts a line short, and the next run's first line follows on from the stump.
        if (glued := grammar.GLUED_START.search(line, stamp.end() if stamp else 0)) and (
            stamp := grammar.STAMP.match(line, glued.start())
        ):
            self._read_body(stamp, line[stamp.end() :])
        return False

    def seated(self) -> dict[str, int]:
        return {str(slot): number for slot, number in (self.memory.carried | self.memory.slots).items()}

    def admit(self, seat: Seat) -> None:
        self._clients.admit(int(seat.id), seat.name, seat.team, seat.bot)

    def _read_body(self, stamp: re.Match[str], body: str) -> bool:
        memory, clock_ms = self.memory, (int(stamp[1]) * 60 + int(stamp[2])) * 1000
        kind = body.partition(":")[0].partition(" ")[0]
        if memory.held and (kind not in _SCORE_LINES or clock_ms != memory.clock_ms):
            self._release(memory.held, body if clock_ms == memory.clock_ms else "")
        self.set_clock(clock_ms)
        if memory.carried and (
            kind in ("Kill", "Exit") or self.out.at_ms > memory.started_ms + _RECONNECT_MS
        ):
            self._clients.drop_carried()
        if memory.game is None and kind != "InitGame" and grammar.TELLING.match(body):
            self.set_game("quake3")
        handler = self._handlers.get(kind)
        return (handler is not None and handler(body)) or grammar.IGNORED.match(body) is not None

    def _init_game(self, body: str) -> bool:
        memory, out = self.memory, self.out
        settings = grammar.info(body.partition(": ")[2])
        map_name = settings.get("mapname", "")[:200] or None
        same_match = memory.opened and not memory.exited and self._was_warmup(map_name)
        self._clients.start_game()
        game = grammar.game_of(settings) or memory.game or "quake3"
        mode = grammar.MODES[game].get(grammar.number(settings, "g_gametype"), "other")
        with suppress(ValueError):
            out.emit(
                DateNoted(datetime.strptime(settings.get("g_timestamp", ""), "%Y-%m-%d %H:%M:%S").isoformat())
            )
        out.emit(MatchRestarted(map_name, mode) if same_match else MatchStarted(map_name, mode))
        self.set_game(game)
        memory.map, memory.mode, memory.opened, memory.after_warmup = map_name, mode, True, same_match
        memory.started_ms = memory.began_ms = out.at_ms
        memory.warmup = memory.exited = False
        memory.head_hits, memory.telefrags = {}, None
        memory.flags, memory.doubts, memory.last_touch, memory.captures = {}, [], None, {}
        memory.capture_limit = grammar.number(settings, "capturelimit")
        return True

    def _was_warmup(self, next_map: str | None) -> bool:
        """Every duel follows a short game of its own, and only the first has a `Warmup:` line."""
        memory = self.memory
        short = self.out.at_ms - memory.began_ms <= _DUEL_WARMUP_MS
        return memory.warmup or (
            memory.mode == "duel" and not memory.after_warmup and short and next_map == memory.map
        )

    def _warm_up(self, body: str) -> bool:
        if not self.memory.exited:
            self.memory.warmup = True
            self.out.emit(WarmupStarted())
        return True

    def _init_round(self, body: str) -> bool:
        self.set_game("urbanterror")
        if self.memory.warmup:
            self.memory.warmup = False
            self.out.emit(MatchRestarted())
        self.out.emit(RoundStarted())
        return True

    def _exit(self, body: str) -> bool:
        self.memory.exited = True
        limit = re.match(r"Exit: (\w{1,40}limit) hit", body)
        if limit and limit[1] == "Capturelimit":
            self._flags.reach_limit()
        self.out.emit(MatchEnded(reason=limit[1].lower() if limit else None))
        return True

    def _team_score(self, body: str) -> bool:
        if found := grammar.TEAM_SCORE.fullmatch(body):
            self.out.emit(ScoreClaimed({"red": int(found[1]), "blue": int(found[2])}, final=True))
        return found is not None

    def _player_score(self, body: str) -> bool:
        if found := grammar.PLAYER_SCORE.fullmatch(body):
            member = self._clients.seen(int(found[2]), found[3])
            self.out.emit(FiguresClaimed(member.number, {"score": int(found[1])}))
        return found is not None

    def _userinfo(self, body: str) -> bool:
        found = grammar.USERINFO.fullmatch(body)
        userinfo = grammar.info(found[2]) if found else {}
        if found is None or not ("n" in userinfo or "name" in userinfo):
            return False
        slot = int(found[1])
        if "n" not in userinfo:
            # Urban Terror's first line has the name as typed; the server's own follows without spaces.
            known = self._clients.in_slot(slot)
            name = known.name if known and known.present else None
            userinfo = {"n": name or userinfo["name"].replace(" ", ""), "id": userinfo.get("cl_guid", "")}
        self._clients.describe(slot, userinfo)
        return True

    def _client(self, body: str) -> bool:
        if (found := grammar.SLOT.fullmatch(body)) is None:
            return False
        memory, slot = self.memory, int(found[1])
        member = self._clients.in_slot(slot)
        if body.startswith("ClientDisconnect"):
            if member:
                self._flags.drop(member.number, None)
            self._clients.disconnect(slot)
        elif body.startswith("ClientBegin") and member:
            # The player spawns before this line is written, so a telefrag just before it is kept.
            kept = memory.telefrags[1] if memory.telefrags and memory.telefrags[0] == slot else 0
            self.out.emit(
                ScoreRestored(member.number) if memory.restored else ScoreReset(member.number, kept)
            )
            self._flags.drop(member.number, None)
            memory.restored, memory.telefrags, memory.began_ms = False, None, self.out.at_ms
        return True

    def _restored(self, body: str) -> bool:
        self.memory.restored = body.startswith("Restored player")
        return self.memory.restored

    def _kill(self, body: str) -> bool:
        if (found := grammar.KILL.fullmatch(body)) is None:
            return False
        memory, killer_slot, victim_slot, weapon = self.memory, int(found[1]), int(found[2]), found[4]
        if weapon.startswith("UT_MOD_"):
            self.set_game("urbanterror")
        killer_name, _, victim_name = found[3].partition(" killed ")
        victim = self._clients.seen(victim_slot, victim_name).number
        killer = (
            None
            if killer_slot in grammar.WORLD_SLOTS
            else self._clients.seen(killer_slot, killer_name).number
        )
        self._flags.drop(victim, weapon)
        earlier = memory.telefrags[1] if memory.telefrags and memory.telefrags[0] == killer_slot else 0
        memory.telefrags = (killer_slot, earlier + 1) if weapon == "MOD_TELEFRAG" else None
        headshot = killer is not None and memory.head_hits.pop(victim, None) == killer
        if weapon == "MOD_SUICIDE":
            memory.held = HeldKill(victim_slot, killer, victim, self.out.line)
        else:
            cause = "team_change" if weapon == "MOD_CHANGE_TEAM" else None
            self.out.emit(PlayerKilled(killer, victim, weapon, headshot, cause))
        return True

    def _release(self, held: HeldKill, following: str) -> None:
        stored = following.startswith(("Playerstore: Stored", "Playerstore: Failed to store"))
        slot_line = (f"ClientUserinfoChanged: {held.slot} ", f"ClientDisconnect: {held.slot} ")
        forced = stored or held.killer is None or f"{following} ".startswith(slot_line)
        cause = ("leaving" if held.killer is None else "team_change") if forced else None
        self.memory.held = None
        self.out.emit(PlayerKilled(held.killer, held.victim, "MOD_SUICIDE", cause=cause), held.line)

    def _hit(self, body: str) -> bool:
        if found := grammar.HIT.fullmatch(body):
            victim, attacker = (self._clients.seen(int(slot)).number for slot in found.group(1, 2))
            self.memory.head_hits.pop(victim, None)
            if found[3] in ("Head", "Helmet"):
                self.memory.head_hits[victim] = attacker
            self.out.emit(ShotHit(attacker, victim=victim))
        return found is not None

    def _assist(self, body: str) -> bool:
        if found := grammar.ASSIST.fullmatch(body):
            player, victim = (self._clients.seen(int(slot)).number for slot in found.group(1, 2))
            self.out.emit(KillAssisted(player, victim))
        return found is not None

    def _item(self, body: str) -> bool:
        self.memory.telefrags = None
        if self.memory.game == "quake3" and (found := grammar.FLAG_TOUCH.fullmatch(body)):
            self._flags.touch(self._clients.seen(int(found[1])), found[2])
        return not body.endswith("-----")

    def _chat(self, body: str) -> bool:
        kind, _, said = body.partition(": ")
        if kind not in _AUDIENCES:
            return False
        if self.memory.game == "urbanterror" and (found := _URBAN_TERROR_CHAT.fullmatch(said)):
            self.out.chat(self._clients.in_slot(int(found[1])), found[2], _AUDIENCES[kind])
        else:
            self.out.chat(*self._clients.speaker(said), _AUDIENCES[kind])
        return True
