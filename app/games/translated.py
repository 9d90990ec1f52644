"""The reader for a game from outside the package, which turns its lines into commands."""

from typing import ClassVar

from matchlog.commands.chat import Chat
from matchlog.engine.deciding import inputs_of
from matchlog.engine.errors import Refusal
from matchlog.engine.system import Show
from matchlog.games.adapter import Game
from matchlog.games.reader import Memory, Reader


class Translated(Reader[Memory]):
    version = 1
    memory_type = Memory
    game: ClassVar[Game]

    @staticmethod
    def recognises(line: str) -> bool:
        return False

    def read(self, line: str) -> bool:
        commands = self.game.read(line)
        try:
            for sent in commands or ():
                self._record(sent)
        except Refusal:
            return False
        return commands is not None

    def _record(self, sent: object) -> None:
        out, draft = self.out, self.out.draft
        command = draft.registry.read_command(sent)
        if command.at_ms is not None:
            self.set_clock(command.at_ms)
        elif self.memory.clock_ms is None:
            out.at_ms = max(out.at_ms, out.now_ms)
        if isinstance(command, Chat):
            # As with any log, secrets are hidden, and only live chat can be a command.
            out.chat(out.roster.find(command.player), command.text, command.audience)
        elif not isinstance(command, Show):
            for event in inputs_of(draft, command, out.at_ms):
                out.emit(event)


def reader_for(game: Game) -> type[Translated]:
    return type("Translated", (Translated,), {"name": game.name, "game": game})
