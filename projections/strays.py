"""The `strays` view: when each hero was abandoned, found and killed."""

from collections.abc import Iterator
from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import asdict, replace

from matchlog.engine.display import Block, Column, Display, Table, Text, columns_of, flag
from matchlog.engine.events.heroes import (
    HeroDied,
    HeroId,
    HeroOwnerChanged,
    HeroRemoved,
    HeroSpawned,
    HeroSwapped,
)
from matchlog.engine.events.roster import PlayerJoined, PlayerLeft
from matchlog.engine.events.strays import (
    RespawnBlockOrdered,
    StrayFound,
    StrayKillOrdered,
    StrayReclaimed,
    StraysConfigured,
    StraysSettings,
    StraySurvived,
)
from matchlog.engine.state import Projection, State, handles
from matchlog.engine.words import clock
from matchlog.projections.heroes import Hero, Heroes
from matchlog.projections.roster import Roster

_LIVE_HEROES = 20


class Straying(Struct):
    """One spell of a hero's belonging to nobody."""

    last_owner: int | None
    abandoned_at_ms: int
    found_at_ms: int | None = None
    killed_at_ms: int | None = None
    """When the kill was ordered. `died_at_ms` is when the game reported the death."""
    blocked_at_ms: int | None = None
    died_at_ms: int | None = None
    survived: bool = False
    reclaimed_at_ms: int | None = None


class Life(Struct):
    """A hero from its spawn to its removal."""

    hero: Hero
    last_owner: int | None = None
    spells: list[Straying] = []
    changed_at_ms: int = 0
    """When it last gained or lost an owner. Only a later sweep can see that."""
    removed_at_ms: int | None = None

    @property
    def straying(self) -> Straying | None:
        return self.spells[-1] if self.spells and self.spells[-1].reclaimed_at_ms is None else None


class Spell(Struct, kw_only=True):
    """A `Straying` as it is shown."""

    last_owner: str | None = None
    abandoned_at_ms: Annotated[int | None, Column("Abandoned", clock, detail=True)] = None
    found_at_ms: Annotated[int | None, Column("Found", clock)] = None
    killed_at_ms: Annotated[int | None, Column("Kill ordered", clock)] = None
    blocked_at_ms: Annotated[int | None, Column("Blocked", clock, detail=True)] = None
    died_at_ms: Annotated[int | None, Column("Died", clock)] = None
    survived: Annotated[bool, flag("survived", "warning")] = False
    reclaimed_at_ms: Annotated[int | None, Column("Reclaimed", clock)] = None
    last_owner_name: Annotated[str | None, Column("Last owner")] = None


class HeroSpell(Spell):
    hero: Annotated[HeroId, Column("Hero")]
    owner: str | None
    alive: bool
    removed_at_ms: Annotated[int | None, Column("Removed", clock, detail=True)]


class HeroRow(HeroSpell, kw_only=True):
    """A hero with its last spell, if it had one."""

    earlier: list[Spell]


class StraysView(Struct):
    heroes: list[HeroRow]
    settings: StraysSettings | None
    spawned: int | UnsetType = UNSET
    """How many heroes there have been, where only the `swept` ones are listed."""


class Strays(Projection):
    name = "strays"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self._heroes = state[Heroes]
        self.settings: StraysSettings | None = None
        self.configured_at_ms = 0
        self.lives: dict[str, Life] = {}
        self.unfinished: dict[str, Life] = {}
        """Those that a sweep has yet to find, kill or forget, so that old strays cost nothing."""
        self.kills: list[tuple[int, Life, Straying]] = []
        """Each with the version of its order."""
        self._all: list[Life] = []
        self._found: list[Life] = []
        """A hero is here once for each time that a sweep found it."""

    def straying(self, hero: HeroId) -> Straying | None:
        life = self.lives.get(str(hero))
        return life.straying if life else None

    @handles(StraysConfigured)
    def _configure(self, event: StraysConfigured) -> None:
        self.settings, self.configured_at_ms = event.settings, event.at_ms

    @handles(HeroSpawned, HeroOwnerChanged, HeroSwapped)
    def _change_owner(self, event: HeroSpawned | HeroOwnerChanged | HeroSwapped) -> None:
        if hero := self._heroes.find(event.hero):
            if isinstance(event, HeroSpawned):
                self._all.append(Life(hero))
                self.lives[str(hero.id)] = self._all[-1]
            self._review(hero, event.at_ms)

    @handles(PlayerJoined, PlayerLeft)
    def _come_or_go(self, event: PlayerJoined | PlayerLeft) -> None:
        if hero := self._heroes.of_player.get(event.player):
            self._review(hero, event.at_ms)

    def _review(self, hero: Hero, at_ms: int) -> None:
        key, owned = str(hero.id), self._heroes.is_owned(hero)
        life = self.lives[key]
        life.last_owner, life.changed_at_ms = hero.owner or life.last_owner, at_ms
        if life.straying is None and not owned:
            life.spells.append(Straying(life.last_owner, at_ms))
        elif life.straying and owned and life.straying.found_at_ms is None:
            # No sweep saw it unowned.
            life.spells.pop()
        if life.straying and (owned or life.straying.blocked_at_ms is None):
            self.unfinished[key] = life
        else:
            self.unfinished.pop(key, None)

    @handles(HeroRemoved)
    def _remove(self, event: HeroRemoved) -> None:
        self.unfinished.pop(str(event.hero), None)
        if life := self.lives.pop(str(event.hero), None):
            life.removed_at_ms = event.at_ms

    @handles(StrayFound, StrayKillOrdered, RespawnBlockOrdered, StrayReclaimed, StraySurvived, HeroDied)
    def _advance(
        self,
        event: StrayFound
        | StrayKillOrdered
        | RespawnBlockOrdered
        | StrayReclaimed
        | StraySurvived
        | HeroDied,
    ) -> None:
        key, spell = str(event.hero), self.straying(event.hero)
        if spell is None:
            return
        match event:
            case StrayFound():
                spell.found_at_ms = event.at_ms
                self._found.append(self.lives[key])
            case StrayKillOrdered():
                spell.killed_at_ms = event.at_ms
                self.kills.append((self.state.version, self.lives[key], spell))
            case RespawnBlockOrdered():
                spell.blocked_at_ms = event.at_ms
                self.unfinished.pop(key, None)
            case StrayReclaimed():
                spell.reclaimed_at_ms = event.at_ms
                self.unfinished.pop(key, None)
            case StraySurvived():
                spell.survived = True
            case HeroDied():
                spell.died_at_ms = event.at_ms

    def spell_row(self, spell: Straying) -> dict[str, Any]:
        owner = self._roster.member(spell.last_owner) if spell.last_owner else None
        return asdict(spell) | {"last_owner": owner and owner.key, "last_owner_name": owner and owner.label}

    def in_use(self) -> bool:
        return bool(self._all)

    def view(self, heroes: Annotated[int, Meta(ge=1)] | None = None, swept: bool = False) -> StraysView:
        """Each hero, or so many of the latest. With `swept`, those that a sweep found or has yet to find."""
        if swept:
            return StraysView(list(map(self._row, self._swept(heroes))), self.settings, len(self._all))
        return StraysView([self._row(life) for life in self._all[-(heroes or 0) :]], self.settings)

    def _swept(self, latest: int | None) -> list[Life]:
        first = -(latest or 0)
        lives = [*self._found[first:], *list(self.unfinished.values())[first:]]
        return list({id(life): life for life in lives}.values())

    def left_out(self) -> str | None:
        if max(len(self._found), len(self.unfinished)) > _LIVE_HEROES:
            return "Earlier strays are not listed."
        return None if self._found or not self._all else "No sweep has found a stray."

    def _row(self, life: Life) -> HeroRow:
        hero = life.hero
        return HeroRow(
            hero=hero.id,
            owner=self._roster.key(hero.owner) if hero.owner and self._heroes.is_owned(hero) else None,
            alive=hero.alive,
            removed_at_ms=life.removed_at_ms,
            earlier=[Spell(**self.spell_row(spell)) for spell in life.spells[:-1]],
            **(self.spell_row(life.spells[-1]) if life.spells else {}),
        )


def _layout(view: StraysView) -> Iterator[Block]:
    spells = [
        each
        for hero in view.heroes
        for each in (*(replace(hero, **asdict(spell)) for spell in hero.earlier), hero)
        if each.abandoned_at_ms is not None
    ]
    if view.spawned:
        yield Text(f"{view.spawned} heroes")
    elif view.heroes:
        yield Text(f"{len(view.heroes)} heroes, {len(spells)} abandoned")
    else:
        yield Text("No hero has been reported. A server log names none, so the game must send `report_hero`.")
    if not view.settings:
        yield Text("No sweep looks for strays until the system `strays` is configured.", "soft")
    columns = columns_of(HeroRow, first=("hero", "last_owner_name"), last=("removed_at_ms", "survived"))
    yield Table("Strays", spells, columns)


DISPLAY = Display(
    Strays,
    "Strays",
    {"strays": lambda view: view.heroes},
    _layout,
    live_options={"heroes": _LIVE_HEROES, "swept": True},
    left_out=Strays.left_out,
)
