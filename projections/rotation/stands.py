"""The `stands` view: who waits in which seat, held as a bystander."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Struct

from matchlog.engine.display import Block, Column, Display, Table, Text
from matchlog.engine.events import heroes, roster, rotation
from matchlog.engine.events.base import Event
from matchlog.engine.events.play import PlayerKilled
from matchlog.engine.events.roster import PlayerLeft
from matchlog.engine.events.rotation import FightSeated, HoldOrdered, ReleaseOrdered, Vector
from matchlog.engine.state import Projection, State, handles
from matchlog.projections.heroes import Heroes
from matchlog.projections.roster import Roster
from matchlog.projections.rotation.line import Rotation


class SeatRow(Struct):
    seat: Annotated[int, Column("Seat")]
    player: str
    name: Annotated[str, Column("Player")]
    hero: Annotated[heroes.HeroId, Column("Hero")]
    position: Annotated[Vector | None, Column("Position", list, detail=True)]
    facing: Vector | None
    camera_target: Annotated[Vector, Column("Camera at", list, detail=True)]
    camera_distance: Annotated[float, Column("Distance", detail=True)]


class StandsView(Struct):
    seats: list[SeatRow]
    waiting_for_hero: list[str]


class Stands(Projection):
    """A seat is kept through a death or a swap, so that its player goes back to the same one."""

    name = "stands"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self._rotation = state[Rotation]
        self._heroes = state[Heroes]
        self.seats: dict[int, HoldOrdered] = {}
        self.known_in_order = False
        """A cache for the stands' timer, which would otherwise go through every seat after every kill."""

    def waiting(self) -> list[int]:
        """Everyone who belongs in the stands now."""
        rotation = self._rotation
        if rotation.settings is None or not rotation.settings.stands:
            return []
        fighters = rotation.running.fighters if rotation.running else ()
        return [player for player in rotation.line + rotation.sitting_out if player not in fighters]

    def is_seated(self, player: int) -> bool:
        hero = self._heroes.of_player.get(player)
        return hero is not None and hero.seated_by is not None and hero.seated_by is self.seats.get(player)

    @handles(*heroes.EVENTS, *roster.EVENTS, *rotation.EVENTS)
    def _disturb(self, event: Event) -> None:
        self.known_in_order = False

    @handles(PlayerKilled)
    def _lose_bystander(self, event: PlayerKilled) -> None:
        if event.victim in self._heroes.of_player:
            self.known_in_order = False

    @handles(HoldOrdered)
    def _hold(self, event: HoldOrdered) -> None:
        self.seats[event.player] = event

    @handles(ReleaseOrdered, PlayerLeft)
    def _vacate(self, event: ReleaseOrdered | PlayerLeft) -> None:
        self.seats.pop(event.player or 0, None)

    @handles(FightSeated)
    def _vacate_fighters(self, event: FightSeated) -> None:
        for player in event.sides[0] + event.sides[1]:
            self.seats.pop(player, None)

    def in_use(self) -> bool:
        return bool(self.seats)

    def view(self) -> StandsView:
        waiting = self.waiting()
        orders = sorted((self.seats[p] for p in waiting if self.is_seated(p)), key=lambda order: order.seat)
        unseated = [self._roster.key(player) for player in waiting if not self.is_seated(player)]
        return StandsView([self._row(order) for order in orders], unseated)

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
    yield Table("Stands", view.seats, empty="Nobody is seated.")
    if view.waiting_for_hero:
        yield Text(f"Waiting for a living hero: {', '.join(view.waiting_for_hero)}")


STANDS_DISPLAY = Display(Stands, "Stands", layout=_layout)
