"""The rating that the game was last told for each player, and when it next differs."""

from heapq import heappop, heappush

from matchlog.engine.events.performance import PerformanceRatingChanged
from matchlog.engine.state import Projection, State, handles
from matchlog.projections.performance.scores import Scores


class Announcements(Projection):
    """The announced ratings. Their deadlines are worked out when a timer asks, so a replay computes none.

    Each deadline is counted from the moment at which its score changed and not from the asking.
    """

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._scores = state[Scores]
        self._seen_version = 0
        self.ratings: dict[int, int] = {}
        self._changed_at_ms: dict[int, int] = {}
        self._due_ms: dict[int, int] = {}
        self._queue: list[tuple[int, int]] = []

    @handles(PerformanceRatingChanged)
    def _tell(self, event: PerformanceRatingChanged) -> None:
        self.ratings[event.player] = event.rating
        self._changed_at_ms[event.player] = event.at_ms

    def next_due_ms(self) -> int | None:
        if not self._scores.is_on:
            return None
        for player, at_ms in self._scores.changed_since(self._seen_version):
            self._changed_at_ms[player] = max(at_ms, self._changed_at_ms.get(player, 0))
        self._seen_version = self.state.version
        while self._changed_at_ms:
            self._schedule(*self._changed_at_ms.popitem())
        while self._queue:
            due_ms, player = self._queue[0]
            if self._due_ms.get(player) == due_ms:
                return due_ms
            heappop(self._queue)
        return None

    def due_now(self) -> list[int]:
        """The players whose deadline has come. One whose change then goes unannounced stays due."""
        players = set()
        while self._queue and self._queue[0][0] <= self.state.now_ms:
            due_ms, player = heappop(self._queue)
            if self._due_ms.get(player) == due_ms:
                del self._due_ms[player]
                self._changed_at_ms[player] = self.state.now_ms
                players.add(player)
        return sorted(players)

    def _schedule(self, player: int, from_ms: int) -> None:
        score = self._scores.score(player)
        due_ms = score.first_change_ms(self.ratings.get(player), from_ms) if score else None
        if due_ms is None:
            self._due_ms.pop(player, None)
        elif due_ms != self._due_ms.get(player):
            self._due_ms[player] = due_ms
            heappush(self._queue, (due_ms, player))
            # Deadlines that were moved stay behind in the queue, and a long fade would let them pile up.
            if len(self._queue) > 2 * len(self._due_ms) + 64:
                self._queue = sorted((at_ms, each) for each, at_ms in self._due_ms.items())
