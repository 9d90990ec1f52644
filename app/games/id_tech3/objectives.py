"""The lines that OpenArena and Urban Terror add for flags and rounds."""

from matchlog.engine.events.matches import RoundEnded, RoundStarted
from matchlog.engine.events.play import ObjectiveReached
from matchlog.games.id_tech3 import grammar
from matchlog.games.id_tech3.clients import Clients
from matchlog.games.id_tech3.memory import IdTech3Memory
from matchlog.games.recorder import Recorder

_OPENARENA_FLAG = {0: "flag_taken", 1: "flag_captured", 2: "flag_returned", 3: "flag_carrier_killed"}
_URBAN_TERROR_FLAG = {0: "flag_dropped", 1: "flag_returned", 2: "flag_captured"}


class Objectives:
    def __init__(self, out: Recorder, memory: IdTech3Memory, clients: Clients) -> None:
        self._out = out
        self._memory = memory
        self._clients = clients

    def numbered(self, body: str) -> bool:
        if (found := grammar.NUMBERS.fullmatch(body)) is None:
            return False
        text = found[2]
        match body.partition(":")[0].upper(), [int(number) for number in found[1].split()]:
            case ("CTF" | "1FCTF", [slot, _, kind]) | ("CTF_ELIMINATION", [_, slot, _, kind]) if (
                kind in _OPENARENA_FLAG
            ):
                self._reach(_OPENARENA_FLAG[kind], slot)
            case "FLAG", [slot, kind] if kind in _URBAN_TERROR_FLAG:
                self._reach(_URBAN_TERROR_FLAG[kind], slot)
            case ("ELIMINATION", [_, _, 0]) | ("CTF_ELIMINATION", [_, _, _, 4]):
                self._out.emit(RoundStarted())
            case ("ELIMINATION", [_, team, _]) | ("CTF_ELIMINATION", [_, _, team, _]):
                winner = grammar.TEAMS.get(str(team)) if " wins " in text else None
                self._out.emit(RoundEnded(winner, reason=None if winner else "draw"))
                self._memory.note_point()
            case _:
                return False
        return True

    def _reach(self, objective: str, slot: int) -> None:
        """The team on these lines is the flag's colour, so the player's own is used."""
        if slot < 0:
            self._out.emit(ObjectiveReached(objective))
        else:
            member = self._clients.seen(slot)
            self._out.emit(
                ObjectiveReached(objective, member.team, (member.number,), objective == "flag_captured")
            )
