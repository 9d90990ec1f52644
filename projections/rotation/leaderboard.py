"""The `leaderboard` view of those in the line."""

from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import asdict

from matchlog.engine.display import Block, Column, Display, Table, columns_of, flag
from matchlog.engine.state import Projection, State
from matchlog.projections.roster import Roster
from matchlog.projections.rotation.arithmetic import leaderboard
from matchlog.projections.rotation.line import Rotation
from matchlog.projections.rotation.view import StandingRow


class RankedStanding(StandingRow):
    rank: Annotated[int, Column("Rank")]
    player: str


class LeaderboardRow(RankedStanding, kw_only=True):
    viewer: Annotated[bool, flag("you")]


class LeaderboardView(Struct):
    rows: list[LeaderboardRow]


class Leaderboard(Projection):
    name = "leaderboard"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self._rotation = state[Rotation]

    def in_use(self) -> bool:
        return bool(self._rotation.line)

    def view(
        self, viewer: str | int | None = None, rows: Annotated[int, Meta(ge=0)] | None = None
    ) -> LeaderboardView:
        rotation = self._rotation
        member = self._roster.find(str(viewer)) if viewer is not None else None
        if rows is None:
            rows = rotation.settings.leaderboard_rows if rotation.settings else 0
        ranked = leaderboard(rotation.line, rotation.standings, len(rotation.line))
        ranks = {player: rank for rank, player in enumerate(ranked, 1)}
        own = member.number if member else None
        return LeaderboardView(
            [
                LeaderboardRow(
                    ranks[player],
                    self._roster.key(player),
                    **asdict(rotation.row(player)),
                    viewer=player == own,
                )
                for player in leaderboard(ranked, rotation.standings, rows, own)
            ]
        )


def _layout(view: LeaderboardView) -> list[Block]:
    columns = columns_of(
        LeaderboardRow, first=("rank", "name"), last=("streak", "played", "viewer"), details=("played",)
    )
    return [Table("Leaderboard", view.rows, columns, empty="Nobody is on the leaderboard.")]


LEADERBOARD_DISPLAY = Display(Leaderboard, "Leaderboard", layout=_layout)
