"""Kills, hits and assists. Their slot numbers say who took part, so no name can change that."""

from matchlog.engine.events.play import KillAssisted, PlayerKilled, ShotHit
from matchlog.games.id_tech3 import grammar
from matchlog.games.id_tech3.clients import Clients
from matchlog.games.id_tech3.flags import Flags
from matchlog.games.id_tech3.memory import HeldKill, IdTech3Memory
from matchlog.games.recorder import Recorder

_CAUSES = {
    **dict.fromkeys(("MOD_CHANGE_TEAM", "MOD_TEAM_CHANGE", "MOD_SWITCHTEAM"), "team_change"),
    "UT_MOD_BOMBED": "bomb",
}


class Kills:
    def __init__(self, out: Recorder, memory: IdTech3Memory, clients: Clients, flags: Flags) -> None:
        self._out = out
        self._memory = memory
        self._clients = clients
        self._flags = flags

    def kill(self, killer_slot: int, victim_slot: int, names: str, means: str) -> None:
        out, memory = self._out, self._memory
        killer_name, victim_name = self._split(names, killer_slot, victim_slot)
        victim = self._clients.seen(victim_slot, victim_name).number
        killer = None
        if killer_slot not in grammar.WORLD_SLOTS:
            killer = self._clients.seen(killer_slot, killer_name).number
        if killer not in (None, victim):
            memory.kills += 1
            if memory.first_kill_ms is None:
                memory.first_kill_ms = out.at_ms
        self._flags.drop(victim, means)
        earlier = memory.telefrags[1] if memory.telefrags and memory.telefrags[0] == killer_slot else 0
        memory.telefrags = (killer_slot, earlier + 1) if means == "MOD_TELEFRAG" else None
        headshot = killer is not None and memory.head_hits.pop(victim, None) == killer
        if means == "MOD_SUICIDE" and memory.game != "urbanterror":
            memory.held = HeldKill(victim_slot, killer, victim, out.line)
        else:
            out.emit(PlayerKilled(killer, victim, means, headshot, _CAUSES.get(means)))

    def _split(self, names: str, killer_slot: int, victim_slot: int) -> tuple[str | None, str | None]:
        """The names in `A killed B`, for players who have had no other line. None where it is unclear."""
        killer_name, victim_name = self._clients.name_in(killer_slot), self._clients.name_in(victim_slot)
        if killer_name and names.startswith(f"{killer_name} killed "):
            return killer_name, names.removeprefix(f"{killer_name} killed ")
        if victim_name and names.endswith(f" killed {victim_name}"):
            return names.removesuffix(f" killed {victim_name}"), victim_name
        if names.find(" killed ") != names.rfind(" killed "):
            return None, None
        killer_name, _, victim_name = names.partition(" killed ")
        return killer_name, victim_name

    def release(self, held: HeldKill, following: str) -> None:
        stored = following.startswith(("Playerstore: Stored", "Playerstore: Failed to store"))
        slot_line = (f"ClientUserinfoChanged: {held.slot} ", f"ClientDisconnect: {held.slot} ")
        cause = None
        if held.killer is None:
            cause = "leaving"
        elif stored or f"{following} ".startswith(slot_line):
            cause = "team_change"
        self._memory.held = None
        self._out.emit(PlayerKilled(held.killer, held.victim, "MOD_SUICIDE", cause=cause), held.line)

    def hit(self, body: str) -> bool:
        if found := grammar.HIT.fullmatch(body):
            victim, attacker = (self._clients.seen(int(slot)).number for slot in found.group(1, 2))
            self._memory.head_hits.pop(victim, None)
            if found[3].rstrip() in ("Head", "Helmet"):
                self._memory.head_hits[victim] = attacker
            self._out.emit(ShotHit(attacker, victim=victim))
        return found is not None

    def assist(self, body: str) -> bool:
        if found := grammar.ASSIST.fullmatch(body):
            player, victim = (self._clients.seen(int(slot)).number for slot in found.group(1, 2))
            self._out.emit(KillAssisted(player, victim))
        return found is not None
