"""From a planned lobby to single moves, during which no squad or team is ever over its size."""

from collections import Counter, deque
from collections.abc import Iterator
from typing import NamedTuple

from matchlog.commands.balancer.lobby import Lobby, Soldier, grouped

Squads = dict[Soldier, int | str]


class Step(NamedTuple):
    soldier: Soldier
    from_side: int
    squad: int | str
    reason: str


def live_steps(lobby: Lobby) -> list[Step]:
    squads = _number_squads(lobby, dealt=False)
    return [Step(each, each.home_side, squads[each], each.reason) for each in lobby.placed]


def round_steps(lobby: Lobby, winner: int, dealt: bool) -> list[Step]:
    """Players cross without a squad, and are placed in squads afterwards."""
    return [*_crossings(lobby, winner), *_placings(lobby, _number_squads(lobby, dealt))]


def _number_squads(lobby: Lobby, dealt: bool) -> Squads:
    """Each player's squad. One that stays keeps its number; after a deal, those dealt first get one."""
    settings = lobby.settings
    squads: Squads = dict.fromkeys(lobby.soldiers, 0)
    in_turn = list(dict.fromkeys(lobby.placed if dealt else [*_untouched(lobby), *lobby.placed]))
    for side in (0, 1):
        groups = list(
            grouped((each for each in in_turn if each.side == side), lambda each: each.group).values()
        )
        sizes = Counter[int | str]()
        arriving = []
        for turn, group in enumerate(groups):
            number = _number_at_home(lobby, group, side)
            if number and number not in sizes and (not dealt or turn < settings.squads_per_team):
                squads |= dict.fromkeys(group, number)
                sizes[number] = len(group)
            else:
                arriving.append(group)
        without_squad: list[Soldier] = []
        for group in arriving:
            empty = next((n for n in range(1, settings.squads_per_team + 1) if n not in sizes), 0)
            seated = group[: settings.squad_size] if empty and len(sizes) < settings.squads_per_team else []
            squads |= dict.fromkeys(seated, empty)
            sizes.update([empty] * len(seated))
            without_squad += group[len(seated) :]
        _fill_gaps(without_squad, sizes, squads, settings.squad_size)
    return squads


def _untouched(lobby: Lobby) -> list[Soldier]:
    placed = set(lobby.placed)
    return [soldier for soldier in lobby.soldiers if soldier not in placed]


def _number_at_home(lobby: Lobby, group: list[Soldier], side: int) -> int | str:
    """The squad that this group already is on this side, or 0."""
    homes = [each.home_squad if each.home_side == side else 0 for each in group]
    if (group[0].group or 0) < lobby.home_groups or len(set(homes)) == 1:
        return max(homes, key=lambda home: homes.count(home) if home else 0)
    return 0


def _fill_gaps(soldiers: list[Soldier], sizes: Counter[int | str], squads: Squads, squad_size: int) -> None:
    """The smallest squad is filled up first, so that some of those who came together stay so."""
    waiting = deque(soldiers)
    for number in sorted(sizes, key=lambda number: (sizes[number], isinstance(number, str), number)):
        for _ in range(min(squad_size - sizes[number], len(waiting))):
            squads[waiting.popleft()] = number


def _crossings(lobby: Lobby, winner: int) -> Iterator[Step]:
    movers = [each for each in dict.fromkeys(lobby.placed) if each.side != each.home_side]
    into = [deque(each for each in movers if each.side == side) for side in (0, 1)]
    free = [lobby.capacity - sum(each.home_side == side for each in lobby.soldiers) for side in (0, 1)]
    side = winner if free[winner] >= free[1 - winner] else 1 - winner
    for _ in movers:
        if not into[side] or (free[side] <= 0 and into[1 - side]):
            side = 1 - side
        soldier = into[side].popleft()
        yield Step(soldier, soldier.home_side, 0, soldier.reason)
        free[side] -= 1
        side = 1 - side
        free[side] += 1


def _placings(lobby: Lobby, wanted: Squads) -> Iterator[Step]:
    now: Squads = {each: each.home_squad if each.side == each.home_side else 0 for each in lobby.soldiers}
    sizes = Counter((each.side, squad) for each, squad in now.items())
    waiting = sorted((each for each in now if now[each] != wanted[each]), key=lambda each: bool(wanted[each]))

    def has_room(soldier: Soldier) -> bool:
        return not wanted[soldier] or sizes[soldier.side, wanted[soldier]] < lobby.settings.squad_size

    while waiting:
        if soldier := next(filter(has_room, waiting), None):
            squad = wanted[soldier]
            waiting.remove(soldier)
        elif soldier := next((each for each in waiting if now[each]), None):
            # Full squads that swap members: one must step out first.
            squad = 0
        else:
            return
        sizes[soldier.side, now[soldier]] -= 1
        sizes[soldier.side, squad] += 1
        now[soldier] = squad
        yield Step(soldier, soldier.side, squad, "squad_placed" if wanted[soldier] else "squad_dissolved")
