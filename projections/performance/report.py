"""The `performance` view."""

from typing import Any

from msgspec.structs import asdict

from matchlog.engine.state import Projection, State
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.performance.formulas import Score
from matchlog.projections.performance.reasons import reasons
from matchlog.projections.performance.scores import Scores
from matchlog.projections.roster import Roster


class Performance(Projection):
    name = "performance"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster, self._history, self._scores = state[Roster], state[MatchHistory], state[Scores]

    def in_use(self) -> bool:
        return self._scores.is_on and bool(self._scores.facts)

    def view(self, player: str | int | None = None, breakdown: bool = False) -> dict[str, Any]:
        """`player` is an account, which `--set` makes a number of if it looks like one."""
        if player is None:
            players = list(self._scores.facts)
        else:
            players = [member.number] if (member := self._roster.find(str(player))) else []
        explained = breakdown or self._scores.settings.debug > 0
        return {
            self._roster.key(each): self._row(each, score, explained)
            for each in players
            if (score := self._scores.score(each))
        }

    def _row(self, player: int, score: Score, explained: bool) -> dict[str, Any]:
        now_ms, settings = self.state.now_ms, score.settings
        row = {
            "name": self._roster.member(player).label,
            "total": score.total(now_ms),
            "rating": score.rating(now_ms),
            "modifiers": score.modifiers(now_ms),
            "no_input": [name for name, term in score.terms.items() if term is None],
            "starting_value": settings.starting_value,
            "threshold_medium": settings.threshold_medium,
            "threshold_high": settings.threshold_high,
            "forced": score.forced > 0,
            "over": score.facts.ended_at_ms is not None,
            "elapsed_ms": score.facts.elapsed_ms(now_ms),
            "game": self._history.game,
            "facts": asdict(score.facts),
        }
        return row | {"reasons": reasons(score, now_ms)} if explained else row
