"""The documented round balance: pool both teams, and deal them out again."""

from matchlog.commands.balancer.lobby import Lobby, Soldier, sorted_singly, sorted_squads, squads_of


def deal(lobby: Lobby, loser: int) -> None:
    settings, sort = lobby.settings, lobby.settings.round_sort
    if not settings.keep_squads_round:
        for soldier in lobby.soldiers:
            soldier.group = None
    clan_of_group = _pack_clans(lobby)
    _dissolve_surplus(lobby, clan_of_group)
    squads = sorted_squads(squads_of(lobby.soldiers), sort)
    squads.sort(key=lambda squad: squad[0].group not in clan_of_group)
    squadless = sorted_singly((each for each in lobby.soldiers if each.group is None), sort)
    parties = squads + [[each] for each in squadless]

    sizes = [0, 0]
    clan_sides: dict[tuple[str, int], int] = {}
    # Those who may not move are dealt first, with their squads, to where they are.
    for party in sorted(parties, key=lambda party: _pinned_side(party) is None):
        clan, side = clan_of_group.get(party[0].group), _pinned_side(party)
        if side is None and clan:
            tag, half = clan
            other_half = clan_sides.get((tag, 1 - half))
            side = clan_sides.get(clan, None if other_half is None else 1 - other_half)
        if side is None:
            side = loser if sizes[loser] <= sizes[1 - loser] else 1 - loser
        if clan:
            clan_sides.setdefault(clan, side)
        sizes[side] += len(party)
        lobby.place(party, side, party[0].reason or "dealt", sort)


def _pinned_side(party: list[Soldier]) -> int | None:
    return next((soldier.home_side for soldier in party if soldier.pinned), None)


def _pack_clans(lobby: Lobby) -> dict[int | None, tuple[str, int]]:
    """Puts clans into new squads. Gives each such squad's clan, and its half if the clan is divided."""
    clan_of_group: dict[int | None, tuple[str, int]] = {}
    size = lobby.settings.squad_size
    for tag, members in lobby.clans().items():
        if divided := lobby.is_too_large(members):
            halves = halves_of(members)
        elif lobby.settings.keep_clans_round:
            side = _pinned_side(members)
            halves = [[each for each in members if not each.pinned or each.home_side == side]]
        else:
            continue
        for half, part in enumerate(halves):
            for start in range(0, len(part), size):
                group = lobby.new_group()
                clan_of_group[group] = (tag, half)
                for soldier in part[start : start + size]:
                    soldier.group = group
                    soldier.reason = "clan_split" if divided else "clan_together"
                    soldier.spared = "clan_split" if divided else soldier.spared
    return clan_of_group


def halves_of(clan: list[Soldier]) -> list[list[Soldier]]:
    """A clan's half for each side. The fewest change sides: those in no squad and the newest first."""
    halves = [[each for each in clan if each.home_side == side] for side in (0, 1)]
    larger, smaller = sorted(halves, key=len, reverse=True)
    free = sorted(
        (each for each in reversed(larger) if not each.pinned), key=lambda each: bool(each.home_squad)
    )
    for soldier in free[: (len(larger) - len(smaller)) // 2]:
        larger.remove(soldier)
        smaller.append(soldier)
    return halves


def _dissolve_surplus(lobby: Lobby, clan_of_group: dict[int | None, tuple[str, int]]) -> None:
    """The smallest ordinary squads give way when there are more squads than both teams have room for."""
    settings, squads = lobby.settings, squads_of(lobby.soldiers)
    surplus = max(0, len(squads) - 2 * settings.squads_per_team) if clan_of_group else 0
    ordinary = sorted((squad for squad in squads if squad[0].group not in clan_of_group), key=len)
    for soldier in (each for squad in ordinary[:surplus] for each in squad):
        gaps = [squad for squad in ordinary[surplus:] if len(squad) < settings.squad_size]
        soldier.group = None
        if gaps and not soldier.pinned:
            gap = min(gaps, key=len)
            soldier.group = gap[0].group
            gap.append(soldier)
