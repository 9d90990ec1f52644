"""Who is to be paired in the next round, where a round waits for the one before."""

from typing import NamedTuple

from matchlog.engine.events.competition import Entrant
from matchlog.projections.competition.league_table import LeagueTable, tied_blocks
from matchlog.projections.competition.model import UNKNOWN, Competition

Tally = tuple[int, int]


class LowerRound(NamedTuple):
    """A round of the lower bracket, in which None stands for a bye."""

    round: int
    survivors: list[Entrant | None]
    dropped: list[Entrant | None]


class WaitingRound(NamedTuple):
    round: int
    entrants: list[Entrant | None]


def next_lower_round(competition: Competition) -> LowerRound | None:
    """The round of a lower bracket that waits for `pair_round`, once everyone in it is known."""
    pools = competition.bracket.lower_pools if competition.bracket and competition.options.own_pairing else {}
    round = next((round for round in pools if round not in competition.arranged), None)
    if round is None:
        return None
    survivors, dropped = ([competition.occupant(source) for source in pool] for pool in pools[round])
    return None if UNKNOWN in survivors + dropped else LowerRound(round, survivors, dropped)


def still_playing(competition: Competition, round: int, table: LeagueTable) -> list[Entrant]:
    """A round's entrants by seed, if it is played. A Swiss bracket keeps the withdrawn to fill its pools."""
    if competition.format == "swiss_bracket":
        options = competition.options
        tallies = {entrant: record.tally for entrant, record in table.records.items()}
        return [each for each, (won, lost) in tallies.items() if won < options.wins and lost < options.losses]
    present = [entrant for entrant in competition.seeds if entrant not in competition.withdrawn]
    return present if len(present) > 1 and round <= (competition.planned_rounds or 0) else []


def round_to_pair(competition: Competition) -> WaitingRound | None:
    """The round that waits for `pair_round`, and who is in it."""
    if lower := next_lower_round(competition):
        return WaitingRound(lower.round, lower.survivors + lower.dropped)
    if (
        competition.bracket
        or competition.unplayed
        or not (competition.started and competition.options.own_pairing)
    ):
        return None
    round = competition.last_round + 1
    entrants = still_playing(competition, round, competition.table())
    return WaitingRound(round, list(entrants)) if entrants else None


def record_pools(competition: Competition, round: int, table: LeagueTable) -> dict[Tally, list[Entrant]]:
    """The Swiss bracket's pools, best record first. Each is in Valve's order of rank, or in rstt's order."""
    playing = set(still_playing(competition, round, table))
    if competition.options.compat:
        seen = [side for game in competition.games_of(round - 1) for side in game.sides if side]
        blocks = tied_blocks([*seen, *competition.seeds], lambda entrant: table.records[entrant].margin)
    else:
        blocks = table.blocks(by_margin=True, tie_breaks=["difficulty"])
    pools: dict[Tally, list[Entrant]] = {}
    for entrant in (entrant for block in blocks for entrant in block if entrant in playing):
        pools.setdefault(table.records[entrant].tally, []).append(entrant)
    return pools
