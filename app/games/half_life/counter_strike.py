"""The lines that Counter-Strike adds to its kills and hits: grenades, flashes, money and its own figures.

Patterns are matched from the start of `Reading.rest`, which holds no name.
"""

import re
from collections.abc import Callable
from functools import lru_cache, partial

from matchlog.engine.events.base import Event
from matchlog.engine.events.equipment import (
    EquipmentCarried,
    GrenadeThrown,
    ItemBought,
    ItemRefunded,
    PlayerBlinded,
    PlayerFined,
)
from matchlog.engine.events.play import PlayerKilled, Position
from matchlog.games.half_life.memory import HalfLifeMemory
from matchlog.games.half_life.players import Players
from matchlog.games.half_life.readings import Reading
from matchlog.games.half_life.team_fortress import Action
from matchlog.games.half_life.tokens import Token
from matchlog.games.recorder import Recorder
from matchlog.projections.roster import is_side

_POSITION = re.compile(r" ?\[(-?\d{1,9}) (-?\d{1,9}) (-?\d{1,9})\]", re.ASCII)
_KILL_FLAGS = re.compile(r" \(([a-z ]{1,200})\)", re.ASCII)
_GRENADE = re.compile(r"([a-z_]{1,40})(?= \[)", re.ASCII)
_BLINDED = re.compile(r"for (\d{1,4}(?:\.\d{1,9})?) by PLAYER from ", re.ASCII)
_ITEM = re.compile(r'"(?:item_|weapon_)?(\w{1,40})"', re.ASCII)
_MONEY = re.compile(
    r"change \d{1,9}([-+]\d{1,9}) = \S+(?: \(tracked\))?(?: \((purchase|acquire: sellback))?", re.ASCII
)
_CARRIED = re.compile(r"buyzone with \[([\w() ]{1,400})\]", re.ASCII)
_CARRIED_ITEM = re.compile(r" (?:weapon_)?(\w+)", re.ASCII)
_FREE_ITEMS = ("knife", "bayonet", "c4", "C4")
# The price is on a line of its own, just before the purchase.
_MOST_LINES_AFTER_A_PRICE = 8


class CounterStrike:
    """These lines never bear on a result, so one of another shape is passed over."""

    def __init__(self, out: Recorder, memory: HalfLifeMemory, players: Players) -> None:
        self._out = out
        self._memory = memory
        self._players = players
        self._by_verb: dict[str, Callable[[Reading], Action | None]] = {
            "threw": self._threw,
            "blinded": self._blinded,
            "money": self._money,
            "purchased": self._purchased,
            "left": self._left_buy_zone,
        }

    def other_verb(self, line: Reading) -> Action | None:
        """What to do for the line, which can be done again for the same text."""
        parse = self._by_verb.get(line.verb)
        return (parse(line) or _pass_over) if parse else None

    def _record(self, who: Token, kind: Callable[..., Event], *fields: object) -> bool:
        if is_side(who.team):
            self._out.emit(kind(self._players.acting(who).number, *fields))
        return True

    def _threw(self, line: Reading) -> Action | None:
        if found := _GRENADE.match(line.rest):
            return partial(self._record, line.who, GrenadeThrown, found[1], _position(line.rest, found.end()))
        return None

    def _blinded(self, line: Reading) -> Action | None:
        # The game also blinds those who only watch, the relay among them.
        if line.other and is_side(line.who.team) and (found := _BLINDED.match(line.rest)):
            return partial(self._blind, line.other, line.who, round(float(found[1]) * 1000))
        return None

    def _blind(self, attacker: Token, victim: Token, duration_ms: int) -> bool:
        return self._record(attacker, PlayerBlinded, self._players.acting(victim).number, duration_ms)

    def _money(self, line: Reading) -> Action | None:
        if (found := _MONEY.match(line.rest)) is None:
            return None
        change, reason = int(found[1]), found[2]
        if reason == "purchase":
            return partial(self.note_price, -change)
        if reason or change < 0:
            return partial(self._pay, line.who, ItemRefunded if reason else PlayerFined, abs(change))
        return None

    def note_price(self, price: int) -> bool:
        self._memory.price, self._memory.price_line = price, self._out.line
        return True

    def _pay(self, who: Token, kind: type[ItemRefunded | PlayerFined], amount: int) -> bool:
        # On a line about money, the number after the name is no userid.
        if member := self._out.roster.find(who.account) if who.account else self._out.present_named(who.name):
            self._out.emit(kind(member.number, amount))
        return True

    def _purchased(self, line: Reading) -> Action | None:
        found = _ITEM.match(line.rest)
        return partial(self._buy, line.who, found[1]) if found else None

    def _buy(self, who: Token, item: str) -> bool:
        memory = self._memory
        is_priced = 0 < self._out.line - memory.price_line <= _MOST_LINES_AFTER_A_PRICE
        price = memory.price if is_priced else None
        memory.price = None
        return self._record(who, ItemBought, item, price)

    def _left_buy_zone(self, line: Reading) -> Action | None:
        items = _carried(line.rest)
        return None if items is None else partial(self._record, line.who, EquipmentCarried, items)


def _pass_over() -> bool:
    return True


@lru_cache(maxsize=1024)
def _carried(rest: str) -> tuple[str, ...] | None:
    """None for the empty list, without even a knife, that the game writes for someone who is not alive."""
    items = _CARRIED_ITEM.findall(found[1]) if (found := _CARRIED.match(rest)) else None
    return tuple(item for item in items if not item.startswith(_FREE_ITEMS)) if items else None


def _position(text: str, start: int = 0) -> Position | None:
    found = _POSITION.match(text, start)
    return (int(found[1]), int(found[2]), int(found[3])) if found else None


def placed_kill(line: Reading, killer: int, victim: int, weapon: str, notes: str) -> PlayerKilled:
    """A kill as CS:GO and CS2 write it, with both positions and a list of flags."""
    words = found[1].split() if (found := _KILL_FLAGS.match(notes)) else []
    return PlayerKilled(
        killer,
        victim,
        weapon,
        headshot="headshot" in notes,
        flags=tuple(word for word in words if word != "headshot"),
        killer_position=_position(line.position or ""),
        victim_position=_position(line.rest, len("PLAYER")),
    )
