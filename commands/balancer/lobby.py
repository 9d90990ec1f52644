"""The two teams as a plan sees them. Planning changes a lobby, never the session's state."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from math import fsum
from typing import TypeVar

from matchlog.engine.events.balancer import PassedOver, StatsRow
from matchlog.engine.events.balancer_settings import BalancerSettings
from matchlog.projections.balancer.live_cycle import players_needed
from matchlog.projections.balancer.skills import skill_gap
from matchlog.projections.ratings import Rating, win_chance

_Key = TypeVar("_Key")


@dataclass(eq=False)
class Soldier:
    """A player in a plan. Sides are 0 and 1, and `group` stands for a squad until it gets a number."""

    stats: StatsRow
    home_side: int
    home_squad: int | str = 0
    clan: str | None = None
    """The clan's tag, only where the clan has two members on the server."""
    skill: float = 1
    rank: float = 1
    rating: Rating | None = None
    pinned: str | None = None
    """Why the player may not be moved."""
    spared: str | None = None
    """Why anybody else should be moved first."""
    side: int = field(init=False)
    group: int | None = None
    reason: str = ""
    sort: str | None = None
    despite: str | None = None

    def __post_init__(self) -> None:
        self.side = self.home_side


class Lobby:
    """Both teams. Ties go by join order for `soldiers`, and by team and squad for groups."""

    def __init__(self, soldiers: list[Soldier], settings: BalancerSettings) -> None:
        self.soldiers = soldiers
        self.settings = settings
        self.capacity = settings.max_players // 2
        self.passed_over: dict[int, str] = {}
        self.placed: list[Soldier] = []
        """The players whom the plan has placed, in the order in which they get squads."""
        squads = sorted({_home(each) for each in soldiers if each.home_squad})
        numbers = {squad: number for number, squad in enumerate(squads)}
        for soldier in soldiers:
            soldier.group = numbers.get(_home(soldier))
        self._groups_made = self.home_groups = len(squads)

    def new_group(self) -> int:
        self._groups_made += 1
        return self._groups_made - 1

    def sizes(self) -> list[int]:
        second = sum(soldier.side for soldier in self.soldiers)
        return [len(self.soldiers) - second, second]

    def needed(self) -> int:
        return players_needed(self.sizes(), self.settings.balance_threshold)

    def on_side(self, side: int) -> list[Soldier]:
        return [each for each in self.soldiers if each.side == side]

    def skill_gap(self) -> float:
        return skill_gap(*([each.skill for each in self.on_side(side)] for side in (0, 1)))

    def ratings(self, side: int) -> list[Rating]:
        """Someone with no career counts as a newcomer."""
        return [each.rating or Rating() for each in self.on_side(side)]

    def win_chance(self) -> float | None:
        """The first team's chance, or None if no player has a career to tell it from."""
        if not any(each.rating for each in self.soldiers):
            return None
        return round(win_chance(self.ratings(0), self.ratings(1)), 3)

    @property
    def aims_at_chance(self) -> bool:
        return (
            self.settings.round_aim == "chance" and len(self.soldiers) > 1 and self.win_chance() is not None
        )

    def clans(self) -> dict[str, list[Soldier]]:
        return grouped(self.soldiers, lambda soldier: soldier.clan)

    def is_too_large(self, members: Sequence[Soldier]) -> bool:
        return 0 < self.settings.max_clan_size < len(members)

    def place(self, soldiers: Iterable[Soldier], side: int, reason: str, sort: str | None = None) -> None:
        for soldier in soldiers:
            soldier.side = side
            soldier.reason, soldier.sort = reason, sort
            self.placed.append(soldier)

    def pass_over(self, soldier: Soldier, reason: str) -> None:
        self.passed_over.setdefault(soldier.stats.player, reason)

    def left_in_place(self) -> tuple[PassedOver, ...]:
        moved = {each.stats.player for each in self.soldiers if each.side != each.home_side}
        return tuple(
            PassedOver(player, why) for player, why in self.passed_over.items() if player not in moved
        )


def _home(soldier: Soldier) -> tuple[int, bool, int | str]:
    return soldier.home_side, isinstance(soldier.home_squad, str), soldier.home_squad


def grouped(soldiers: Iterable[Soldier], key: Callable[[Soldier], _Key | None]) -> dict[_Key, list[Soldier]]:
    """The players by their key, without those whose key is None."""
    groups: dict[_Key, list[Soldier]] = {}
    for soldier in soldiers:
        if (name := key(soldier)) is not None:
            groups.setdefault(name, []).append(soldier)
    return groups


def squads_of(soldiers: Iterable[Soldier]) -> list[list[Soldier]]:
    groups = grouped(soldiers, lambda soldier: soldier.group)
    return [groups[number] for number in sorted(groups)]


def commonest_clan(squad: Iterable[Soldier]) -> str | None:
    tags = Counter(soldier.clan for soldier in squad if soldier.clan)
    return max(tags, key=tags.__getitem__, default=None)


def sorted_squads(squads: Iterable[list[Soldier]], sort: str) -> list[list[Soldier]]:
    """The squads in the order of a sort such as `kdr_desc_round`."""
    figure, direction = sort.split("_")[:2]
    return sorted(squads, key=lambda squad: _sort_value(squad, figure), reverse=direction == "desc")


def sorted_singly(soldiers: Iterable[Soldier], sort: str) -> list[Soldier]:
    return [soldier for [soldier] in sorted_squads(([soldier] for soldier in soldiers), sort)]


def _sort_value(squad: list[Soldier], figure: str) -> float:
    if figure == "kdr":
        return (_sort_value(squad, "kills") + 1) / (_sort_value(squad, "deaths") + 1)
    holders = squad if figure in ("skill", "rank") else [soldier.stats for soldier in squad]
    field_name = "joined_at_ms" if figure == "time" else figure
    return fsum(getattr(each, field_name) for each in holders) / len(squad)
