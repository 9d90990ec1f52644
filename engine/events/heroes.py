"""The bodies that players control, as the game reports them."""

from typing import Annotated

from msgspec import Meta

from matchlog.engine.events.base import Event, Player

HeroId = Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)] | Annotated[str, Meta(min_length=1, max_length=200)]
"""The game's entity id. It can be used again once its hero is removed."""


class HeroSpawned(Event, frozen=True, tag="hero_spawned"):
    hero: HeroId
    owner: Player | None
    alive: bool = True


class HeroOwnerChanged(Event, frozen=True, tag="hero_owner_changed"):
    hero: HeroId
    owner: Player | None


class HeroSwapped(Event, frozen=True, tag="hero_swapped"):
    """A player controls one hero at a time, so `hero` is left with no owner."""

    hero: HeroId
    player: Player
    replacement: HeroId


class HeroDied(Event, frozen=True, tag="hero_died"):
    hero: HeroId


class HeroRevived(Event, frozen=True, tag="hero_revived"):
    hero: HeroId


class HeroRemoved(Event, frozen=True, tag="hero_removed"):
    hero: HeroId


EVENTS = (HeroSpawned, HeroOwnerChanged, HeroSwapped, HeroDied, HeroRevived, HeroRemoved)
