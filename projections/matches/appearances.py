"""Who played each round, and the last kills of each match, by which a copy of it is known."""

from matchlog.engine.events.matches import MatchRestarted, MatchStarted, RoundEnded, RoundStarted
from matchlog.engine.events.play import PlayerKilled
from matchlog.engine.state import Projection, State, handles
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.matches.model import Match
from matchlog.projections.matches.team_score import progress

_KILLS_KEPT = 12


class Appearances(Projection):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._history = state[MatchHistory]
        self._fighting: set[tuple[int, str]] = set()
        self._in_round: dict[int, set[tuple[int, str]]] = {}
        """Each player with their side at the time, by the version at which the round ended."""
        self._last_kills: dict[int, list[tuple[int, str | None, int]]] = {}
        """By the version at which the match started."""

    @handles(MatchStarted, MatchRestarted)
    def _start_match(self, event: MatchStarted | MatchRestarted) -> None:
        self._fighting.clear()

    @handles(RoundStarted)
    def _start_round(self, event: RoundStarted) -> None:
        self._fighting.clear()

    @handles(PlayerKilled)
    def _kill(self, event: PlayerKilled) -> None:
        match = self._history.current
        if match.ending is None:
            earlier = self.last_kills(match)[: _KILLS_KEPT - 1]
            self._last_kills[match.attempt.start.version] = [
                (event.at_ms, event.weapon, event.victim),
                *earlier,
            ]
        for player in (event.killer, event.victim) if event.killer not in (None, event.victim) else ():
            if player and (entrant := match.entrants.get(player)) and entrant.team:
                self._fighting.add((player, entrant.team))

    @handles(RoundEnded)
    def _end_round(self, event: RoundEnded) -> None:
        entrants = self._history.current.entrants.items()
        present = {(player, each.team) for player, each in entrants if each.team and not each.left}
        self._in_round[self.state.version] = present | self._fighting
        self._fighting.clear()

    def rounds_of(self, match: Match, player: int, side: str) -> tuple[int, ...]:
        """The rounds that the player played for the team that ends on `side`."""
        numbers = (
            number
            for played, number, _ in progress(match)
            if (player, match.side_now(side, played.swapped)) in self._in_round.get(played.end.version, ())
        )
        return tuple(dict.fromkeys(filter(None, numbers)))

    def last_kills(self, match: Match) -> list[tuple[int, str | None, int]]:
        """The time, the weapon and the victim of each, latest first."""
        return self._last_kills.get(match.attempt.start.version, [])
