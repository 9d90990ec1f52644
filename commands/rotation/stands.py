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
    if settings is None:
        return
    present, doubted = state[Roster].present, stands.in_doubt
    # One player needs no sorting, which keeps a join from walking the whole lobby.
    if len(doubted) > 1:
        others, waiting = [p for p in present if p in doubted], [p for p in stands.waiting() if p in doubted]
    else:
        others, waiting = [p for p in doubted if p in present], list(filter(stands.belongs, doubted))
    yield from releases(state, (player for player in others if not stands.belongs(player)))
    free = (seat for seat in count(stands.lowest_free) if seat not in stands.taken)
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
    if stands.in_doubt and next(_orders(state), None) is None:
        stands.in_doubt.clear()
    return 0 if stands.in_doubt else None


STANDS_TIMER = Timer(_due, lambda context: _orders(context.state))
