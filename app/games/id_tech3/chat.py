"""Who said a line of chat. Most of these games give only a name, which may hold anything."""

from matchlog.engine.events.session import LineAmbiguous
from matchlog.games.id_tech3 import grammar
from matchlog.games.id_tech3.clients import Clients
from matchlog.games.id_tech3.memory import IdTech3Memory
from matchlog.games.recorder import Recorder

AUDIENCES = {"say": "all", "sayteam": "team", "tell": "private", "saytell": "private"}


class Chat:
    def __init__(self, out: Recorder, memory: IdTech3Memory, clients: Clients) -> None:
        self._out = out
        self._memory = memory
        self._clients = clients

    def read(self, body: str) -> bool:
        kind, separator, said = body.partition(": ")
        if not separator or kind not in AUDIENCES:
            return False
        if kind == "tell":
            # In `A to B: text`, nothing marks where the speaker's name ends.
            self._out.chat(None, said, "private")
        elif self._memory.game == "urbanterror" and (found := grammar.CHAT_WITH_SLOT.fullmatch(said)):
            rest = found[2].partition(" ")[2] if kind == "saytell" else found[2]
            self._by_slot(int(found[1]), rest, AUDIENCES[kind])
        else:
            self._by_name(said, AUDIENCES[kind])
        return True

    def _by_slot(self, slot: int, said: str, audience: str) -> None:
        member, name = self._clients.in_slot(slot), self._clients.name_in(slot)
        if name and said.startswith(f"{name}:"):
            self._out.chat(member, said.removeprefix(f"{name}:").removeprefix(" "), audience)
        else:
            self._out.chat(member, said.partition(": ")[2], audience, certain=False)

    def _by_name(self, said: str, audience: str) -> None:
        present = self._out.roster.present.values()
        speakers = [member for member in present if said.startswith(f"{member.name or ''}: ")]
        if len(speakers) > 1:
            self._out.emit(LineAmbiguous())
        elif speakers:
            self._out.chat(speakers[0], said.removeprefix(f"{speakers[0].name or ''}: "), audience)
        else:
            self._out.chat(None, said, audience)
