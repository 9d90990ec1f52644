"""One timer announces every change of rating: a fade's when it comes, and an input's at once."""

from collections.abc import Iterator

from matchlog.commands.performance.levels import COMMANDS
from matchlog.commands.performance.variables import ConfigurePerformance
from matchlog.engine.context import Context
from matchlog.engine.events.base import Event
from matchlog.engine.events.performance import EVENTS, PerformanceRatingChanged
from matchlog.engine.system import System, Timer
from matchlog.projections.performance import by_match
from matchlog.projections.performance.announcements import Announcements
from matchlog.projections.performance.report import DISPLAY, Performance
from matchlog.projections.performance.scores import Scores
from matchlog.projections.performance.whatif import PerformanceWhatIf


def _announce(context: Context) -> Iterator[Event]:
    announcements, scores = context.state[Announcements], context.state[Scores]
    now_ms = context.state.now_ms
    for player in announcements.due_now():
        score, previous = scores.score(player), announcements.ratings.get(player)
        # An import runs no timers, so a change can be over again by the time that it is looked at.
        if score and (rating := score.rating(now_ms)) != previous:
            modifiers = score.modifiers(now_ms) if scores.settings.debug else None
            yield PerformanceRatingChanged(player, rating, previous, score.total(now_ms), modifiers)


SYSTEM = System(
    "performance",
    EVENTS,
    [ConfigurePerformance, *COMMANDS],
    [Performance, by_match.PerformanceByMatch, Announcements],
    [Timer(lambda state: state[Announcements].next_due_ms(), _announce)],
    trial=PerformanceWhatIf,
    displays=[DISPLAY, by_match.DISPLAY],
    off_until_used=True,
)
