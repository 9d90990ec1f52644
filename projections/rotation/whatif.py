"""What `whatif` compares of a rotation."""

from typing import Any

from matchlog.engine.state import State
from matchlog.engine.system import WhatIfModel
from matchlog.projections.rotation.line import Rotation


class RotationWhatIf(WhatIfModel):
    caveat = "Each fight is won by the same side as it was, whoever these settings would have seated there."

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._rotation = state[Rotation]

    def view(self) -> dict[str, Any]:
        standings = self._rotation.view().standings
        return {
            "figures": {"fights": len(self._rotation.fights)},
            "players": {
                player: {"name": row.name, "rating": row.rating, "played": row.played, "wins": row.wins}
                for player, row in standings.items()
            },
        }
