"""Whether a session's lines are being read as they happen."""

from matchlog.engine.events.session import CaughtUp, FellBehind
from matchlog.engine.state import Projection, handles


class Watching(Projection):
    live = False
    advising = False

    @handles(CaughtUp)
    def _catch_up(self, event: CaughtUp) -> None:
        self.live, self.advising = True, event.advising

    @handles(FellBehind)
    def _fall_behind(self, event: FellBehind) -> None:
        self.live = False
