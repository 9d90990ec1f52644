"""Pairing a round of either Swiss format."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import TypeVar

from matchlog.commands.competition.circle import circle, first_without_rematch
from matchlog.commands.competition.rematches import BYE, LeadersFirst, Pairs, RematchRemover
from matchlog.engine.events.competition import Entrant, Options, Pair
from matchlog.projections.competition.league_table import LeagueTable, tied_blocks
from matchlog.projections.competition.model import Competition
from matchlog.projections.competition.pools import Tally, record_pools, still_playing

_Item = TypeVar("_Item")
Met = Mapping[Entrant, Sequence[Entrant]]
PoolPairer = Callable[[Tally, list[Entrant], Met], Sequence[tuple[Entrant, Entrant]]]

# Valve's order of preference for a pool of six, by rank in the pool.
_PRIORITY_TABLE = (
    "16 25 34, 16 24 35, 15 26 34, 15 24 36, 14 26 35, 14 25 36, 16 23 45, 15 23 46, "
    "13 26 45, 13 25 46, 14 23 56, 13 24 56, 12 36 45, 12 35 46, 12 34 56"
)
_FIRST_ROUND_BY_TABLE = 4
# Enough to try every pairing of a pool of ten. Larger pools than that have room for a matching.
MAX_CANDIDATES = 1000
_LARGEST_SEARCHED_POOL = 32


def _opponents(table: LeagueTable) -> Met:
    return {entrant: record.opponents for entrant, record in table.records.items()}


def _halves(pool: Sequence[_Item], folded: bool = False) -> list[tuple[_Item, _Item]]:
    """The top half against the bottom half: in order, or best against worst."""
    top, bottom = pool[: len(pool) // 2], pool[len(pool) // 2 :]
    return list(zip(top, bottom[::-1] if folded else bottom, strict=True))


def _bye_order(ranked: Sequence[Entrant], table: LeagueTable) -> list[Entrant]:
    """The entrants with the fewest byes, lowest placed first; nobody in an even field."""
    fewest = min(table.records[entrant].byes for entrant in ranked)
    return [each for each in reversed(ranked) if table.records[each].byes == fewest and len(ranked) % 2]


def _evened(pools: Sequence[list[Entrant]], without: Sequence[Entrant]) -> Iterator[list[Entrant]]:
    """The pools made even: the last entrant of an odd pool goes down to head the next."""
    carried: list[Entrant] = []
    for pool in pools:
        evened = carried + [entrant for entrant in pool if entrant not in without]
        carried = [evened.pop()] if len(evened) % 2 else []
        yield evened


def swiss_round(competition: Competition, round: int, table: LeagueTable) -> list[Pair]:
    playing = still_playing(competition, round, table)
    options = competition.options
    met = _opponents(table)
    if not playing:
        return []
    points = {entrant: table.records[entrant].points for entrant in playing}
    pools = tied_blocks(playing, points.__getitem__)
    # rstt benches one of each odd pool, which is not worth following.
    if options.compat and not any(len(pool) % 2 for pool in pools):
        return [pair for pool in reversed(pools) for pair in first_without_rematch(circle(pool), met)]
    for_bye = (
        _bye_order([each for each in table.order() if each in points], table) if len(playing) % 2 else []
    )
    folded = round == 1 and options.first_round == "1v16"
    ideal = [pair for pool in _evened(pools, for_bye[:1]) for pair in _halves(pool, folded)]
    remover = RematchRemover if competition.has_first_rules else LeadersFirst
    pairs = remover(points, met, for_bye).without_rematches(
        ideal + [(entrant, BYE) for entrant in for_bye[:1]]
    )
    return [(first, second or None) for first, second in pairs]


def swiss_bracket(
    competition: Competition, round: int, table: LeagueTable, pair_pool: PoolPairer | None = None
) -> list[Pair]:
    """A round's pairs. A pool is odd only after a double forfeit, or a correction of an earlier round."""
    pools = record_pools(competition, round, table)
    met = _opponents(table)
    if not pools:
        return []
    resting = _bye_order([entrant for pool in pools.values() for entrant in pool], table)[:1]
    pairs: list[Pair] = []
    for tally, pool in zip(pools, _evened(list(pools.values()), resting), strict=True):
        if pool:
            pairs += (
                pair_pool(tally, pool, met)
                if pair_pool
                else pool_pairs(competition.options, round, pool, met)
            )
    return pairs + [(entrant, None) for entrant in resting]


def candidates(
    options: Options, round: int, pool: Sequence[Entrant], met: Met | None = None
) -> Iterator[Pairs]:
    """A pool's pairings in order of preference. With `met`, some that hold a rematch are passed over."""
    if options.compat:
        return circle(pool)
    if round == 1:
        return iter([_halves(pool, options.first_round == "1v16")])
    if len(pool) == 6 and round >= _FIRST_ROUND_BY_TABLE:
        rows = (row.split() for row in _PRIORITY_TABLE.split(","))
        return ([(pool[int(pair[0]) - 1], pool[int(pair[1]) - 1]) for pair in row] for row in rows)
    if len(pool) > _LARGEST_SEARCHED_POOL:
        return iter([_halves(pool, folded=True)])
    return (
        pairs for pairs in islice(_best_takes_worst(pool, met or {}), MAX_CANDIDATES) if pairs is not None
    )


def pool_pairs(options: Options, round: int, pool: Sequence[Entrant], met: Met) -> Pairs:
    pairs = list(first_without_rematch(candidates(options, round, pool, met), met)) or _halves(
        pool, folded=True
    )
    return pairs if options.compat else RematchRemover(dict.fromkeys(pool, 0), met).without_rematches(pairs)


def _best_takes_worst(pool: Sequence[Entrant], met: Met) -> Iterator[Pairs | None]:
    """A pool's pairings by backtracking, with None for each dead end so that the caller can bound it."""
    if not pool:
        yield []
        return
    best, *rest = pool
    fresh = [entrant for entrant in reversed(rest) if entrant not in met.get(best, ())]
    if not fresh:
        yield None
    for opponent in fresh:
        for others in _best_takes_worst([entrant for entrant in rest if entrant != opponent], met):
            yield None if others is None else [(best, opponent), *others]
