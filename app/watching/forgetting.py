"""Keeping a watcher's memory flat. The log has everything, and no rule looks far back."""

from matchlog.engine.events.base import Event
from matchlog.engine.events.matches import MatchStarted
from matchlog.engine.registry import Registry
from matchlog.engine.state import Projection, State, handles
from matchlog.projections.balancer.orders import Orders
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.matches.model import Attempt, Match, Place
from matchlog.projections.matches.report import Matches

_MATCHES_KEPT, _ORDERS_KEPT = 3, 2000


class Forgetting(Projection):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._history, self._orders = state[MatchHistory], state[Orders]
        # Matches are numbered by their place in the list, so each leaves a blank.
        self._blank = Match(0, None, Attempt(Place(0, 0, None)), announced=False)

    @handles(MatchStarted)
    def _forget(self, event: Event) -> None:
        if len(matches := self._history.matches) > _MATCHES_KEPT:
            matches[-_MATCHES_KEPT - 1] = self._blank
        del self._orders.all[:-_ORDERS_KEPT]


def for_the_rules(registry: Registry) -> list[type[Projection]]:
    """Not for a mod's commands, which can ask for any view and rule on any match."""
    return [*(kind for kind in registry.projections if kind is not Matches), Forgetting]
