"""Finding the game that a match was played for."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from matchlog.commands.competition.lookup import known_game
from matchlog.engine.errors import MatchlogError, quoted
from matchlog.engine.events.competition import Entrant
from matchlog.projections.competition.games import Game
from matchlog.projections.competition.model import Competition
from matchlog.seasons.played import PlayedMatch

# The maps of a series begin within this time of one another, unless it was broken off.
_ONE_SITTING = timedelta(hours=12)


def game_for(
    played: PlayedMatch, competition: Competition, sides: Mapping[str, Entrant], number: int | None
) -> Game:
    """The game of this `number`, or else the one between the entrants that fits the match's time best."""
    entrants = list(sides.values())
    names = " and ".join(quoted(competition.names[entrant]) for entrant in entrants)
    if number is not None:
        if not set(entrants) <= set((game := known_game(competition, number)).sides):
            raise MatchlogError("not_in_game", f"Game {number} is not one of {names}.")
        return game
    theirs = [
        game for game in competition.games.values() if set(entrants) <= set(game.sides) and not game.is_bye
    ]
    theirs.sort(key=lambda game: (game.round, game.number))
    unplayed = [game for game in theirs if game.result is None]
    if played.local_time and len(entrants) == 2:
        began = datetime.fromisoformat(played.local_time)
        if lacking := [game for game in theirs if _lacks_a_map_at(game, began)]:
            return lacking[0]
        possible = [game for game in unplayed if not _was_not_yet_paired(competition, game, began)]
        if unplayed and not possible:
            raise MatchlogError(
                "not_in_game",
                f"The next game of {names} is game {unplayed[0].number}, "
                f"but {played.title} was played before the games that led to it.",
            )
        unplayed = sorted(possible, key=lambda game: _misfit(competition, game, began))
    if unplayed:
        return unplayed[0]
    if theirs and len(entrants) == 2:
        last = theirs[-1]
        result = f"it went to {quoted(competition.names[last.winner])}" if last.winner else "nobody won it"
        winner = sides.get(played.outcome().winner or "")
        if last.best_of == 1 and winner and winner != last.winner:
            result += f", but {quoted(competition.names[winner])} won this match"
        raise MatchlogError("not_in_game", f"Game {last.number} of {names} is already decided: {result}.")
    raise MatchlogError("not_in_game", f"As things stand, there is no game of {names} to be played.")


def _times(game: Game) -> list[datetime]:
    matches = (each.match for each in game.maps if each.match and not each.void)
    return [datetime.fromisoformat(match.local_time) for match in matches if match.local_time]


def _lacks_a_map_at(game: Game, began: datetime) -> bool:
    """Whether a series was being played at that time. One that is decided can only lack an earlier map."""
    times = _times(game) if game.is_series else []
    if not any(abs(began - time) <= _ONE_SITTING for time in times):
        return False
    return game.result is None or (began < max(times) and len(game.legs) < game.best_of)


def _was_not_yet_paired(competition: Competition, game: Game, began: datetime) -> bool:
    """A league's games are known from the start. Any other game follows from its entrants' earlier ones."""
    bracket = competition.bracket
    if competition.format == "round_robin" or (bracket and game.number not in bracket.by_game):
        return False
    earlier = (
        each
        for each in competition.games.values()
        if each.round < game.round and set(each.sides) & set(game.sides)
    )
    return any(began < time for each in earlier for time in _times(each))


def _misfit(competition: Competition, game: Game, began: datetime) -> timedelta:
    """A game with no date at all ranks after those of that day, and before those of other days."""
    scheduled = competition.time_of(game.number, game.round)
    times = _times(game) or ([datetime.fromisoformat(scheduled)] if scheduled else [])
    return min((abs(began - time) for time in times), default=2 * _ONE_SITTING)
