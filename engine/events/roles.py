"""Play in games with classes: healing, a healer's charge, buildings and pickups."""

from matchlog.engine.events.base import Event, Player
from matchlog.engine.events.play import Position


class RoleTaken(Event, frozen=True, tag="role_taken"):
    """The player chose a class, or spawned as one. `inferred` repeats it for a match that starts."""

    player: Player
    role: str
    spawned: bool = False
    inferred: bool = False


class PlayerHealed(Event, frozen=True, gc=False, tag="player_healed"):
    healer: Player
    patient: Player
    healing: int


class HealingBegan(Event, frozen=True, tag="healing_began"):
    """A healer's first healing in this life came `after_ms` after the spawn."""

    player: Player
    after_ms: int


class HealerKilled(Event, frozen=True, tag="healer_killed"):
    """Adds to a `player_killed`. `healing` is that of this life, and `dropped` marks a full charge."""

    killer: Player
    victim: Player
    healing: int
    dropped: bool = False


class ChargeEmptied(Event, frozen=True, tag="charge_emptied"):
    """A healer's charge, such as TF2's ÜberCharge, starts to build from nothing."""

    player: Player


class ChargeFilled(Event, frozen=True, tag="charge_filled"):
    player: Player


class ChargeUsed(Event, frozen=True, tag="charge_used"):
    player: Player
    weapon: str | None = None


class ChargeEnded(Event, frozen=True, tag="charge_ended"):
    player: Player
    lasted_ms: int


class ChargeLost(Event, frozen=True, tag="charge_lost"):
    """A healer died with the charge `percent` full."""

    player: Player
    percent: int


class AdvantageLost(Event, frozen=True, tag="advantage_lost"):
    """A healer's charge was ready `lead_ms` before the enemy's, and was not used in that time."""

    player: Player
    lead_ms: int


class BuildingPlaced(Event, frozen=True, tag="building_placed"):
    """`moved` marks a building that was carried here, and so is not a new one."""

    player: Player
    building: str
    position: Position | None = None
    moved: bool = False


class BuildingDestroyed(Event, frozen=True, tag="building_destroyed"):
    """With `assist`, `player` only helped, and another event names the one who destroyed it."""

    player: Player
    building: str
    owner: Player | None = None
    weapon: str | None = None
    assist: bool = False


class ItemPickedUp(Event, frozen=True, tag="item_picked_up"):
    """`healing` is the health that the item gave, where the log says so."""

    player: Player
    item: str
    healing: int | None = None


EVENTS = (
    RoleTaken,
    PlayerHealed,
    HealingBegan,
    HealerKilled,
    ChargeEmptied,
    ChargeFilled,
    ChargeUsed,
    ChargeEnded,
    ChargeLost,
    AdvantageLost,
    BuildingPlaced,
    BuildingDestroyed,
    ItemPickedUp,
)
