"""The `stands` view: who waits in which seat, held as a bystander."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Struct

from matchlog.engine.display import Block, Column, Display, Table, Text
from matchlog.engine.events.heroes import HeroDied, HeroId, HeroOwnerChanged, HeroRevived, HeroSpawned
from matchlog.engine.events.play import PlayerKilled
from matchlog.engine.events.roster import PlayerIdentified, PlayerJoined, PlayerLeft, PlayerMoved
from matchlog.engine.events.rotation import (
    FightSeated,
    FightSettled,
    FightVoided,
    HoldOrdered,
    ReleaseOrdered,
    RotationConfigured,
    Vector,
)
from matchlog.engine.state import Projection, State, handles
from matchlog.projections.heroes import Heroes
from matchlog.projections.roster import Roster
from matchlog.projections.rotation.line import Rotation


class SeatRow(Struct):
    seat: Annotated[int, Column("Seat")]
    player: str
    name: Annotated[str, Column("Player")]
    hero: Annotated[HeroId, Column("Hero")]
    position: Annotated[Vector | None, Column("Position", list, detail=True)]
    facing: Vector | None
    camera_target: Annotated[Vector, Column("Camera at", list, detail=True)]
    camera_distance: Annotated[float, Column("Distance", detail=True)]


class StandsView(Struct):
    seats: list[SeatRow]
    waiting_for_hero: list[str]
    enabled: bool
    """Whether the rotation is on, and with stands."""


class Stands(Projection):
    """A seat is kept through a death or a swap, so that its player goes back to the same one."""

    name = "stands"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self._rotation = state[Rotation]
        self._heroes = state[Heroes]
        self.seats: dict[int, HoldOrdered] = {}
        self.taken: set[int] = set()
        self.lowest_free = 0
        self.in_doubt: set[int] = set()
        """Those who may need an order. The stands' timer looks at nobody else, and empties this when done."""

    @property
    def enabled(self) -> bool:
        return self._rotation.settings is not None and self._rotation.settings.stands

    def belongs(self, player: int) -> bool:
        """Whether the player belongs in the stands now."""
        fight = self._rotation.running
        return self.enabled and self._rotation.takes_part(player) and not (fight and player in fight.fighters)

    def waiting(self) -> list[int]:
        rotation = self._rotation
        return list(
            filter(self.belongs, [*rotation.line.players, *rotation.sitting_out, *rotation.spectators])
        )

    def is_seated(self, player: int) -> bool:
        hero = self._heroes.of_player.get(player)
        return hero is not None and hero.seated_by is not None and hero.seated_by is self.seats.get(player)

    @handles(RotationConfigured, FightSeated, FightSettled, FightVoided)
    def _doubt_everyone(self, event: RotationConfigured | FightSeated | FightSettled | FightVoided) -> None:
        self.in_doubt.update(self._heroes.of_player)

    @handles(PlayerJoined, PlayerIdentified, PlayerMoved)
    def _doubt_player(self, event: PlayerJoined | PlayerIdentified | PlayerMoved) -> None:
        self._doubt(event.player)

    @handles(HeroSpawned, HeroOwnerChanged, HeroDied, HeroRevived, ReleaseOrdered)
    def _doubt_owner(
        self, event: HeroSpawned | HeroOwnerChanged | HeroDied | HeroRevived | ReleaseOrdered
    ) -> None:
        if (hero := self._heroes.find(event.hero)) and hero.owner:
            self._doubt(hero.owner)

    @handles(PlayerKilled)
    def _doubt_victim(self, event: PlayerKilled) -> None:
        if event.victim in self._heroes.of_player:
            self.in_doubt.add(event.victim)

    def _doubt(self, player: int) -> None:
        if player in self._heroes.of_player:
            self.in_doubt.add(player)

    @handles(HoldOrdered)
    def _hold(self, event: HoldOrdered) -> None:
        self.seats[event.player] = event
        self.taken.add(event.seat)
        while self.lowest_free in self.taken:
            self.lowest_free += 1

    @handles(ReleaseOrdered, PlayerLeft)
    def _vacate_player(self, event: ReleaseOrdered | PlayerLeft) -> None:
        self._vacate(event.player or 0)

    @handles(FightSeated)
    def _vacate_fighters(self, event: FightSeated) -> None:
        for player in event.sides[0] + event.sides[1]:
            self._vacate(player)

    def _vacate(self, player: int) -> None:
        if order := self.seats.pop(player, None):
            self.taken.discard(order.seat)
            self.lowest_free = min(self.lowest_free, order.seat)

    def in_use(self) -> bool:
        return bool(self.seats)

    def view(self) -> StandsView:
        waiting = self.waiting()
        orders = sorted((self.seats[p] for p in waiting if self.is_seated(p)), key=lambda order: order.seat)
        unseated = [self._roster.key(player) for player in waiting if not self.is_seated(player)]
        return StandsView([self._row(order) for order in orders], unseated, self.enabled)

    def _row(self, order: HoldOrdered) -> SeatRow:
        member = self._roster.member(order.player)
        return SeatRow(
            seat=order.seat,
            player=member.key,
            name=member.label,
            hero=order.hero,
            position=order.position,
            facing=order.facing,
            camera_target=order.camera_target,
            camera_distance=order.camera_distance,
        )


def _layout(view: StandsView) -> Iterator[Block]:
    if view.enabled:
        empty = "Nobody is seated. A waiting player gets a seat once `report_hero` gives them a living hero."
    else:
        empty = "There are no stands. Configure the rotation with `stands` on, and send `report_hero`."
    yield Table("Stands", view.seats, empty=empty)
    if view.waiting_for_hero:
        yield Text(f"Waiting for a living hero: {', '.join(view.waiting_for_hero)}")


STANDS_DISPLAY = Display(Stands, "Stands", layout=_layout)
