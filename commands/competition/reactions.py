"""What follows from each event. Every step's outcomes lead to the next, until a game is left to play."""

from matchlog.commands.competition.knockout import BracketUpdate, fed_by, walkover
from matchlog.commands.competition.rounds import GetDice, league_schedule, pairing_events, pairs_for
from matchlog.engine.context import Context
from matchlog.engine.events import competition as events
from matchlog.engine.events.competition import Change
from matchlog.engine.system import Reaction
from matchlog.projections.competition.bracket import Bracket
from matchlog.projections.competition.competitions import Competitions
from matchlog.projections.competition.model import Competition
from matchlog.projections.competition.pools import round_to_pair

_SWISS = ("swiss_round", "swiss_bracket")


def outcomes_of(competition: Competition, event: Change, get_dice: GetDice) -> list[Change]:
    if not competition.started:
        return []
    if isinstance(event, events.CompetitionStarted) and (
        competition.groups or competition.format == "round_robin"
    ):
        return list(league_schedule(competition))
    if isinstance(event, events.EntrantReinstated) and (revoked := _revoked(competition, event.entrant)):
        return [events.WalkoversRevoked(competition.name, revoked)]
    if competition.bracket:
        outcomes = _through_bracket(competition, competition.bracket, event)
    else:
        outcomes = _paired_again(competition, event, get_dice)
    return (
        outcomes or _walkovers(competition, event) or _restored(competition) or _next(competition, get_dice)
    )


def _through_bracket(competition: Competition, bracket: Bracket, event: Change) -> list[Change]:
    match event:
        case events.CompetitionStarted() | events.EntrantReinstated():
            slots = set(bracket.entries)
        case events.RoundArranged():
            slots = {slot.index for slot in bracket.slots if slot.round == event.round}
        case events.ResultsReported() | events.WalkoversAwarded():
            slots = fed_by(bracket, (result.game for result in event.results))
        case events.ResultCorrected():
            slots = fed_by(bracket, [event.game])
        case events.WalkoversRevoked() | events.GamesRestored():
            slots = fed_by(bracket, event.games)
        case _:
            return []
    return BracketUpdate(competition, bracket).through(slots)


def _paired_again(competition: Competition, event: Change, get_dice: GetDice) -> list[Change]:
    """A Swiss round is paired the moment the last one ends, so it gives way until it has a result."""
    round = competition.last_round
    match event:
        case events.RoundArranged():
            return pairing_events(competition, event.round, event.pairs, competition.table())
        case events.ResultCorrected(keep_pairings=False):
            is_stale = competition.format in _SWISS and competition.games[event.game].round < round
        case events.EntrantWithdrew(keep_pairings=False) | events.EntrantReinstated():
            is_paired = any(event.entrant in game.sides for game in competition.games_of(round))
            is_present = event.entrant not in competition.withdrawn
            is_stale = competition.format == "swiss_round" and round > 1 and is_paired != is_present
        case _:
            return []
    if not is_stale or any(game.has_begun for game in competition.games_of(round)):
        return []
    table = competition.table(before_round=round)
    must_wait = competition.options.own_pairing or min(competition.unplayed, default=round) < round
    return pairing_events(
        competition, round, [] if must_wait else pairs_for(competition, round, table, get_dice), table
    )


def _revoked(competition: Competition, entrant: events.Entrant) -> tuple[int, ...]:
    """A Swiss or random round's walkovers stand once the next round is paired."""
    is_fixed = competition.bracket or competition.format == "round_robin"
    return tuple(
        game.number
        for game in (competition.games.values() if is_fixed else competition.games_of(competition.last_round))
        if game.walkover and entrant in game.sides and entrant != game.winner
    )


def _walkovers(competition: Competition, event: Change) -> list[Change]:
    if not competition.withdrawn or isinstance(event, events.ResultsReported):
        return []
    unplayed = (competition.games[number] for games in competition.unplayed.values() for number in games)
    results = tuple(result for game in unplayed if (result := walkover(competition, game)))
    return [events.WalkoversAwarded(competition.name, results)] if results else []


def _restored(competition: Competition) -> list[Change]:
    games = tuple(competition.restorable()) if competition.is_restoring else ()
    return [events.GamesRestored(competition.name, games)] if games else []


def _next(competition: Competition, get_dice: GetDice) -> list[Change]:
    if competition.unplayed or competition.over or round_to_pair(competition):
        return []
    if not competition.bracket and competition.format != "round_robin":
        round = competition.last_round + 1
        table = competition.table()
        if pairs := pairs_for(competition, round, table, get_dice):
            return pairing_events(competition, round, pairs, table)
    return [events.CompetitionFinished(competition.name)]


def _react(event: Change, context: Context) -> list[Change]:
    return outcomes_of(context.state[Competitions].by_name[event.competition], event, lambda: context.dice)


REACTIONS = tuple(
    Reaction(kind, _react)
    for kind in (
        events.CompetitionStarted,
        events.EntrantWithdrew,
        events.EntrantReinstated,
        events.RoundArranged,
        events.ResultsReported,
        events.ResultCorrected,
        events.RoundPaired,
        events.WalkoversAwarded,
        events.WalkoversRevoked,
        events.GamesVoided,
        events.GamesRestored,
    )
)
