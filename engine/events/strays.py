"""The sweep for heroes that belong to nobody."""

from typing import Annotated

from msgspec import Meta, Struct

from matchlog.engine.events.base import Event, Outcome
from matchlog.engine.events.heroes import HeroId


class StraysSettings(Struct, frozen=True):
    grace_ms: Annotated[int, Meta(ge=1, le=3_600_000)] = 3000
    sweep_ms: Annotated[int, Meta(ge=1, le=3_600_000)] = 1000


class StraysConfigured(Event, frozen=True, tag="strays_configured"):
    settings: StraysSettings


class StrayFound(Outcome, frozen=True, tag="stray_found"):
    """The grace period starts here, not when the hero was abandoned."""

    hero: HeroId


class StrayKillOrdered(Outcome, frozen=True, tag="stray_kill_ordered"):
    """Kill the hero alone: killing its abilities has crashed servers."""

    hero: HeroId


class RespawnBlockOrdered(Outcome, frozen=True, tag="respawn_block_ordered"):
    """Keep the hero from respawning until it is reclaimed or removed."""

    hero: HeroId


class StrayReclaimed(Outcome, frozen=True, tag="stray_reclaimed"):
    """A sweep found the hero owned again. Any respawn block ends."""

    hero: HeroId


class StraySurvived(Event, frozen=True, tag="stray_survived"):
    """The game reported the hero alive a whole sweep after it was dealt with. It is not killed again."""

    hero: HeroId


EVENTS = (StraysConfigured, StrayFound, StrayKillOrdered, RespawnBlockOrdered, StrayReclaimed, StraySurvived)
