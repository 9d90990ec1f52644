"""The lines of play that TF2 and its logging plugins add: classes, damage, healing and buildings.

A line is parsed once, into an action that can be run again for the same text. Only `Reading.rest` is
searched, which holds no name.
"""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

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
from matchlog.games.half_life import grammar
from matchlog.games.half_life.memory import HalfLifeMemory
from matchlog.games.half_life.players import Players
from matchlog.games.half_life.readings import Reading
from matchlog.games.half_life.tokens import Token
from matchlog.games.recorder import Recorder

Action = Callable[[], bool]
_Notes = dict[str, str]

_NOTE = re.compile(r'\((\w{1,40}) "([^"]{0,80})"\)', re.ASCII)
_ROLE = re.compile(r'(?:as|role to) "([\w #-]{1,40})"', re.ASCII)
_MEDKIT = re.compile(r'up item "(medkit_\w{1,20})"(?: \(healing "(\d{1,9})"\))?', re.ASCII)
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


class _Fact(NamedTuple):
    """The kind of event that a line gives, and its fields after the players."""

    kind: Callable[..., Event]
    fields: tuple[object, ...] = ()
    has_two_players: bool = False


def _damage(notes: _Notes) -> _Fact:
    logged = _whole(notes["damage"])
    lost = _whole(notes["realdamage"]) if "realdamage" in notes else logged
    flags = tuple([_HIT_FLAGS[note] for note in notes.items() if note in _HIT_FLAGS])
    return _Fact(PlayerDamaged, (lost, notes.get("weapon"), max(logged - lost, 0), None, flags), True)


_FACTS: dict[str, Callable[[_Notes], _Fact]] = {
    "damage": _damage,
    "healed": lambda notes: _Fact(PlayerHealed, (_whole(notes["healing"]),), True),
    "medic_death": lambda notes: _Fact(
        HealerKilled, (_whole(notes["healing"]), notes["ubercharge"] == "1"), True
    ),
    "shot_fired": lambda notes: _Fact(ShotFired, (notes.get("weapon"),)),
    "shot_hit": lambda notes: _Fact(ShotHit, (notes.get("weapon"),)),
    "empty_uber": lambda notes: _Fact(ChargeEmptied),
    "chargeready": lambda notes: _Fact(ChargeFilled),
    "chargedeployed": lambda notes: _Fact(ChargeUsed, (notes.get("medigun"),)),
    "chargeended": lambda notes: _Fact(ChargeEnded, (_ms(notes["duration"]),)),
    "medic_death_ex": lambda notes: _Fact(ChargeLost, (_whole(notes["uberpct"]),)),
    "lost_uber_advantage": lambda notes: _Fact(AdvantageLost, (_ms(notes["time"]),)),
    "first_heal_after_spawn": lambda notes: _Fact(HealingBegan, (_ms(notes["time"]),)),
}


@lru_cache(maxsize=4096)
def _fact_in(rest: str) -> _Fact | None:
    """All players' lines share a few thousand amounts and weapons."""
    if (trigger := grammar.TRIGGER.match(rest)) is None or trigger[1] not in _FACTS:
        return None
    try:
        fact = _FACTS[trigger[1]](_notes_in(rest))
    except (KeyError, ValueError):
        return None
    if trigger[1] == "damage" and "against" not in rest:
        # The first plugins named no victim.
        return _Fact(PlayerDamaged, (None, *fact.fields))
    return fact


class TeamFortress:
    def __init__(self, out: Recorder, memory: HalfLifeMemory, players: Players) -> None:
        self._out = out
        self._memory = memory
        self._players = players
        self._about_buildings: dict[str, Callable[[Reading, _Notes], bool]] = {
            "player_dropobject": self._put_down,
            "player_builtobject": self._built,
            "builtobject": self._built,
            "killedobject": self._destroyed,
        }

    def stated_fact(self, line: Reading) -> Action | None:
        """For a trigger whose notes say all that its event needs, as those of most lines do."""
        if (fact := _fact_in(line.rest)) is None:
            return None
        kind, fields, has_two_players = fact
        if not has_two_players:
            return partial(self._record, kind, line.who, fields)
        return partial(self._record_against, kind, line.who, line.other, fields) if line.other else None

    def triggered(self, name: str, line: Reading) -> Action | None:
        """For a trigger that states no fact. None if it is not TF2's."""
        if name in _FACTS:
            return partial(self._is_harmless, name)
        handler = self._about_buildings.get(name)
        return handler and partial(handler, line, _notes_in(line.rest))

    def _is_harmless(self, name: str) -> bool:
        """For a line without its usual notes. Other games' plugins use some of the names in other ways."""
        return self._memory.game != "tf2" and name != "damage"

    def other_verb(self, line: Reading) -> Action | None:
        if line.verb == "spawned":
            return partial(self.take_role, line)
        if line.verb == "picked" and (found := _MEDKIT.match(line.rest)):
            return partial(self._record, ItemPickedUp, line.who, (found[1], found[2] and int(found[2])))
        return None

    def take_role(self, line: Reading) -> bool:
        found = _ROLE.match(line.rest)
        if found and (role := found[1].lower()) not in _NO_ROLES:
            # A spawn in a new team can be written before the line for the move.
            player = (self._players.named(line.who) or self._players.acting(line.who)).number
            role = self._memory.roles[player] = _ROLE_NAMES.get(role, role)
            self._out.emit(RoleTaken(player, role, spawned=line.verb == "spawned"))
        return True

    def _record(self, kind: Callable[..., Event], who: Token, fields: tuple[object, ...]) -> bool:
        self._out.emit(kind(self._players.acting(who).number, *fields))
        return True

    def _record_against(
        self, kind: Callable[..., Event], who: Token, other: Token, fields: tuple[object, ...]
    ) -> bool:
        acting = self._players.acting
        self._out.emit(kind(acting(who).number, acting(other).number, *fields))
        return True

    def _put_down(self, line: Reading, notes: _Notes) -> bool:
        """The game goes on to write a carried building as one that is built."""
        self._memory.put_down = (self._players.acting(line.who).number, self._out.at_ms)
        return True

    def _built(self, line: Reading, notes: _Notes) -> bool:
        if "object" not in notes:
            return self._is_harmless("builtobject")
        player = self._players.acting(line.who).number
        moved = self._memory.put_down == (player, self._out.at_ms)
        self._out.emit(BuildingPlaced(player, _building(notes), _position(notes.get("position")), moved))
        return True

    def _destroyed(self, line: Reading, notes: _Notes) -> bool:
        if "object" not in notes or line.other is None:
            return self._is_harmless("killedobject")
        player, owner = self._players.acting(line.who).number, self._players.named(line.other)
        self._out.emit(
            BuildingDestroyed(
                player,
                _building(notes),
                owner=owner.number if owner else None,
                weapon=notes.get("weapon"),
                assist="assist" in notes,
            )
        )
        return True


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
