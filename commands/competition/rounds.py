"""The rounds of the formats that are ranked by a table."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, zip_longest

from matchlog.commands.competition.circle import circle
from matchlog.commands.competition.swiss import swiss_bracket, swiss_round
from matchlog.engine.context import Dice
from matchlog.engine.events.competition import Change, Entrant, GamesVoided, Pair, Pairing, RoundPaired
from matchlog.projections.competition.league_table import LeagueTable
from matchlog.projections.competition.model import Competition
from matchlog.projections.competition.pools import still_playing

GetDice = Callable[[], Dice]
"""Gives the dice. It is called only for a draw, since each use of the dice is recorded."""


def league_schedule(competition: Competition) -> Iterator[Change]:
    """The whole schedule of a round robin, or of all groups side by side."""
    options = competition.options
    best_of = options.group_best_of or options.best_of
    numbers = count(1)

    def schedule(entrants: list[Entrant]) -> list[list[tuple[Entrant, Entrant]]]:
        rounds = list(circle(entrants))
        return rounds + [[(b, a) for a, b in pairs] for pairs in rounds * (options.meetings - 1)]

    schedules = map(schedule, competition.groups or [list(competition.seeds)])
    for round, groups in enumerate(zip_longest(*schedules, fillvalue=()), 1):
        games = [Pairing(next(numbers), pair, best_of) for pairs in groups for pair in pairs]
        yield RoundPaired(competition.name, round, tuple(games))


def pairs_for(competition: Competition, round: int, table: LeagueTable, get_dice: GetDice) -> list[Pair]:
    if competition.format == "swiss_round":
        return swiss_round(competition, round, table)
    if competition.format == "swiss_bracket":
        return swiss_bracket(competition, round, table)
    if not (playing := still_playing(competition, round, table)):
        return []
    shuffled = get_dice().shuffled(playing)
    games = min(competition.options.amount or len(playing), len(playing) // 2)
    # Those who have sat out the most get their turn first.
    chosen = set(sorted(shuffled, key=lambda entrant: len(table.records[entrant].opponents))[: 2 * games])
    sides = [entrant for entrant in shuffled if entrant in chosen]
    return list(zip(sides[::2], sides[1::2], strict=True))


def pairing_events(
    competition: Competition, round: int, pairs: Sequence[Pair], table: LeagueTable
) -> list[Change]:
    """Makes `pairs` the round. Of any games that it has already, those that stay the same are kept."""
    options = competition.options

    def best_of(pair: Pair) -> int:
        tallies = [table.records[side].tally for side in pair if side]
        decides = any(won + 1 == options.wins or lost + 1 == options.losses for won, lost in tallies)
        return (
            options.decider_best_of if decides and competition.format == "swiss_bracket" else options.best_of
        )

    before = {(frozenset(game.sides), game.best_of): game.number for game in competition.games_of(round)}
    wanted = {(frozenset(pair), best_of(pair)): pair for pair in pairs}
    numbers = count(competition.last_game + 1)
    voided = tuple(number for key, number in before.items() if key not in wanted)
    games = tuple(Pairing(next(numbers), pair, key[1]) for key, pair in wanted.items() if key not in before)
    events: list[Change] = [GamesVoided(competition.name, voided)] if voided else []
    return [*events, RoundPaired(competition.name, round, games)] if games else events
