"""Every order and what became of it, and so where each player is about to be."""

from collections.abc import Iterable, Iterator
from sys import intern
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from matchlog.engine.events.balancer import (
    Move,
    MoveAdvised,
    MoveDeferred,
    MoveExpired,
    MoveFailed,
    MoveOrdered,
    MoveWithdrawn,
    PassedOver,
)
from matchlog.engine.events.matches import AdminActed, SidesSwapped
from matchlog.engine.events.roster import PlayerJoined, PlayerLeft, PlayerMoved
from matchlog.engine.state import Projection, State, handles
from matchlog.projections.balancer.setup import Setup, squad_of
from matchlog.projections.roster import Member, Roster

# For this long after a move, or a failed one, a live balance takes anybody else first.
SPARED_MS = 600_000
_ADMIN_ACTS_WITHIN_MS = 5000
_RECENT_ORDERS = 2000
SQUAD_REASONS = ("squad_placed", "squad_dissolved")
"""Those of the many orders that rebuild the squads after a balance."""

OrderStatus = Literal["advised", "waiting", "released", "pending", "done", "failed", "expired", "cancelled"]


class Order(Struct):
    """A move and its fate: `advised`, or else `pending` until `done`, `failed`, `expired` or `cancelled`.

    A deferred move is `waiting` until it is `released` as an order of its own.
    """

    version: int
    move: Move
    status: OrderStatus
    closed_at_ms: int | None = None

    @property
    def crosses(self) -> bool:
        return self.move.team != self.move.from_team

    def is_met_by(self, moved: PlayerMoved) -> bool:
        return moved.team == self.move.team and (self.crosses or squad_of(moved.squad) == self.move.squad)


class Switch(Struct, frozen=True):
    """A change of side. `cause` is `balancer`, `admin`, `asked` (with `!move`) or `own`."""

    at_ms: int
    cause: str
    from_team: str
    version: int


class Immunity(NamedTuple):
    until_ms: int
    reason: str


class Orders(Projection):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self._setup = state[Setup]
        self.all: list[Order] = []
        self.open: dict[int, list[Order]] = {}
        self.switches: dict[int, Switch] = {}
        self.failures: dict[int, Order] = {}
        self.answered_at_ms = 0
        self._passed_over: dict[PassedOver, PassedOver] = {}
        self._team_of: dict[int, str | None] = {}
        self._by_team: dict[str | None, dict[int, None]] = {}
        self._last_side: dict[int, str] = {}
        self._admin_at_ms: dict[int, int] = {}

    def destination(self, member: Member) -> tuple[str | None, int | str]:
        """A player's team and squad once their open orders are carried out."""
        if orders := self.open.get(member.number):
            return orders[-1].move.team, orders[-1].move.squad
        return member.team, squad_of(member.squad)

    def sizes(self, with_orders: bool = True) -> dict[str, int]:
        sizes = {team: len(self._by_team.get(team, ())) for team in self._setup.teams}
        for player, orders in self.open.items() if with_orders else ():
            if player in self._team_of:
                for team, change in ((self._team_of[player], -1), (orders[-1].move.team, 1)):
                    if team in sizes:
                        sizes[team] += change
        return sizes

    def bound_for(self, team: str) -> Iterator[Member]:
        """Those who are in the team once the open orders are carried out."""
        present = self._roster.present
        yield from (present[player] for player in self._by_team.get(team, ()) if player not in self.open)
        for player, orders in self.open.items():
            if orders[-1].move.team == team and player in present:
                yield present[player]

    def with_status(self, status: OrderStatus) -> list[Order]:
        return [orders[0] for orders in self.open.values() if orders[0].status == status]

    def answers(self, moved: PlayerMoved) -> bool:
        return any(
            each.status == "pending" and each.is_met_by(moved) for each in self.open.get(moved.player, ())
        )

    def immunity(self, member: Member) -> Immunity:
        settings, switch = self._setup.settings, self.switches.get(member.number)
        immunities = [Immunity(0, "")]
        if settings.join_immunity_time:
            immunities.append(
                Immunity(member.joined_at_ms + settings.join_immunity_time * 1000, "just_joined")
            )
        if settings.move_immunity_time and switch and switch.cause in ("balancer", "admin"):
            immunities.append(
                Immunity(switch.at_ms + settings.move_immunity_time * 1000, "immune_after_move")
            )
        return max(immunities)

    def why_spared(self, player: int) -> str | None:
        """Why a live balance should take anybody else before this player."""
        since_ms, switch = self.state.now_ms - SPARED_MS, self.switches.get(player)
        if player in self.open:
            return "being_moved"
        if switch and switch.cause != "own" and switch.at_ms > since_ms:
            return "moved_by_admin" if switch.cause == "admin" else "just_moved"
        failure = self.failures.get(player)
        return "move_failed" if failure and (failure.closed_at_ms or 0) > since_ms else None

    @handles(PlayerJoined, PlayerMoved, PlayerLeft)
    def _sort_into_team(self, event: PlayerJoined | PlayerMoved | PlayerLeft) -> None:
        """Timers ask for the teams' sizes after every event, so they must not have to count."""
        player = event.player
        if player in self._team_of:
            del self._by_team[self._team_of.pop(player)][player]
        if member := self._roster.present.get(player):
            self._team_of[player] = member.team
            self._by_team.setdefault(member.team, {})[player] = None

    @handles(MoveOrdered, MoveDeferred, MoveAdvised)
    def _order(self, event: Move) -> None:
        # Every order is kept, and the same few players are passed over for the same reasons in most.
        passed_over = tuple(map(self._passed_over.setdefault, event.passed_over, event.passed_over))
        words = {name: intern(getattr(event, name)) for name in ("team", "from_team", "reason", "asked_by")}
        order = Order(self.state.version, replace(event, passed_over=passed_over, **words), "advised")
        if not isinstance(event, MoveAdvised):
            order.status = "pending" if isinstance(event, MoveOrdered) else "waiting"
            waiting = [each for each in self.open.get(event.player, ()) if each.status == "waiting"]
            self._close(event.player, "released", waiting)
            self.open.setdefault(event.player, []).append(order)
        self.all.append(order)
        if self.state.recent_only:
            del self.all[:-_RECENT_ORDERS]

    @handles(PlayerMoved)
    def _move(self, event: PlayerMoved) -> None:
        player, member = event.player, self._roster.member(event.player)
        orders = self.open.get(player, [])
        # A game may report only where the player ends up, so a match settles the orders before it too.
        count = next((index for index, order in enumerate(orders, 1) if order.is_met_by(event)), 0)
        while 0 < count < len(orders) and orders[count].is_met_by(event):
            count += 1
        answered = orders[:count]
        if answered:
            self._close(player, "done", answered)
            self.answered_at_ms = event.at_ms
        elif event.team != member.previous_team:
            self._close(player, "cancelled")
        teams = self._setup.teams
        if member.previous_team in teams:
            self._last_side[player] = member.previous_team
        before = self._last_side.get(player)
        if event.team in teams and before is not None and before != event.team:
            self.switches[player] = Switch(
                event.at_ms, self._cause(event, answered), before, self.state.version
            )

    def _cause(self, event: PlayerMoved, answered: list[Order]) -> str:
        if answered:
            return {"asked": "asked", "admin": "admin"}.get(answered[0].move.reason, "balancer")
        acted_ms = self._admin_at_ms.pop(event.player, None)
        just_acted = acted_ms is not None and event.at_ms - acted_ms <= _ADMIN_ACTS_WITHIN_MS
        return "admin" if event.by or just_acted else "own"

    @handles(AdminActed)
    def _admin(self, event: AdminActed) -> None:
        if event.player is not None:
            self._admin_at_ms[event.player] = event.at_ms

    @handles(MoveFailed, MoveExpired)
    def _fail(self, event: MoveFailed | MoveExpired) -> None:
        if event.player in self.open:
            self.failures[event.player] = self.open[event.player][0]
            self._close(event.player, "failed" if isinstance(event, MoveFailed) else "expired")

    @handles(PlayerLeft, MoveWithdrawn)
    def _cancel(self, event: PlayerLeft | MoveWithdrawn) -> None:
        self._close(event.player, "cancelled")
        if isinstance(event, PlayerLeft):
            self._last_side.pop(event.player, None)

    @handles(SidesSwapped)
    def _swap(self, event: SidesSwapped) -> None:
        for player in list(self.open):
            self._close(player, "cancelled")

    def _close(self, player: int, status: OrderStatus, orders: Iterable[Order] | None = None) -> None:
        before = self.open.get(player, [])
        for order in before if orders is None else orders:
            order.status, order.closed_at_ms = status, self.state.now_ms
        if still_open := [order for order in before if order.closed_at_ms is None]:
            self.open[player] = still_open
        else:
            self.open.pop(player, None)
