"""The orders that keep waiting players in the stands and everyone else out of them."""

from collections.abc import Iterable, Iterator
from itertools import count

from msgspec.structs import replace

from matchlog.engine.events.base import Event
from matchlog.engine.events.heroes import HeroId
from matchlog.engine.events.rotation import HoldOrdered, ReleaseOrdered, RespawnOrdered, RotationSettings
from matchlog.engine.state import State
from matchlog.engine.system import Timer
from matchlog.projections.heroes import Heroes
from matchlog.projections.roster import Roster
from matchlog.projections.rotation.line import Rotation
from matchlog.projections.rotation.stands import Stands


def releases(state: State, players: Iterable[int]) -> Iterator[Event]:
    for player in players:
        if (hero := state[Heroes].of_player.get(player)) and hero.held:
            yield ReleaseOrdered(hero.id, player)


def _orders(state: State) -> Iterator[Event]:
    """Someone with no hero is passed over, and so is seated as soon as the game reports one."""
    settings, heroes, stands = state[Rotation].settings, state[Heroes].of_player, state[Stands]
    if settings is None or not heroes:
        return
    waiting = dict.fromkeys(stands.waiting())
    yield from releases(state, (player for player in state[Roster].present if player not in waiting))
    taken = {order.seat for order in stands.seats.values()}
    free = (seat for seat in count() if seat not in taken)
    for player in waiting:
        hero, last = heroes.get(player), stands.seats.get(player)
        if hero and not hero.alive and not hero.respawn_ordered:
            yield RespawnOrdered(player, hero.id)
        elif hero and hero.alive and not (last and stands.is_seated(player) and _still_right(last, settings)):
            yield _hold(player, hero.id, last.seat if last else next(free), settings)


def _hold(player: int, hero: HeroId, seat: int, settings: RotationSettings) -> HoldOrdered:
    """With more players than places, places are shared: held heroes cannot be pushed."""
    place = settings.seats[seat % len(settings.seats)] if settings.seats else None
    position, facing = (place.position, place.facing) if place else (None, None)
    return HoldOrdered(player, hero, seat, settings.camera_target, settings.camera_distance, position, facing)


def _still_right(order: HoldOrdered, settings: RotationSettings) -> bool:
    return replace(order, at_ms=-1) == _hold(order.player, order.hero, order.seat, settings)


def _due(state: State) -> int | None:
    """A deadline in the past fires straight after the event that made the orders necessary."""
    stands = state[Stands]
    stands.known_in_order = stands.known_in_order or next(_orders(state), None) is None
    return None if stands.known_in_order else 0


STANDS_TIMER = Timer(_due, lambda context: _orders(context.state))
