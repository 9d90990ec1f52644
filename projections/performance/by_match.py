"""The `performance_matches` view: each player's score in every match of the session."""

from collections.abc import Iterator
from itertools import groupby
from typing import Annotated

from msgspec import Struct

from matchlog.engine.display import Block, Column, Display, Table, Text
from matchlog.engine.state import Projection, State
from matchlog.engine.words import clock
from matchlog.projections.performance.means import MatchScore
from matchlog.projections.performance.scores import Scores
from matchlog.projections.roster import Roster


class MatchScoreRow(Struct):
    """`total` and `rating` are the player's last ones in the match."""

    match: int
    account: str
    name: Annotated[str, Column("Player")]
    match_mean: Annotated[float, Column("Mean")]
    total: Annotated[float, Column("Total")]
    rating: Annotated[int, Column("Rating")]
    kills: Annotated[int, Column("Kills")]
    assists: Annotated[int, Column("Assists", lambda count: count or None)]
    deaths: Annotated[int | None, Column("Deaths")]
    played_ms: Annotated[int, Column("Played", clock)]


class MatchScoresView(Struct):
    """In the order of the matches, and within each with the highest mean first."""

    game: str | None
    scores: list[MatchScoreRow]


class PerformanceByMatch(Projection):
    name = "performance_matches"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self._scores = state[Scores]

    def in_use(self) -> bool:
        return False

    def view(self) -> MatchScoresView:
        rows = [
            self._row(number, player, kept)
            for number, players in self._scores.of_each_match()
            for player, kept in players.items()
        ]
        return MatchScoresView(self._scores.game, sorted(rows, key=lambda row: (row.match, -row.match_mean)))

    def _row(self, number: int, player: int, kept: MatchScore) -> MatchScoreRow:
        member, score, now_ms = self._roster.member(player), kept.score(), self.state.now_ms
        return MatchScoreRow(
            match=number,
            account=member.key,
            name=member.label,
            match_mean=kept.mean.at(score, now_ms),
            total=score.total(now_ms),
            rating=score.rating(now_ms),
            kills=kept.facts.kills,
            assists=kept.facts.assists,
            deaths=kept.facts.deaths,
            played_ms=kept.mean.time_ms(now_ms),
        )


def _layout(view: MatchScoresView) -> Iterator[Block]:
    for number, rows in groupby(view.scores, lambda row: row.match):
        yield Table(f"Performance in match {number}", list(rows))
    if not view.scores:
        yield Text("Nobody has a score in a match: it takes a kill, a death, a shot or a wound.", "soft")


DISPLAY = Display(
    PerformanceByMatch,
    "Performance in each match",
    {"performance_matches": lambda view: view.scores},
    _layout,
    always_exported=True,
)
