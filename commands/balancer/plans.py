"""A live or a round balance, from the session's state to the orders."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import asdict

from matchlog.commands.balancer.deal import deal
from matchlog.commands.balancer.fewest_moves import move_fewest
from matchlog.commands.balancer.live import Shuffle, balance_live
from matchlog.commands.balancer.lobby import Lobby, Soldier
from matchlog.commands.balancer.steps import Step, live_steps, round_steps
from matchlog.engine.context import Context
from matchlog.engine.events.balancer import BalancePlanned, Kind, Move, MoveAdvised, MoveDeferred, MoveOrdered
from matchlog.engine.events.base import Event
from matchlog.engine.state import State
from matchlog.projections.balancer.orders import Order, Orders
from matchlog.projections.balancer.rounds import Rounds
from matchlog.projections.balancer.setup import Setup, squad_of
from matchlog.projections.balancer.skills import Skills
from matchlog.projections.roster import Roster


def plan_round(lobby: Lobby, loser: int, shuffle: Shuffle) -> list[Step]:
    if dealt := lobby.settings.round_mode == "deal":
        deal(lobby, loser)
    else:
        move_fewest(lobby)
    for soldier in lobby.soldiers:
        if soldier.pinned:
            lobby.pass_over(soldier, soldier.pinned)
        # Everyone is dealt anew, so an earlier move protects nobody.
        soldier.spared = soldier.spared if soldier.spared == "clan_split" else None
    balance_live(lobby, max(lobby.needed(), max(lobby.sizes()) - lobby.capacity), shuffle)
    return round_steps(lobby, 1 - loser, dealt)


def balance(
    context: Context, kind: Kind, asked_by: str, by: int | None = None, obstacle: str | None = None
) -> Iterator[Event]:
    """A plan and its moves. With an `obstacle`, the plan only records why nothing is done."""
    state, setup = context.state, context.state[Setup]
    teams, settings = setup.teams, setup.settings
    lobby = _lobby(state, kind)
    sizes, gap = lobby.sizes(), lobby.skill_gap()
    chance = lobby.win_chance()

    def shuffle(squad: list[Soldier]) -> list[Soldier]:
        return context.dice.shuffled(squad)

    steps: list[Step] = []
    if not teams or obstacle:
        obstacle = obstacle or "no_teams"
    elif kind == "round" and sum(sizes) < 2 * lobby.capacity:
        result = state[Rounds].result
        loser = 0 if result and result.winner == teams[1] else 1
        steps = plan_round(lobby, loser, shuffle)
    else:
        # A full server has no room for a swap.
        balance_live(lobby, lobby.needed(), shuffle)
        steps = live_steps(lobby)
        obstacle = "server_full" if kind == "round" else None
    passed_over = lobby.left_in_place()
    yield BalancePlanned(
        kind,
        asked_by,
        moves=sum(each.side != each.home_side for each in lobby.soldiers),
        sizes=dict(zip(teams, sizes, strict=False)),
        sizes_after=dict(zip(teams, lobby.sizes(), strict=False)),
        skill_gap=round(gap, 2),
        skill_gap_after=round(lobby.skill_gap(), 2),
        by=by,
        obstacle=obstacle or _shortfall(lobby, kind),
        passed_over=passed_over,
        win_chance=chance,
        win_chance_after=lobby.win_chance(),
    )
    waits = settings.wait_death and asked_by in ("timer", "retry")
    move = MoveAdvised if settings.virtual_mode else MoveDeferred if waits else MoveOrdered
    for soldier, from_side, squad, reason in steps:
        crosses = from_side != soldier.side
        yield move(
            soldier.stats.player,
            team=teams[soldier.side],
            squad=squad,
            from_team=teams[from_side],
            reason=reason,
            asked_by=asked_by,
            by=by,
            sort=soldier.sort if crosses else None,
            despite=soldier.despite if crosses else None,
            passed_over=passed_over if crosses else (),
        )


def released(order: Order) -> Move:
    """The order for a move that was waiting for a death."""
    return MoveOrdered(**asdict(order.move))


def _shortfall(lobby: Lobby, kind: Kind) -> str | None:
    settings = lobby.settings
    if lobby.needed():
        return "server_full" if min(lobby.sizes()) >= lobby.capacity else "protected"
    if kind != "round" or settings.round_mode != "fewest_moves":
        return None
    if lobby.aims_at_chance:
        off_percent = abs(100 * (lobby.win_chance() or 0) - 50)
        return "chance_unmet" if round(off_percent, 6) > settings.chance_tolerance else None
    return "tolerance_unmet" if round(lobby.skill_gap(), 6) > settings.skill_tolerance else None


def _lobby(state: State, kind: Kind) -> Lobby:
    """The teams with open orders carried out. A round balance drops the orders that wait for a death."""
    setup, orders = state[Setup], state[Orders]
    present = state[Roster].present
    skills, ranks = state[Skills].skills(present), state[Skills].ranks(present)
    careers = state[Skills].careers(present)
    clans = {player: setup.clan_of(member) for player, member in present.items()}
    clan_sizes, teams = Counter(clans.values()), setup.teams
    dropped = {order.move.player for order in orders.with_status("waiting")} if kind == "round" else ()
    played = (kind == "round" and state[Rounds].awaiting_balance) or state[Rounds].current
    soldiers = []
    for player, member in present.items():
        team, squad = (
            (member.team, squad_of(member.squad)) if player in dropped else orders.destination(member)
        )
        if team not in teams:
            continue
        soldier = Soldier(
            played.stats_of(member, state.now_ms),
            home_side=teams.index(team),
            home_squad=squad,
            clan=clans[player] if clan_sizes[clans[player]] > 1 else None,
            skill=skills[player],
            rank=ranks[player],
            rating=careers.get(player),
            spared=orders.why_spared(player),
        )
        if setup.is_whitelisted(member):
            soldier.pinned = "whitelisted"
        elif (immunity := orders.immunity(member)).until_ms > state.now_ms:
            soldier.pinned = immunity.reason
        soldiers.append(soldier)
    return Lobby(soldiers, setup.settings)
