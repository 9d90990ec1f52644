"""Which game wrote the log. The header says so; without one, the teams and a few lines narrow it down."""

import re
from collections.abc import Callable

from matchlog.games.half_life.memory import HalfLifeMemory
from matchlog.games.half_life.tokens import Token
from matchlog.projections.roster import Roster, is_side

UNSURE = "half-life"

_HEADER = re.compile(r'Log file started .*\(game "([^"]{0,400})"\) \(version "([^"]{0,80})"\)')
_FIRST_CS2_VERSION = 9000
_BY_FOLDER = {
    "cstrike": "cs16",
    "czero": "czero",
    "csgo": "csgo",
    "tf": "tf2",
    "tfc": "tfc",
    "tf2classic": "tf2c",
    "tf2classified": "tf2c",
    "open_fortress": "openfortress",
    "fortressforever": "ff",
    "dod": "dod",
    "valve": "hldm",
    "ag": "hldm",
    "hl1mp": "hldm",
    "hl2mp": "hl2dm",
    "gearbox": "opfor",
    "dmc": "dmc",
    "ricochet": "ricochet",
    "svencoop": "svencoop",
    "ns": "ns",
    "left4dead": "l4d",
    "left4dead2": "l4d2",
    "insurgency": "insurgency",
    "doi": "doi",
    "garrysmod": "gmod",
    "swarm": "alienswarm",
    "reactivedrop": "alienswarm",
}
# These pairs share a folder's name and their teams.
_ON_SOURCE = {"cs16": "css", "dod": "dods"}
_BY_TEAM = {
    **dict.fromkeys(("CT", "TERRORIST"), "cs16"),
    **dict.fromkeys(("Allies", "Axis"), "dod"),
    **dict.fromkeys(("Combine", "Rebels"), "hl2dm"),
    **dict.fromkeys(("marine1team", "alien1team"), "ns"),
    **dict.fromkeys(("Survivor", "Infected"), "l4d"),
    **dict.fromkeys(("#Team_Security", "#Team_Insurgent"), "insurgency"),
    **dict.fromkeys(("#FF_TEAM_BLUE", "#FF_TEAM_RED"), "ff"),
}
_COUNTER_STRIKE = ("cs16", "css", "csgo", "cs2")
_NARROWER = {
    "cs16": _COUNTER_STRIKE[1:],
    "css": _COUNTER_STRIKE[2:],
    "csgo": ("cs2",),
    "dod": ("dods",),
    "tfc": ("tf2",),
    "tf2": ("tf2c",),
}

# Each is matched from the start of a line, or from its verb with the players taken out.
_SOURCE_LINE = re.compile(
    r'server_cvar: |rcon from "|disconnected \(reason "|killed PLAYER with "\w*" \(headshot'
)
_FORTRESS_LINES = {
    "tf2": re.compile(
        r'World triggered "(?:Mini_)?Round_|Team "\w+" (?:current|final) score|changed role to "[a-z]'
        r'|triggered "(?:damage|shot_fired|kill assist|player_builtobject)"'
        r'|(?:killed PLAYER|committed suicide) with "[^"]*" \((?:customkill|attacker_position) '
    ),
    "tfc": re.compile(
        r'World triggered "Match_Begins_Now"|Team "(?:Red|Blue)" scored "|changed role to "[A-Z]'
    ),
}


class Titles:
    def __init__(self, memory: HalfLifeMemory, roster: Roster, set_game: Callable[[str], None]) -> None:
        self._memory = memory
        self._roster = roster
        self._announce = set_game
        self.is_in_doubt = self._is_in_doubt()
        """Whether `note_line` could still tell more."""

    def read_header(self, body: str) -> None:
        if (found := _HEADER.match(body)) is None:
            return
        folder = found[1].replace("\\", "/").rstrip("/").rpartition("/")[2].lower().removesuffix("_beta")
        if not folder:
            return
        game, version = _BY_FOLDER.get(folder, UNSURE), found[2]
        # Source states a build number, and GoldSrc something like 48/1.1.2.7/Stdio/8308.
        if version.isascii() and version.isdigit():
            game = (
                "cs2" if game == "csgo" and int(version) >= _FIRST_CS2_VERSION else _ON_SOURCE.get(game, game)
            )
        self._memory.game_stated = True
        self._set_game(game)

    def reopen(self) -> None:
        """What follows may be another server's log, with no header of its own."""
        self._memory.game_stated = False
        self.is_in_doubt = self._is_in_doubt()

    def narrow(self, game: str) -> None:
        """For a line that only `game`, or a later game of its series, writes."""
        current = self._memory.game
        if not self._memory.game_stated and (
            current in (None, UNSURE) or game in _NARROWER.get(current or "", ())
        ):
            self._set_game(game)

    def note_player(self, token: Token) -> None:
        memory, team = self._memory, token.team
        has_new_id = token.id.startswith("[U:")
        if (team in ("Red", "Blue") and memory.game in _COUNTER_STRIKE) or (
            team in ("CT", "TERRORIST") and memory.game == "tf2"
        ):
            # Logs of two games were joined, and the second has no header.
            self.reopen()
            self._set_game(UNSURE)
        if memory.game_stated:
            return
        if team in ("Red", "Blue") and has_new_id:
            self.narrow("tf2")
        elif team in ("Green", "Yellow") and memory.game == "tf2":
            self.narrow("tf2c")
        elif team and is_side(team):
            self.narrow(_BY_TEAM.get(team, UNSURE))
        # GoldSrc has no ids of this form, and CS:GO kept the older form until it became CS2.
        if has_new_id and memory.game in ("csgo", *_ON_SOURCE):
            self.narrow(_ON_SOURCE.get(memory.game, "cs2"))
        elif memory.game in ("csgo", "cs2") and token.id.startswith("STEAM_1:"):
            memory.game_stated = True
            self._set_game("csgo")

    def _set_game(self, game: str) -> None:
        self._announce(game)
        self.is_in_doubt = self._is_in_doubt()

    def _is_in_doubt(self) -> bool:
        return self._memory.game in (None, UNSURE, *_ON_SOURCE) and not self._memory.game_stated

    def note_line(self, text: str) -> None:
        if not self.is_in_doubt:
            return
        game = self._memory.game
        if game is None:
            # Deathmatch has no teams to tell it by.
            if text.startswith("killed PLAYER with"):
                self.narrow(UNSURE)
        elif game in _ON_SOURCE:
            if _SOURCE_LINE.match(text):
                self.narrow(_ON_SOURCE[game])
        else:
            for fortress, lines in _FORTRESS_LINES.items():
                if lines.match(text) and any(
                    each.team in ("Red", "Blue") for each in self._roster.present.values()
                ):
                    self.narrow(fortress)
