"""The `scoreboard` view: how the current match stands, or how the last one ended."""

from msgspec.structs import asdict

from matchlog.engine.state import Projection, State
from matchlog.projections.figures.sheet import Sheet, are_wanted, is_too_long
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.matches.standing import award_of, standing
from matchlog.projections.matches.views import ScoreboardView
from matchlog.projections.roster import Roster


class Scoreboard(Projection):
    name = "scoreboard"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self._history = state[MatchHistory]

    def in_use(self) -> bool:
        return bool(self._history.listed() or self._roster.members)

    def view(self, figures: bool | None = None, begun: int | None = None) -> ScoreboardView:
        """Unless `figures` says otherwise, they are counted for a match from a server's log.

        A new match is shown once something has happened in it, or at once if `begun` is its number.
        """
        listed, match = self._history.listed(), self._history.current
        if listed and match.number not in (listed[-1].number, begun):
            match = listed[-1]
        # While a match runs, those who have done nothing yet may still play.
        shown = standing(match, self._roster, with_bystanders=match.end is None)
        if are_wanted(match, figures) and not is_too_long(match, self.state):
            Sheet(match, self.state).fill_in(shown.players)
        return ScoreboardView(**asdict(shown), warmup=match.warmup, ruling=award_of(match, self._roster))
