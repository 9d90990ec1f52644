"""The families of games, built in or installed. A new built-in family takes one line here."""

from importlib.metadata import entry_points
from typing import Any, NamedTuple

from matchlog.engine.errors import MatchlogError
from matchlog.games.adapter import Console, Game
from matchlog.games.frostbite.rcon import FrostbiteConsole
from matchlog.games.frostbite.reader import FrostbiteReader
from matchlog.games.half_life.rcon import SourceConsole
from matchlog.games.half_life.reader import HalfLifeReader
from matchlog.games.id_tech3.rcon import IdTech3Console
from matchlog.games.id_tech3.reader import IdTech3Reader
from matchlog.games.reader import Reader
from matchlog.games.translated import reader_for
from matchlog.games.unreal.reader import UnrealReader

ENTRY_POINT_GROUP = "matchlog.games"


class Family(NamedTuple):
    reader: type[Reader[Any]]
    console: type[Console] | None
    names: tuple[str, ...] = ()
    """What `watch --game` takes."""
    titles: tuple[str, ...] = ()
    """The best known games whose log files the reader recognises."""


SOURCE = Family(
    HalfLifeReader, SourceConsole, ("source", "css", "csgo", "cs2", "tf2"), ("Counter-Strike", "TF2")
)
BUILT_IN = (
    SOURCE,
    Family(
        IdTech3Reader,
        IdTech3Console,
        ("quake3", "openarena", "urbanterror"),
        ("Quake 3", "OpenArena", "Urban Terror"),
    ),
    Family(UnrealReader, None, ("ut99",), ("UT99",)),
    Family(FrostbiteReader, FrostbiteConsole, ("frostbite", "bf3", "vu")),
)


def families() -> dict[str, Family]:
    found = {}
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            game = entry.load()
        except Exception as error:
            raise MatchlogError("bad_game", f"The game {entry.value} cannot be loaded: {error}.") from error
        if not isinstance(game, Game):
            raise MatchlogError("bad_game", f"The game {entry.value} is not a matchlog.games.Game.")
        found[game.name.lower()] = Family(reader_for(game), game.console)
    return found | {name: family for family in BUILT_IN for name in family.names}
