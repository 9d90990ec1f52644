"""The lines of play that TF2 and its logging plugins add: classes, damage, healing and buildings.

A line is parsed once, into an action that can be run again for the same text. Patterns are matched from the
start of `Reading.rest`, which holds no name.
"""

import re
from collections.abc import Callable
from functools import partial

from matchlog.engine.events.base import Event
from matchlog.engine.events.play import PlayerDamaged, PlayerKilled, Position, ShotFired, ShotHit
from matchlog.engine.events.roles import (
    AdvantageLost,
    BuildingDestroyed,
    BuildingPlaced,
    ChargeEmptied,
    ChargeEnded,
    ChargeFilled,
    ChargeLost,
    ChargeUsed,
    HealerKilled,
    HealingBegan,
    ItemPickedUp,
    PlayerHealed,
    RoleTaken,
)
from matchlog.games.half_life.memory import HalfLifeMemory
from matchlog.games.half_life.players import Players
from matchlog.games.half_life.readings import Reading
from matchlog.games.half_life.tokens import Token
from matchlog.games.recorder import Recorder

Action = Callable[[], bool]
_Notes = dict[str, str]

_NOTE = re.compile(r'\((\w{1,40}) "([^"]{0,80})"\)', re.ASCII)
_ROLE = re.compile(r'(?:as|role to) "([\w #-]{1,40})"', re.ASCII)
_MEDKIT = re.compile(r'up item "(medkit_\w{1,20})"', re.ASCII)
_WHOLE = re.compile(r"\d{1,9}", re.ASCII)
_SECONDS = re.compile(r"\d{1,7}(?:\.\d{1,9})?", re.ASCII)
_POSITION = re.compile(r"(-?\d{1,9}) (-?\d{1,9}) (-?\d{1,9})", re.ASCII)
_NO_ROLES = ("undefined", "unknown")
_ROLE_NAMES = {"heavy": "heavyweapons"}
_HIT_FLAGS = {
    ("crit", "crit"): "crit",
    ("crit", "mini"): "mini_crit",
    ("airshot", "1"): "airshot",
    ("headshot", "1"): "headshot",
}


class TeamFortress:
    def __init__(self, out: Recorder, memory: HalfLifeMemory, players: Players) -> None:
        self._out = out
        self._memory = memory
        self._players = players
        self._triggers: dict[str, Callable[[Reading, _Notes], Action]] = {
            "damage": self._damage,
            "healed": self._healed,
            "medic_death": self._medic_death,
            "shot_fired": lambda line, notes: self._own(line, ShotFired, notes.get("weapon")),
            "shot_hit": lambda line, notes: self._own(line, ShotHit, notes.get("weapon")),
            "empty_uber": lambda line, notes: self._own(line, ChargeEmptied),
            "chargeready": lambda line, notes: self._own(line, ChargeFilled),
            "chargedeployed": lambda line, notes: self._own(line, ChargeUsed, notes.get("medigun")),
            "chargeended": lambda line, notes: self._own(line, ChargeEnded, _ms(notes["duration"])),
            "medic_death_ex": lambda line, notes: self._own(line, ChargeLost, _whole(notes["uberpct"])),
            "lost_uber_advantage": lambda line, notes: self._own(line, AdvantageLost, _ms(notes["time"])),
            "first_heal_after_spawn": lambda line, notes: self._own(line, HealingBegan, _ms(notes["time"])),
            "player_dropobject": lambda line, notes: partial(self._put_down, line.who),
            **dict.fromkeys(("player_builtobject", "builtobject"), self._built),
            "killedobject": self._destroyed,
        }

    def triggered(self, name: str, line: Reading) -> Action | None:
        """None for a trigger that is not TF2's. Other games' plugins use some of the names in other ways."""
        if (parse := self._triggers.get(name)) is None:
            return None
        try:
            return parse(line, _notes_in(line.rest))
        except (KeyError, ValueError):
            is_harmless = self._memory.game != "tf2" and name != "damage"
            return lambda: is_harmless

    def other_verb(self, line: Reading) -> Action | None:
        if line.verb == "spawned":
            return partial(self.take_role, line)
        if line.verb == "picked" and (found := _MEDKIT.match(line.rest)):
            healing = _notes_in(line.rest).get("healing", "")
            return self._own(
                line, ItemPickedUp, found[1], int(healing) if _WHOLE.fullmatch(healing) else None
            )
        return None

    def take_role(self, line: Reading) -> bool:
        found = _ROLE.match(line.rest)
        if found and (role := found[1].lower()) not in _NO_ROLES:
            # A spawn in a new team can be written before the line for the move.
            player = (self._players.named(line.who) or self._players.acting(line.who)).number
            role = self._memory.roles[player] = _ROLE_NAMES.get(role, role)
            self._out.emit(RoleTaken(player, role, spawned=line.verb == "spawned"))
        return True

    def _own(self, line: Reading, kind: Callable[..., Event], *fields: object) -> Action:
        """For an event whose first field is the line's player."""
        who, acting, emit = line.who, self._players.acting, self._out.emit

        def record() -> bool:
            emit(kind(acting(who).number, *fields))
            return True

        return record

    def _against(self, line: Reading, kind: Callable[..., Event], *fields: object) -> Action:
        """For an event whose first two fields are the line's players."""
        who, other, acting, emit = line.who, line.other, self._players.acting, self._out.emit
        if other is None:
            raise ValueError("The second player is missing.")

        def record() -> bool:
            emit(kind(acting(who).number, acting(other).number, *fields))
            return True

        return record

    def _damage(self, line: Reading, notes: _Notes) -> Action:
        logged = _whole(notes["damage"])
        lost = _whole(notes["realdamage"]) if "realdamage" in notes else logged
        flags = tuple([_HIT_FLAGS[note] for note in notes.items() if note in _HIT_FLAGS])
        fields = (lost, notes.get("weapon"), max(logged - lost, 0), None, flags)
        if line.other is None and "against" not in line.rest:
            # The first plugins named no victim.
            return self._own(line, PlayerDamaged, None, *fields)
        return self._against(line, PlayerDamaged, *fields)

    def _healed(self, line: Reading, notes: _Notes) -> Action:
        return self._against(line, PlayerHealed, _whole(notes["healing"]))

    def _medic_death(self, line: Reading, notes: _Notes) -> Action:
        return self._against(line, HealerKilled, _whole(notes["healing"]), notes["ubercharge"] == "1")

    def _put_down(self, who: Token) -> bool:
        """The game goes on to write a carried building as one that is built."""
        self._memory.put_down = (self._players.acting(who).number, self._out.at_ms)
        return True

    def _built(self, line: Reading, notes: _Notes) -> Action:
        building, where = _building(notes), _position(notes.get("position"))

        def placed(player: int) -> BuildingPlaced:
            moved = self._memory.put_down == (player, self._out.at_ms)
            return BuildingPlaced(player, building, where, moved)

        return self._own(line, placed)

    def _destroyed(self, line: Reading, notes: _Notes) -> Action:
        building = _building(notes)
        if (owner_token := line.other) is None:
            raise ValueError("The owner is missing.")

        def destroyed(player: int) -> BuildingDestroyed:
            owner = self._players.named(owner_token)
            number = owner.number if owner else None
            return BuildingDestroyed(player, building, number, notes.get("weapon"), "assist" in notes)

        return self._own(line, destroyed)


def fortress_kill(killer: int, victim: int, weapon: str, text: str) -> PlayerKilled:
    notes = _notes_in(text)
    kind = notes.get("customkill", "")
    return PlayerKilled(
        killer,
        victim,
        weapon,
        headshot="headshot" in kind,
        flags=(kind,) if kind not in ("", "headshot") else (),
        killer_position=_position(notes.get("attacker_position")),
        victim_position=_position(notes.get("victim_position")),
    )


def _notes_in(text: str) -> _Notes:
    """The `(key "value")` pairs that end a line."""
    return dict(_NOTE.findall(text))


def _position(text: str | None) -> Position | None:
    found = _POSITION.fullmatch(text or "")
    return (int(found[1]), int(found[2]), int(found[3])) if found else None


def _building(notes: _Notes) -> str:
    return notes["object"].lower().removeprefix("obj_")


def _whole(text: str) -> int:
    if not _WHOLE.fullmatch(text):
        raise ValueError(text)
    return int(text)


def _ms(seconds: str) -> int:
    if not _SECONDS.fullmatch(seconds):
        raise ValueError(seconds)
    return round(1000 * float(seconds))
