"""The heroes in the game now, and whose they are. The stands and the strays both read this."""

from msgspec import Struct

from matchlog.engine.events.heroes import (
    HeroDied,
    HeroId,
    HeroOwnerChanged,
    HeroRemoved,
    HeroRevived,
    HeroSpawned,
    HeroSwapped,
)
from matchlog.engine.events.play import PlayerKilled
from matchlog.engine.events.rotation import HoldOrdered, ReleaseOrdered, RespawnOrdered
from matchlog.engine.state import Projection, State, handles
from matchlog.projections.roster import Roster


class Hero(Struct):
    id: HeroId
    alive: bool
    owner: int | None = None
    held: bool = False
    seated_by: HoldOrdered | None = None
    """The order that seated it, while it is still there. A hold outlasts a death; a seat does not."""
    respawn_ordered: bool = False


class Heroes(Projection):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self._by_id: dict[str, Hero] = {}
        self.of_player: dict[int, Hero] = {}

    def find(self, hero: HeroId) -> Hero | None:
        """The ids 7 and "7" are one hero."""
        return self._by_id.get(str(hero))

    def is_owned(self, hero: Hero) -> bool:
        return hero.owner in self._roster.present

    @handles(HeroSpawned)
    def _spawn(self, event: HeroSpawned) -> None:
        hero = self._by_id[str(event.hero)] = Hero(event.hero, event.alive)
        self._give(hero, event.owner)

    @handles(HeroOwnerChanged, HeroSwapped, HeroRemoved)
    def _change_hands(self, event: HeroOwnerChanged | HeroSwapped | HeroRemoved) -> None:
        if hero := self.find(event.hero):
            self._give(hero, event.owner if isinstance(event, HeroOwnerChanged) else None)
            if isinstance(event, HeroRemoved):
                del self._by_id[str(event.hero)]

    def _give(self, hero: Hero, owner: int | None) -> None:
        if hero.owner is not None and self.of_player.get(hero.owner) is hero:
            del self.of_player[hero.owner]
        hero.owner, hero.seated_by = owner, None
        if owner is not None:
            self.of_player[owner] = hero

    @handles(HeroDied, HeroRevived)
    def _live_or_die(self, event: HeroDied | HeroRevived) -> None:
        if hero := self.find(event.hero):
            hero.alive, hero.seated_by, hero.respawn_ordered = isinstance(event, HeroRevived), None, False

    @handles(PlayerKilled)
    def _kill_bystander(self, event: PlayerKilled) -> None:
        # A fighter respawns on the game's own timer, which it need not report.
        if (hero := self.of_player.get(event.victim)) and hero.seated_by:
            hero.alive, hero.seated_by = False, None

    @handles(HoldOrdered, ReleaseOrdered)
    def _hold_or_release(self, event: HoldOrdered | ReleaseOrdered) -> None:
        if hero := self.find(event.hero):
            hero.seated_by = event if isinstance(event, HoldOrdered) else None
            hero.held = hero.seated_by is not None

    @handles(RespawnOrdered)
    def _order_respawn(self, event: RespawnOrdered) -> None:
        if hero := self.find(event.hero):
            hero.respawn_ordered = True
