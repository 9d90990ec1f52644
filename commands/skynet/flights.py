"""Steering bots. The game reports where a bot is, and a reaction gives its next order."""

from collections.abc import Iterator
from typing import Literal

from matchlog.commands.fields import Account, Label
from matchlog.commands.roster import known_player
from matchlog.commands.skynet.nets import built_graph
from matchlog.commands.skynet.speed import pace, straightness
from matchlog.engine.context import Context
from matchlog.engine.errors import Refusal, quoted
from matchlog.engine.events.base import Event
from matchlog.engine.events.skynet import (
    AttackPassedUp,
    BotDied,
    BotLaunched,
    DirectFlightOrdered,
    EjectOrdered,
    EnemiesSighted,
    FlightEnded,
    Index,
    NodeChosen,
    NodeReached,
    Option,
    Position,
    Share,
)
from matchlog.engine.registry import unknown
from matchlog.engine.system import Command, Reaction
from matchlog.projections.roster import Member
from matchlog.projections.skynet.flight import Flight, Ride
from matchlog.projections.skynet.graph import Graph
from matchlog.projections.skynet.net import SkyNet
from matchlog.projections.skynet.race import Race
from matchlog.projections.skynet.shapes import distance

_CTF_TEAMS = {"red": 0, "0": 0, "blue": 1, "1": 1}


def _existing(graph: Graph, node: int) -> int:
    if node >= len(graph.nodes):
        raise Refusal("unknown_node", f"There is no node {node}; the last is {len(graph.nodes) - 1}.")
    return node


def _riding(context: Context, account: str) -> tuple[int, Ride]:
    built_graph(context)
    player = known_player(context, account).number
    if (ride := context.state[Flight].rides.get(player)) is None:
        raise Refusal("not_flying", f"{quoted(account)} is not flying, so send launch_bot first.")
    return player, ride


class LaunchBot(Command, frozen=True, tag="launch_bot"):
    """Starts a flight. For a bot in the air, it gives another goal or says that the line is now clear."""

    player: Account
    node: Index | None = None
    position: Position | None = None
    goal: Index | Label | None = None
    carrying: bool = False
    clear_line: bool = False
    skill: Share | None = None

    def decide(self, context: Context) -> Iterator[Event]:
        graph = built_graph(context)
        bot = known_player(context, self.player)
        if not bot.present:
            raise Refusal("player_absent", f"The player {quoted(self.player)} has left, so cannot fly.")
        goal = self._goal(graph, bot)
        if self.node is not None:
            node = _existing(graph, self.node)
        elif self.position is not None:
            node = _entry_node(context, bot.number, goal, self.position)
        else:
            raise Refusal("malformed_command", "A launch needs the bot's position, or its first node.")
        yield BotLaunched(bot.number, goal, node, self.clear_line, self.skill)

    def _goal(self, graph: Graph, bot: Member) -> int:
        names = [goal.name for goal in graph.net.goals]
        if isinstance(self.goal, str):
            if self.goal not in names:
                raise Refusal("unknown_goal", unknown("goal", self.goal, names))
            return names.index(self.goal)
        if self.goal is not None or len(names) == 1:
            if (goal := self.goal or 0) >= len(names):
                raise Refusal("unknown_goal", f"There is no goal {goal}; the last is {len(names) - 1}.")
            return goal
        team = _CTF_TEAMS.get((bot.team or "").lower())
        if team is None or len(names) != 2:
            raise Refusal("unknown_goal", "A launch needs a goal, unless red and blue have one each.")
        return team if self.carrying else 1 - team


def _entry_node(context: Context, player: int, goal: int, position: Position) -> int:
    """The nearest node with a route, but for a racer none beyond their next gate."""
    graph = built_graph(context)
    race = context.state[Race]
    nodes = [node for node in range(len(graph.nodes)) if graph.has_route(node, goal)] or [0]
    if race.running and (racer := race.racer(player)) and (gates := race.running.next_gates(racer)):
        nodes = [node for node in nodes if node in gates or graph.weight(node) < graph.weight(gates[0])]
    return min(nodes, key=lambda node: distance(graph.nodes[node].position, position))


class ReachNode(Command, frozen=True, tag="reach_node"):
    """The bot has reached `node`, or by default its target."""

    player: Account
    node: Index | None = None
    clear_line: bool = False

    def decide(self, context: Context) -> Iterator[Event]:
        player, ride = _riding(context, self.player)
        if (node := ride.target if self.node is None else self.node) is None:
            raise Refusal("no_target", f"{quoted(self.player)} has no target, so name the node it reached.")
        yield NodeReached(player, _existing(built_graph(context), node), self.clear_line)


def _steer(event: BotLaunched | NodeReached, context: Context) -> Iterator[Event]:
    flight = context.state[Flight]
    skynet = context.state[SkyNet]
    player = event.player
    graph = built_graph(context)
    number = flight.rides[player].goal
    goal = graph.net.goals[number]
    is_launch = isinstance(event, BotLaunched)
    at_goal = not is_launch and event.node == goal.node and not graph.ends_lap(event.node)
    is_direct_deadly = flight.is_deadly_direct(event.node, number)
    if at_goal and is_direct_deadly:
        yield EjectOrdered(player, "deadly", event.node)
    elif at_goal or (event.clear_line and not graph.net.race and not is_direct_deadly):
        yield DirectFlightOrdered(player, number, goal.position or graph.nodes[goal.node].position)
    elif not graph.has_route(event.node, number):
        yield EjectOrdered(player, "no_route", event.node)
    elif is_launch:
        yield _attempt(context, player, None, event.node, ())
    elif options := _options(context, event.node, number):
        best = max(options, key=lambda option: option.weight + option.adjust + option.random)
        yield _attempt(context, player, event.node, best.node, options if skynet.settings.bDebug else ())
    else:
        yield EjectOrdered(player, "dead_end", event.node)


def _options(context: Context, node: int, goal: int) -> tuple[Option, ...]:
    graph = built_graph(context)
    links = graph.onward_links(node, goal)
    spreads = (graph.nodes[node].randomLinkAdjust, context.state[SkyNet].settings.randomLinkAdjust)
    spread = next((each for each in spreads if each is not None), graph.net.randomLinkAdjust)
    return tuple(
        Option(
            link,
            graph.weight(link, goal),
            graph.adjustment(link, goal),
            spread * context.dice.fraction() if spread and len(links) > 1 else 0.0,
        )
        for link in links
    )


def _attempt(
    context: Context, player: int, start: int | None, target: int, options: tuple[Option, ...]
) -> Event:
    """`start` is the node that the bot has reached, if it is in the net yet."""
    flight, settings, graph = context.state[Flight], context.state[SkyNet].settings, built_graph(context)
    if flight.is_deadly(target):
        return EjectOrdered(player, "deadly", target, options)
    node, ride = graph.nodes[target], flight.rides[player]
    skill = settings.bot_skill if ride.skill is None else ride.skill
    wanted = node.suggestedSpeed
    if wanted < 0 and skill is not None and start is not None:
        wanted = round(skill * straightness(graph, start, target, ride.goal), 3)
    speed, throttle = pace(wanted, settings)
    return NodeChosen(player, target, node.position, speed, throttle, options)


class ReportEnemies(Command, frozen=True, tag="report_enemies"):
    """The bot could send its warhead at enemies. `spare` is whether it has another."""

    player: Account
    spare: bool = False

    def decide(self, context: Context) -> Iterator[Event]:
        yield EnemiesSighted(_riding(context, self.player)[0], self.spare)


def _attack(event: EnemiesSighted, context: Context) -> Iterator[Event]:
    ride = context.state[Flight].rides[event.player]
    settings = context.state[SkyNet].settings
    if ride.offensive and ride.node is not None and ride.order != "eject":
        chance = settings.attack_chance if event.spare else settings.last_attack_chance
        attacks = context.dice.fraction() < chance
        yield EjectOrdered(event.player, "attack", ride.node) if attacks else AttackPassedUp(event.player)


class EndFlight(Command, frozen=True, tag="end_flight"):
    """Ends a flight. A `kill` ends its victim's flight too, so a game that sends both counts one death."""

    player: Account
    result: Literal["arrived", "ejected", "died"]

    def decide(self, context: Context) -> Iterator[Event]:
        built_graph(context)
        player = known_player(context, self.player).number
        if ride := context.state[Flight].rides.get(player):
            yield BotDied(player, ride.target) if self.result == "died" else FlightEnded(player, self.result)


COMMANDS = (LaunchBot, ReachNode, ReportEnemies, EndFlight)
REACTIONS = (Reaction(BotLaunched, _steer), Reaction(NodeReached, _steer), Reaction(EnemiesSighted, _attack))
