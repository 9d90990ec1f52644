"""When games are to be played."""

from collections.abc import Iterable

from matchlog.engine.events.competition import GamesScheduled
from matchlog.projections.competition.games import Game


class Timetable:
    def __init__(self) -> None:
        self.by_game: dict[int, str | None] = {}
        self.by_round: dict[int, str | None] = {}

    def note(self, event: GamesScheduled) -> None:
        if event.game is not None:
            self.by_game[event.game] = event.local_time
        elif event.round is not None:
            self.by_round[event.round] = event.local_time

    def time_of(self, game: int, round: int) -> str | None:
        return self.by_game.get(game) or self.by_round.get(round)

    def in_order(self, games: Iterable[Game]) -> Iterable[Game]:
        """The games that have a time change places so that they follow it. The others keep theirs."""
        if not (self.by_game or self.by_round):
            return games
        listed = list(games)
        times = {game.number: time for game in listed if (time := self.time_of(game.number, game.round))}
        dated = iter(
            sorted((game for game in listed if game.number in times), key=lambda game: times[game.number])
        )
        return (next(dated) if game.number in times else game for game in listed)
