"""The live balancer's cycle: wait, check, warn, balance."""

from collections.abc import Collection

from msgspec import Struct

from matchlog.engine.events.balancer import (
    BalancePlanned,
    BalancerConfigured,
    ImbalanceFound,
    MoveExpired,
    MoveFailed,
    MoveWithdrawn,
    ProgressReported,
    WarningCancelled,
    WarningOrdered,
)
from matchlog.engine.events.base import Event
from matchlog.engine.events.matches import MatchEnded, MatchRestarted, MatchStarted, RoundEnded, RoundStarted
from matchlog.engine.events.roster import PlayerJoined, PlayerLeft, PlayerMoved, PlayerRenamed
from matchlog.engine.state import Projection, State, handles
from matchlog.projections.balancer.orders import Orders
from matchlog.projections.balancer.rounds import Rounds
from matchlog.projections.balancer.setup import Setup

# A game that never answers must not be sent orders for ever.
MAX_FRUITLESS_PLANS = 5


def players_needed(sizes: Collection[int], threshold: int) -> int:
    """How many players must change sides. On a nearly empty server the threshold is 1."""
    allowed = threshold if sum(sizes) > threshold else 1
    excess = max(sizes, default=0) - min(sizes, default=0) - allowed
    return max(0, (excess + 1) // 2)


def next_on_grid(origin_ms: int, step_ms: int, after_ms: int) -> int:
    return origin_ms + (max(0, after_ms - origin_ms) // step_ms + 1) * step_ms


class Countdown(Struct):
    found_at_ms: int
    ends_at_ms: int
    last_said: int
    """The seconds that were left at the last message."""


class LiveBalanceCycle(Projection):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._setup = state[Setup]
        self._rounds = state[Rounds]
        self._orders = state[Orders]
        self.countdown: Countdown | None = None
        self.last_plan: BalancePlanned | None = None
        self.changed_at_ms = 0
        self._waiting_since_ms: int | None = None
        self._fruitless_plans = 0

    @property
    def has_given_up(self) -> bool:
        return self._fruitless_plans >= (1 if self._setup.settings.virtual_mode else MAX_FRUITLESS_PLANS)

    def can_act_from_ms(self) -> int | None:
        """When a live balance could first move somebody, or None if none is needed or possible."""
        settings, sizes = self._setup.settings, self._orders.sizes()
        if not players_needed(sizes.values(), settings.balance_threshold):
            return None
        if (
            self.has_given_up
            or self._rounds.awaiting_balance
            or min(sizes.values()) >= settings.max_players // 2
        ):
            return None
        earliest_ms = None
        for member in self._orders.bound_for(max(sizes, key=sizes.__getitem__)):
            if not self._setup.is_whitelisted(member):
                until_ms = self._orders.immunity(member).until_ms
                if until_ms <= self.changed_at_ms:
                    # No check comes before the last change, so nobody else can be moved any sooner.
                    return until_ms
                earliest_ms = min(until_ms, earliest_ms or until_ms)
        return earliest_ms

    def can_act(self, at_ms: int) -> bool:
        from_ms = self.can_act_from_ms()
        return from_ms is not None and from_ms <= at_ms and not self._rounds.is_late(at_ms)

    def next_check_ms(self) -> int | None:
        """The next check that will find something to do, if nothing changes before it."""
        if self._waiting_since_ms is None or self.countdown or (from_ms := self.can_act_from_ms()) is None:
            return None
        step_ms = self._setup.settings.live_interval_time * 1000
        # Timers fire before a command of the same moment, so a check then has not seen the change.
        check_ms = next_on_grid(self._waiting_since_ms, step_ms, max(self.changed_at_ms, from_ms - 1))
        return None if self._rounds.is_late(check_ms) else check_ms

    @handles(BalancerConfigured)
    def _configure(self, event: BalancerConfigured) -> None:
        if not event.settings.balance_live:
            self._waiting_since_ms = self.countdown = None
        elif self._waiting_since_ms is None:
            self._waiting_since_ms = event.at_ms
        self._start_afresh(event)

    @handles(PlayerJoined, PlayerLeft, PlayerMoved, PlayerRenamed, MatchStarted, MatchRestarted, RoundStarted)
    def _start_afresh(self, event: Event) -> None:
        self.changed_at_ms = event.at_ms
        self._fruitless_plans = 0

    @handles(MoveFailed, MoveExpired, MoveWithdrawn, ProgressReported)
    def _change(self, event: Event) -> None:
        self.changed_at_ms = event.at_ms

    @handles(RoundEnded, MatchEnded)
    def _end_round(self, event: Event) -> None:
        self._start_afresh(event)
        if self._rounds.awaiting_balance:
            self.countdown = None

    @handles(ImbalanceFound)
    def _warn(self, event: ImbalanceFound) -> None:
        self.countdown = Countdown(event.at_ms, event.at_ms + event.seconds * 1000, event.seconds + 1)

    @handles(WarningOrdered)
    def _say(self, event: WarningOrdered) -> None:
        if self.countdown:
            self.countdown.last_said = event.seconds_left

    @handles(WarningCancelled, BalancePlanned)
    def _wait_again(self, event: WarningCancelled | BalancePlanned) -> None:
        self.countdown = None
        self.changed_at_ms = event.at_ms
        if self._waiting_since_ms is not None:
            self._waiting_since_ms = event.at_ms
        if isinstance(event, BalancePlanned):
            self.last_plan = event
            self._fruitless_plans += event.kind == "live"
