"""Turning the game's report of a hero into what has changed."""

from collections.abc import Iterator

from matchlog.commands.fields import Account
from matchlog.commands.roster import known_player
from matchlog.commands.strays import survival
from matchlog.engine.context import Context
from matchlog.engine.events.base import Event
from matchlog.engine.events.heroes import (
    EVENTS,
    HeroDied,
    HeroId,
    HeroOwnerChanged,
    HeroRemoved,
    HeroRevived,
    HeroSpawned,
    HeroSwapped,
)
from matchlog.engine.system import Command, System
from matchlog.projections.heroes import Heroes
from matchlog.projections.roster import Roster


class ReportHero(Command, frozen=True, tag="report_hero"):
    """Without `alive`, a new hero is alive and a known one is as it was."""

    hero: HeroId
    owner: Account | None
    alive: bool | None = None
    removed: bool = False

    def decide(self, context: Context) -> Iterator[Event]:
        heroes = context.state[Heroes]
        owner = None if self.owner is None else known_player(context, self.owner).number
        hero, previous = heroes.find(self.hero), heroes.of_player.get(owner or 0)
        if self.removed:
            if hero:
                yield HeroRemoved(hero.id)
            return
        if previous and previous is not hero:
            yield HeroSwapped(previous.id, owner or 0, self.hero)
        if hero is None:
            yield HeroSpawned(self.hero, owner, self.alive is not False)
            return
        # A death comes before a change of owner and a revival after it, so that no order goes
        # to a hero that this same report shows to be dead or someone else's.
        if hero.alive and self.alive is False:
            yield HeroDied(hero.id)
        if owner != hero.owner:
            yield HeroOwnerChanged(hero.id, owner)
        if self.alive and not hero.alive:
            yield HeroRevived(hero.id)
        if self.alive and owner not in context.state[Roster].present:
            yield from survival(context, hero)


SYSTEM = System("heroes", EVENTS, [ReportHero], [Heroes])
