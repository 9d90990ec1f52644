"""The `leaderboard` view of those in the line."""

from typing import Annotated, Any

from msgspec import Meta

from matchlog.engine.state import Projection, State
from matchlog.projections.roster import Roster
from matchlog.projections.rotation.arithmetic import leaderboard
from matchlog.projections.rotation.line import Rotation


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
    ) -> dict[str, Any]:
        rotation = self._rotation
        member = self._roster.find(str(viewer)) if viewer is not None else None
        if rows is None:
            rows = rotation.settings.leaderboard_rows if rotation.settings else 0
        ranked = leaderboard(rotation.line, rotation.standings, len(rotation.line))
        ranks = {player: rank for rank, player in enumerate(ranked, 1)}
        return {
            "rows": [
                {"rank": ranks[player], "player": self._roster.key(player)}
                | rotation.row(player)
                | {"viewer": member is not None and player == member.number}
                for player in leaderboard(ranked, rotation.standings, rows, member.number if member else None)
            ]
        }
