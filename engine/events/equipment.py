"""What players buy, carry and throw."""

from matchlog.engine.events.base import Event, Player
from matchlog.engine.events.play import Position


class ItemBought(Event, frozen=True, gc=False, tag="item_bought"):
    """`price` is None where the server does not log money."""

    player: Player
    item: str
    price: int | None = None


class ItemRefunded(Event, frozen=True, tag="item_refunded"):
    """The player gave a purchase back. The game does not say which."""

    player: Player
    price: int


class PlayerFined(Event, frozen=True, tag="player_fined"):
    """The game took money for no purchase, as it does for killing a team mate."""

    player: Player
    amount: int


class EquipmentCarried(Event, frozen=True, gc=False, tag="equipment_carried"):
    """What the player had on leaving the buy zone, apart from the knife and the bomb."""

    player: Player
    items: tuple[str, ...] = ()


class GrenadeThrown(Event, frozen=True, gc=False, tag="grenade_thrown"):
    """Its time and `position` are those at which it went off."""

    player: Player
    grenade: str
    position: Position | None = None


class PlayerBlinded(Event, frozen=True, tag="player_blinded"):
    attacker: Player
    victim: Player
    duration_ms: int


EVENTS = (ItemBought, ItemRefunded, PlayerFined, EquipmentCarried, GrenadeThrown, PlayerBlinded)
