"""Every kill, with the match that it counts in."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator

from matchlog.engine.events.play import PlayerKilled
from matchlog.engine.state import Projection, State, handles
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.matches.model import Match
from matchlog.projections.matches.views import Duel
from matchlog.projections.roster import Roster


class Kills(Projection):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster, self._history = state[Roster], state[MatchHistory]
        self._all: list[tuple[int, PlayerKilled]] = []

    @handles(PlayerKilled)
    def _note(self, event: PlayerKilled) -> None:
        self._all.append((self.state.version, event))

    def judged(self) -> Iterator[tuple[int, PlayerKilled, Match | None]]:
        """Only later events tell whether a kill was warm-up, or was undone."""
        matches = self._history.listed()
        for version, kill in self._all:
            opened = bisect_right(matches, version, key=lambda match: match.opened_version)
            match = matches[opened - 1] if opened else None
            counts = match and match.counts_play(version, (kill.killer, kill.victim), kill.cause)
            yield version, kill, match if counts else None

    def duels(self) -> list[list[Duel]]:
        """For each listed match, who killed whom how often."""
        kills: list[list[PlayerKilled]] = [[] for _ in self._history.listed()]
        for _, kill, match in self.judged():
            if match:
                kills[match.number - 1].append(kill)
        return [duels_among(each, self._roster) for each in kills]


def duels_among(kills: Iterable[PlayerKilled], roster: Roster) -> list[Duel]:
    counts = Counter(
        (kill.killer, kill.victim)
        for kill in kills
        if kill.killer is not None and kill.killer != kill.victim and kill.cause != "bomb"
    )
    return [Duel(roster.key(killer), roster.key(victim), n) for (killer, victim), n in counts.items()]
