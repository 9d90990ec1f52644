"""What the balancer does by itself: check, warn, balance after a round, and stop waiting for a move."""

from collections.abc import Iterator

from matchlog.commands.balancer.plans import balance, released
from matchlog.engine.context import Context
from matchlog.engine.events.balancer import (
    ImbalanceFound,
    MoveExpired,
    MoveWithdrawn,
    WarningCancelled,
    WarningOrdered,
)
from matchlog.engine.events.balancer_settings import BalancerSettings
from matchlog.engine.events.base import Event
from matchlog.engine.events.session import CaughtUp
from matchlog.engine.state import State
from matchlog.engine.system import Timer
from matchlog.projections.balancer.live_cycle import Countdown, LiveBalanceCycle, next_on_grid
from matchlog.projections.balancer.orders import Order, Orders
from matchlog.projections.balancer.rounds import RoundResult, Rounds
from matchlog.projections.balancer.setup import Setup


def _next_message(countdown: Countdown, settings: BalancerSettings, at_ms: int) -> int:
    """The seconds that will be left at the next message from `at_ms` on, or 0."""
    left = min(countdown.last_said - 1, (countdown.ends_at_ms - at_ms) // 1000)
    notice, counted = left - left % settings.warn_msg_interval_time, settings.warn_msg_countdown_time
    if not settings.warn_say or settings.virtual_mode:
        return 0
    has_room = notice > counted and notice - settings.warn_msg_display_time >= counted
    return notice if has_room else min(left, counted)


def _live_due(state: State) -> int | None:
    cycle = state[LiveBalanceCycle]
    if (countdown := cycle.countdown) is None:
        return cycle.next_check_ms()
    message = _next_message(countdown, state[Setup].settings, cycle.changed_at_ms)
    due_ms = countdown.ends_at_ms - max(message, 0) * 1000
    if cycle.can_act(max(cycle.changed_at_ms, countdown.found_at_ms)):
        return due_ms
    return min(due_ms, next_on_grid(countdown.found_at_ms, 1000, cycle.changed_at_ms))


def _live(context: Context) -> Iterator[Event]:
    state, now_ms = context.state, context.state.now_ms
    setup, cycle = state[Setup], state[LiveBalanceCycle]
    sizes = state[Orders].sizes()
    settings = setup.settings
    if cycle.countdown is None:
        yield ImbalanceFound(sizes, settings.warn_msg_total_time)
    elif not cycle.can_act(now_ms):
        yield WarningCancelled()
    elif (left := (cycle.countdown.ends_at_ms - now_ms) // 1000) <= 0:
        yield from balance(context, "live", "timer")
    else:
        counting = left <= settings.warn_msg_countdown_time
        listeners = tuple(member.number for member in setup.admins()) if settings.quiet_mode else None
        seconds = 1 if counting else settings.warn_msg_display_time
        yield WarningOrdered(sizes, left, countdown=counting, display_seconds=seconds, players=listeners)


def _after_round(context: Context) -> Iterator[Event]:
    yield from withdrawals(context.state)
    obstacle = _why_not_scramble(context.state[Setup].settings, context.state[Rounds].result)
    yield from balance(context, "round", "round_end", obstacle=obstacle)


def withdrawals(state: State) -> list[Event]:
    return [MoveWithdrawn(order.move.player) for order in state[Orders].with_status("waiting")]


def drop_stale_orders(caught_up: CaughtUp, context: Context) -> Iterator[Event]:
    """Drops what old log lines set going. The next check looks at the teams as they are."""
    state = context.state
    yield from map(MoveWithdrawn, state[Orders].open)
    if state[LiveBalanceCycle].countdown:
        yield WarningCancelled()
    if state[Rounds].awaiting_balance:
        yield from balance(context, "round", "round_end", obstacle="not_live")


def _why_not_scramble(settings: BalancerSettings, result: RoundResult | None) -> str | None:
    if not settings.balance_round:
        return "turned_off"
    if result is None or not (settings.scramble_after_margin or settings.scramble_after_streak):
        return None
    rout = result.winner is not None and 0 < settings.scramble_after_margin <= result.margin
    if not (rout or 0 < settings.scramble_after_streak <= result.streak):
        return "no_rout"
    return "just_scrambled" if result.follows_scramble else None


def _deadlines(state: State) -> Iterator[tuple[int, Order]]:
    """When each player's first order runs out. A game with many orders gets new time with each answer."""
    orders, settings = state[Orders], state[Setup].settings
    for first, *_ in orders.open.values():
        if first.status == "waiting":
            yield first.move.at_ms + settings.wait_death_time * 1000, first
        else:
            yield max(first.move.at_ms, orders.answered_at_ms) + settings.move_timeout_time * 1000, first


def _orders_due(state: State) -> int | None:
    return min(due_ms for due_ms, _ in _deadlines(state)) if state[Orders].open else None


def _stop_waiting(context: Context) -> Iterator[Event]:
    state = context.state
    for due_ms, order in _deadlines(state):
        if due_ms > state.now_ms:
            continue
        if order.status == "pending":
            yield MoveExpired(order.move.player)
        else:
            yield release_or_withdraw(state, order)


def release_or_withdraw(state: State, order: Order) -> Event:
    return MoveWithdrawn(order.move.player) if state[Rounds].is_late(state.now_ms) else released(order)


TIMERS = (
    Timer(_orders_due, _stop_waiting),
    Timer(lambda state: state[Rounds].balance_due_ms, _after_round),
    Timer(_live_due, _live),
)
