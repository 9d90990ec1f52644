"""Live balancing: as few players as will do, from the bigger team only."""

from collections import Counter
from collections.abc import Callable, Collection

from matchlog.commands.balancer.lobby import (
    Lobby,
    Soldier,
    commonest_clan,
    sorted_singly,
    sorted_squads,
    squads_of,
)

Shuffle = Callable[[list[Soldier]], list[Soldier]]

# Each pass that leaves players needed is repeated with one more of these given up.
_PROTECTIONS = ("with_clan", "move_failed", "just_moved", "moved_by_admin", "being_moved", "clan_split")


def balance_live(lobby: Lobby, needed: int, shuffle: Shuffle) -> None:
    plan = _LivePlan(lobby, needed, shuffle)
    for given_up in range(len(_PROTECTIONS) + 1):
        if plan.needed > 0:
            plan.take(_PROTECTIONS[given_up:])


class _LivePlan:
    def __init__(self, lobby: Lobby, needed: int, shuffle: Shuffle) -> None:
        sizes = lobby.sizes()
        self._lobby, self._settings = lobby, lobby.settings
        self._shuffle = shuffle
        self._bigger_side = sizes.index(max(sizes))
        self.needed = min(needed, lobby.capacity - min(sizes))
        self._protections: Collection[str] = ()
        self._arrived_as: dict[int | None, int] = {}
        self._clan_lead = Counter[str | None]()
        for tag, members in lobby.clans().items():
            if self._settings.keep_clans_live and not lobby.is_too_large(members):
                self._clan_lead[tag] = sum(1 if each.side == self._bigger_side else -1 for each in members)

    def take(self, protections: Collection[str]) -> None:
        self._protections = protections
        sort, keep_squads = self._settings.live_sort, self._settings.keep_squads_live
        if self._settings.join_clans_live:
            self._take_to_clans()
        pool = self._pool()
        for soldier in sorted_singly([each for each in pool if each.group is None or not keep_squads], sort):
            if self.needed and self._may_go(soldier, soldier.clan):
                self._move([soldier], None, "squadless" if keep_squads else "by_sort")
        for squad in sorted_squads(squads_of(pool), sort) if keep_squads else ():
            if self.needed:
                self._take_from(squad)

    def _pool(self) -> list[Soldier]:
        return [each for each in self._lobby.soldiers if each.side == self._bigger_side]

    def _take_to_clans(self) -> None:
        """Those whose clan is mostly on the other team go first, and of them those who break no squad."""
        apart = [each for each in self._pool() if self._clan_lead[each.clan] < 0]

        def kept_squad(soldier: Soldier) -> int | None:
            return soldier.group if self._settings.keep_squads_live else None

        by_sort = sorted_singly(apart, self._settings.live_sort)
        for soldier in sorted(by_sort, key=lambda each: kept_squad(each) is not None):
            if self.needed and self._may_go(soldier, soldier.clan):
                squad = kept_squad(soldier)
                self._move([soldier], None if squad is None else self._arrival(squad), "to_clan")

    def _take_from(self, squad: list[Soldier]) -> None:
        group = squad[0].group
        if len(squad) <= self.needed and not any(self._protection(each, None) for each in squad):
            clan = commonest_clan(squad)
            if all([self._may_go(each, clan) for each in squad]):  # noqa: C419 - each is noted as passed over
                self._move(squad, self._arrival(group), "whole_squad")
            return
        for soldier in self._shuffle(squad):
            if self.needed and self._may_go(soldier, soldier.clan):
                self._move([soldier], self._arrival(group), "split_squad")

    def _arrival(self, group: int | None) -> int:
        """The group in which the players from one squad arrive together."""
        if group not in self._arrived_as:
            self._arrived_as[group] = self._lobby.new_group()
        return self._arrived_as[group]

    def _protection(self, soldier: Soldier, clan: str | None) -> str | None:
        if soldier.pinned or soldier.spared in self._protections:
            return soldier.pinned or soldier.spared
        return "with_clan" if "with_clan" in self._protections and self._clan_lead[clan] > 0 else None

    def _may_go(self, soldier: Soldier, clan: str | None) -> bool:
        if protection := self._protection(soldier, clan):
            self._lobby.pass_over(soldier, protection)
        return protection is None

    def _move(self, soldiers: list[Soldier], group: int | None, reason: str) -> None:
        self._lobby.place(soldiers, 1 - self._bigger_side, reason, self._settings.live_sort)
        self.needed -= len(soldiers)
        for soldier in soldiers:
            soldier.group = group
            soldier.despite = self._lobby.passed_over.get(soldier.stats.player)
            if soldier.clan in self._clan_lead:
                self._clan_lead[soldier.clan] -= 2
