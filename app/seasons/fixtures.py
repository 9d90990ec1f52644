"""Finding the game that a match was played for."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from matchlog.commands.competition.lookup import known_game
from matchlog.engine.errors import MatchlogError, quoted
from matchlog.engine.events.competition import Entrant
from matchlog.projections.competition.games import Game
from matchlog.projections.competition.model import Competition
from matchlog.seasons.played import PlayedMatch

# The maps of a series begin within this time of one another, unless it was broken off.
_ONE_SITTING = timedelta(hours=12)
_EARLIEST = timedelta(days=7)


class Wishes(NamedTuple):
    """What the organiser has said about a match. To say anything is to vouch that it is to count."""

    match: int | None = None
    game: int | None = None
    sides: Mapping[str, str] = {}


def game_for(
    played: PlayedMatch, competition: Competition, sides: Mapping[str, Entrant], wishes: Wishes
) -> Game:
    """The game that is wished for, or else the one between the sides that fits the match's time best."""
    number = wishes.game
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
        unplayed.sort(key=lambda game: _misfit(competition, game, began))
        doubts = [None if any(wishes) else _doubt(competition, game, began, theirs) for game in unplayed]
        if doubts and all(doubts):
            raise MatchlogError(
                "not_in_game",
                f"The next game of {names} is game {unplayed[0].number}, but {played.title} {doubts[0]}. "
                "If it belongs there, give the game's number.",
            )
        unplayed = [game for game, doubt in zip(unplayed, doubts, strict=True) if not doubt]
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
    if not (game.is_series and _is_in_sitting(game, began)):
        return False
    return game.result is None or (began < max(_times(game)) and len(game.legs) < game.best_of)


def _is_in_sitting(game: Game, began: datetime) -> bool:
    return any(abs(began - time) <= _ONE_SITTING for time in _times(game))


def _doubt(competition: Competition, game: Game, began: datetime, theirs: list[Game]) -> str | None:
    """Why a match between the right entrants may be only practice. `theirs` are all games of the two."""
    scheduled = competition.timetable.time_of(game.number, game.round)
    early_by = datetime.fromisoformat(scheduled) - began if scheduled else None
    if early_by and early_by > _EARLIEST:
        return f"was played {early_by.days} days before its date"
    bracket = competition.bracket
    if competition.format != "round_robin" and (not bracket or game.number in bracket.by_game):
        rivals = set(game.sides)
        earlier = (
            each
            for each in competition.games.values()
            if each.round < game.round and rivals & set(each.sides)
        )
        is_too_early = any(began < time for each in earlier for time in _times(each))
        return "was played before the games that led to it" if is_too_early else None
    if early_by is None or early_by > _ONE_SITTING:
        for other in theirs:
            if other.result and 0 < len(other.legs) < other.best_of and _is_in_sitting(other, began):
                return f"may be a spare map of game {other.number}"
    return None


def _misfit(competition: Competition, game: Game, began: datetime) -> timedelta:
    """A game with no date at all ranks after those of that day, and before those of other days."""
    scheduled = competition.timetable.time_of(game.number, game.round)
    times = _times(game) or ([datetime.fromisoformat(scheduled)] if scheduled else [])
    return min((abs(began - time) for time in times), default=2 * _ONE_SITTING)
