"""The `leaderboard` view of those in the line, and of those who fought the game's own duels."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import asdict

from matchlog.engine.display import Block, Column, Display, Table, columns_of, flag
from matchlog.engine.state import Projection, State
from matchlog.projections.heroes import Heroes
from matchlog.projections.roster import Roster
from matchlog.projections.rotation.arithmetic import Standing, leaderboard
from matchlog.projections.rotation.duels import Duel, Duels
from matchlog.projections.rotation.line import Rotation
from matchlog.projections.rotation.standings import Standings
from matchlog.projections.rotation.view import NO_ROTATION, NOBODY_IN_LINE, StandingRow, rulings_needed


class RankedStanding(StandingRow):
    rank: Annotated[int, Column("Rank")]
    player: str


class LeaderboardRow(RankedStanding, kw_only=True):
    viewer: Annotated[bool, flag("you")]
    hero: Annotated[int | str | None, Column("Hero")]
    activity: str


class LeaderboardView(Struct):
    rows: list[LeaderboardRow]
    ranked: int
    """How many players have a rank, shown or not."""
    rotation_on: bool
    duels_to_rule: list[int]


class Leaderboard(Projection):
    name = "leaderboard"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self._rotation = state[Rotation]
        self._standings = state[Standings]
        self._heroes = state[Heroes]
        self._duels = state[Duels]

    def in_use(self) -> bool:
        return bool(self._players(self._duels.listed()))

    def view(
        self, viewer: str | int | None = None, rows: Annotated[int, Meta(ge=0)] | None = None
    ) -> LeaderboardView:
        duels = self._duels.listed()
        standings, players = self._standings.with_duels(duels), self._players(duels)
        member = self._roster.find(str(viewer)) if viewer is not None else None
        own = member.number if member else None
        ranked = leaderboard(players, standings, len(players))
        ranks = {player: rank for rank, player in enumerate(ranked, 1)}
        count = self._standings.settings.leaderboard_rows if rows is None else rows
        return LeaderboardView(
            rows=[
                self._row(player, standings[player], ranks[player], is_viewer=player == own)
                for player in leaderboard(ranked, standings, count, own)
            ],
            ranked=len(ranked),
            rotation_on=self._rotation.settings is not None,
            duels_to_rule=[duel.match for duel in duels if duel.needs_ruling],
        )

    def _players(self, duels: list[Duel]) -> list[int]:
        duellists = [player for duel in duels if not duel.needs_ruling for player in duel.fighters]
        return list(dict.fromkeys([*self._rotation.line.players, *self._rotation.spectators, *duellists]))

    def _row(self, player: int, standing: Standing, rank: int, is_viewer: bool) -> LeaderboardRow:
        return LeaderboardRow(
            rank,
            self._roster.key(player),
            **asdict(self._standings.row(player, standing)),
            viewer=is_viewer,
            hero=self._hero(player),
            activity=f"{standing.wins}-{standing.losses} · {standing.rating}",
        )

    def _hero(self, player: int) -> int | str | None:
        """The hero of the player's latest fight or, where the rotation gives out none, the reported one."""
        if self._standings.settings.heroes:
            return self._rotation.last_hero.get(player)
        reported = self._heroes.of_player.get(player)
        return reported.id if reported else None


def _layout(view: LeaderboardView) -> Iterator[Block]:
    columns = columns_of(
        LeaderboardRow,
        first=("rank", "name", "hero"),
        last=("streak", "played", "viewer"),
        details=("played", "hero"),
    )
    if view.ranked:
        empty = "No rows were asked for. Raise the option `rows`, or the setting `leaderboard_rows`."
    else:
        empty = NOBODY_IN_LINE if view.rotation_on else NO_ROTATION
    yield Table("Leaderboard", view.rows, columns, empty=empty)
    yield from rulings_needed(view.duels_to_rule)


LEADERBOARD_DISPLAY = Display(Leaderboard, "Leaderboard", layout=_layout)
