"""Balancing on request, single moves, and what follows from the game's reports."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from matchlog.commands.balancer.plans import balance, released
from matchlog.commands.balancer.timers import release_or_withdraw, withdrawals
from matchlog.commands.fields import Account, Label
from matchlog.commands.roster import known_player
from matchlog.commands.settings import turned_on
from matchlog.engine.context import Context
from matchlog.engine.errors import Refusal, quoted
from matchlog.engine.events.balancer import (
    BalancePlanned,
    BalanceRequested,
    Kind,
    Move,
    MoveAdvised,
    MoveExpired,
    MoveFailed,
    MoveOrdered,
    MoveWithdrawn,
    ProgressReported,
    ReplyOrdered,
    SkillReported,
    SwitchRequested,
)
from matchlog.engine.events.balancer_settings import Percent
from matchlog.engine.events.base import Event
from matchlog.engine.events.play import PlayerKilled
from matchlog.engine.events.roster import PlayerJoined, PlayerLeft, PlayerMoved
from matchlog.engine.state import State
from matchlog.engine.system import Command, Reaction
from matchlog.projections.balancer.live_cycle import LiveBalanceCycle, players_needed
from matchlog.projections.balancer.orders import Orders
from matchlog.projections.balancer.rounds import Rounds
from matchlog.projections.balancer.setup import Setup
from matchlog.projections.roster import Roster

_Measure = Annotated[float, Meta(ge=0, le=10**9)]


class Balance(Command, frozen=True, tag="balance"):
    """Balances the teams at once, with no warning."""

    kind: Kind
    by: Account | None = None

    def decide(self, context: Context) -> Iterator[Event]:
        setup = context.state[Setup]
        turned_on(setup.settings if setup.on else None, "balancer")
        by = None if self.by is None else known_player(context, self.by).number
        yield BalanceRequested(self.kind, "admin" if by else "command", by)


class ReportSkill(Command, frozen=True, tag="report_skill"):
    player: Account
    skill: _Measure | None = None
    rank: _Measure | None = None

    def decide(self, context: Context) -> Iterator[Event]:
        player = known_player(context, self.player).number
        if self.skill is not None or self.rank is not None:
            yield SkillReported(player, self.skill, self.rank)


class ReportProgress(Command, frozen=True, tag="report_progress"):
    percent: Percent

    def decide(self, context: Context) -> Iterator[Event]:
        yield ProgressReported(self.percent)


class FailMove(Command, frozen=True, tag="fail_move"):
    """The game reports that it could not carry out the player's orders."""

    player: Account
    error: Label | None = None

    def decide(self, context: Context) -> Iterator[Event]:
        if (player := known_player(context, self.player).number) not in context.state[Orders].open:
            raise Refusal("no_order", f"The player {quoted(self.player)} has no open order.")
        yield MoveFailed(player, self.error)


def _balance(request: BalanceRequested, context: Context) -> Iterator[Event]:
    state = context.state
    waiting = state[Orders].with_status("waiting")
    events = [
        *(withdrawals(state) if request.kind == "round" else map(released, waiting)),
        *balance(context, request.kind, request.asked_by, request.by),
    ]
    yield from events
    if request.asked_by != "command":
        obstacle = next(event.obstacle for event in events if isinstance(event, BalancePlanned))
        moved = [
            event.player for event in events if isinstance(event, Move) and event.team != event.from_team
        ]
        values = {"kind": request.kind, "obstacle": obstacle}
        yield ReplyOrdered(_sender(request), "balanced", values, players=tuple(moved))


def _sender(request: BalanceRequested | SwitchRequested) -> int | None:
    return None if request.asked_by == "console" else request.by


def _switch(request: SwitchRequested, context: Context) -> Iterator[Event]:
    setup, player = context.state[Setup], request.player
    team = context.state[Roster].member(player).team or ""
    if obstacle := _why_not_switch(request, context.state, team):
        yield ReplyOrdered(_sender(request), obstacle, players=(player,))
        return
    reason = "admin" if request.forced else "asked"
    yield MoveOrdered(
        player,
        team=setup.other_team(team),
        squad=0,
        from_team=team,
        reason=reason,
        asked_by=request.asked_by,
        by=request.by,
    )
    code = "moving_other" if request.forced else "moving"
    yield ReplyOrdered(_sender(request), code, {"team": setup.other_team(team)}, players=(player,))


def _why_not_switch(request: SwitchRequested, state: State, team: str) -> str | None:
    setup, sizes = state[Setup], state[Orders].sizes()
    settings = setup.settings
    if team not in sizes or not state[Roster].member(request.player).present:
        return "no_team"
    if request.player in state[Orders].open:
        return "already_moving"
    if not request.forced and players_needed(sizes.values(), settings.balance_threshold):
        return "unbalanced"
    if sizes[setup.other_team(team)] >= settings.max_players // 2:
        return "team_full"
    to_winners = state[Rounds].leading_team(request.player) == setup.other_team(team)
    if not request.forced and settings.undo_switches and to_winners:
        return "to_winning_team"
    return "virtual" if settings.virtual_mode else None


def _undo_switch(moved: PlayerMoved, context: Context) -> Iterator[Event]:
    """A switch that evened the teams stands, and so does any in a break, when games swap the sides."""
    state, setup = context.state, context.state[Setup]
    if not setup.settings.undo_switches or moved.inferred or state[Rounds].in_break:
        return
    switch, member = state[Orders].switches.get(moved.player), state[Roster].member(moved.player)
    if not switch or switch.version != state.version or switch.cause != "own" or setup.is_whitelisted(member):
        return
    sizes, back = state[Orders].sizes(), switch.from_team
    if moved.team != state[Rounds].leading_team(moved.player) or moved.team is None or back not in sizes:
        return
    if sizes[moved.team] > sizes[back] and sizes[back] < setup.settings.max_players // 2:
        move = MoveAdvised if setup.settings.virtual_mode else MoveOrdered
        yield move(
            moved.player, back, squad=0, from_team=moved.team, reason="switch_undone", asked_by="switch"
        )


def _plan_again(event: MoveFailed | MoveExpired, context: Context) -> Iterator[Event]:
    """Balances again after a move that did not happen. The players were warned before the first try."""
    state, cycle = context.state, context.state[LiveBalanceCycle]
    failed = state[Orders].failures.get(event.player)
    was_planned = failed is not None and failed.move.reason not in ("asked", "admin", "switch_undone")
    if was_planned and not cycle.countdown and cycle.can_act(state.now_ms):
        yield from balance(context, "live", "retry")


def _move_the_dead(killed: PlayerKilled, context: Context) -> Iterator[Event]:
    for order in context.state[Orders].open.get(killed.victim, [])[:1]:
        if order.status == "waiting":
            yield release_or_withdraw(context.state, order)


def _withdraw_needless(event: Event, context: Context) -> Iterator[Event]:
    """Someone who is waiting to be moved is let off when others have evened the teams."""
    orders = context.state[Orders]
    if not (waiting := orders.with_status("waiting")):
        return
    sizes, threshold = orders.sizes(), context.state[Setup].settings.balance_threshold
    for move in (order.move for order in reversed(waiting)):
        without = sizes | {
            move.team: sizes.get(move.team, 0) - 1,
            move.from_team: sizes.get(move.from_team, 0) + 1,
        }
        if players_needed(without.values(), threshold) <= players_needed(sizes.values(), threshold):
            sizes = without
            yield MoveWithdrawn(move.player)


COMMANDS = (Balance, ReportSkill, ReportProgress, FailMove)
REACTIONS = (
    Reaction(BalanceRequested, _balance),
    Reaction(SwitchRequested, _switch),
    Reaction(PlayerMoved, _undo_switch),
    Reaction(PlayerKilled, _move_the_dead),
    *(Reaction(kind, _plan_again) for kind in (MoveFailed, MoveExpired)),
    *(Reaction(kind, _withdraw_needless) for kind in (PlayerJoined, PlayerLeft, PlayerMoved)),
)
