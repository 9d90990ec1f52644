"""The round balance that moves the fewest players to make the teams even, within a tolerance."""

from math import fsum

from matchlog.commands.balancer.aims import aim_of
from matchlog.commands.balancer.deal import halves_of
from matchlog.commands.balancer.lobby import Lobby, Soldier, grouped, squads_of
from matchlog.commands.balancer.search import Party, search
from matchlog.projections.balancer.live_cycle import players_needed


def move_fewest(lobby: Lobby) -> None:
    """Clans, and then squads, are given up only if the head count cannot be evened with them whole."""
    _divide_large_clans(lobby)
    settings = lobby.settings
    reason = "even_chance" if lobby.aims_at_chance else "fewest_moves"
    keeping = (settings.keep_squads_round, settings.keep_clans_round)
    for squads, clans in dict.fromkeys([keeping, (keeping[0], False), (False, False)]):
        parties = [party for party in _parties(lobby, squads, clans) if not any(map(_is_fixed, party))]
        if (chosen := _search(lobby, parties, squads)) is None:
            continue
        for party in (parties[index] for index in chosen):
            lobby.place(party, 1 - party[0].side, reason)
            for squad in squads_of(party):
                group = lobby.new_group() if squads else None
                for soldier in squad:
                    soldier.group = group
        return


def _is_fixed(soldier: Soldier) -> bool:
    return bool(soldier.pinned or soldier.spared == "clan_split")


def _divide_large_clans(lobby: Lobby) -> None:
    for members in filter(lobby.is_too_large, lobby.clans().values()):
        for side, half in enumerate(halves_of(members)):
            for soldier in half:
                soldier.spared = "clan_split"
                if soldier.side != side:
                    soldier.group = None
                    lobby.place([soldier], side, "clan_split")


def _parties(lobby: Lobby, keep_squads: bool, keep_clans: bool) -> list[list[Soldier]]:
    """The players who move or stay as one. Clan mates who are already apart are not brought together."""
    party_of = {soldier: number for number, soldier in enumerate(lobby.soldiers)}
    bonds = squads_of(lobby.soldiers) if keep_squads else []
    if keep_clans:
        bonds += grouped(lobby.soldiers, lambda each: (each.clan, each.side) if each.clan else None).values()
    for bond in bonds:
        joined = {party_of[soldier] for soldier in bond}
        party_of |= {soldier: min(joined) for soldier, party in party_of.items() if party in joined}
    return list(grouped(lobby.soldiers, party_of.__getitem__).values())


def _search(lobby: Lobby, parties: list[list[Soldier]], keep_squads: bool) -> list[int] | None:
    settings, sizes = lobby.settings, lobby.sizes()
    free_squads = [max(0, settings.squads_per_team - len(squads_of(lobby.on_side(side)))) for side in (0, 1)]
    allowed_shifts = [
        shift
        for shift in range(-sizes[1], sizes[0] + 1)
        if max(after := (sizes[0] - shift, sizes[1] + shift)) <= lobby.capacity
        and not players_needed(after, settings.balance_threshold)
    ]
    aim = aim_of(lobby, allowed_shifts)
    totals = [
        Party(
            side=party[0].side,
            players=len(party),
            skill=fsum(aim.strengths[each] for each in party),
            squads=len(squads_of(party)) if keep_squads else 0,
        )
        for party in parties
    ]
    return search(totals, aim.targets, aim.tolerance, squads=range(-free_squads[0], free_squads[1] + 1))
