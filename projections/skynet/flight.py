"""The `flight` view: the net, who is riding it, and what the bots have learnt."""

from collections import defaultdict

from msgspec import Struct
from msgspec.structs import asdict, replace

from matchlog.engine.events.matches import MatchEnded, MatchStarted
from matchlog.engine.events.play import PlayerKilled
from matchlog.engine.events.roster import PlayerLeft
from matchlog.engine.events.skynet import (
    BotDied,
    BotLaunched,
    DirectFlightOrdered,
    EjectOrdered,
    FlightEnded,
    LearningCarried,
    Lesson,
    NetBuilt,
    NodeChosen,
    NodeReached,
    Position,
)
from matchlog.engine.state import Projection, State, handles
from matchlog.projections.roster import Roster
from matchlog.projections.skynet.findings import Finding, findings
from matchlog.projections.skynet.graph import Graph
from matchlog.projections.skynet.net import SkyNet
from matchlog.projections.skynet.views import (
    BotView,
    DirectFlightView,
    FlightTotals,
    FlightView,
    NodeView,
    Order,
    Overlay,
    OverlayLine,
)


class NodeRecord(Struct):
    attempts: int = 0
    deaths: int = 0


class Ride(Struct):
    """A bot's flight. `node` is the last node reached, and `order` is the order in force."""

    goal: int
    node: int | None = None
    target: int | None = None
    order: Order | None = None
    offensive: bool = False
    skill: float | None = None
    last_seen_at: int = 0
    """The node that the bot entered the net at, or else reached last."""
    direct: tuple[int, int] | None = None
    """In a direct flight, the node at which it began and its goal."""


class Flight(Projection):
    name = "flight"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self._skynet = state[SkyNet]
        self.rides: dict[int, Ride] = {}
        self._by_map: defaultdict[str | None, dict[Position, NodeRecord]] = defaultdict(dict)
        self._known: dict[Position, NodeRecord] = {}
        self._records: list[NodeRecord] = []
        self._direct_by_map: dict[str | None, dict[tuple[Position, int], NodeRecord]] = {}
        self._direct: dict[tuple[Position, int], NodeRecord] = {}
        self._totals = FlightTotals()
        self._findings: tuple[Finding, ...] | None = None

    def is_deadly(self, node: int) -> bool:
        return self._is_deadly(self._records[node])

    def is_deadly_direct(self, node: int, goal: int) -> bool:
        """Whether bots have learnt not to fly from this node straight to the goal."""
        record = self._direct.get(self._direct_key(node, goal))
        return self._skynet.settings.learn_direct and record is not None and self._is_deadly(record)

    def _is_deadly(self, record: NodeRecord) -> bool:
        settings = self._skynet.settings
        return (
            record.deaths >= settings.eject_deaths and record.deaths > settings.eject_share * record.attempts
        )

    def _direct_key(self, node: int, goal: int) -> tuple[Position, int]:
        assert self._skynet.graph, "nobody flies without a net"
        return self._skynet.graph.nodes[node].position, goal

    def learnt(self) -> tuple[Lesson, ...]:
        nodes = self._skynet.graph.nodes if self._skynet.graph else ()
        records = {node.position: record for node, record in zip(nodes, self._records, strict=True)}
        lessons = [Lesson(at, each.attempts, each.deaths) for at, each in records.items()]
        lessons += [Lesson(at, each.attempts, each.deaths, goal) for (at, goal), each in self._direct.items()]
        return tuple(lesson for lesson in lessons if lesson.attempts and lesson.position in records)

    @handles(NetBuilt)
    def _build(self, event: NetBuilt) -> None:
        """What was learnt of a map outlasts a rebuild, and a spell on other maps."""
        self._known = self._by_map[event.net.map]
        self._records = [self._known.setdefault(node.position, NodeRecord()) for node in event.net.nodes]
        self._direct = self._direct_by_map.setdefault(event.net.map, {})
        self._findings = None
        self._totals = FlightTotals()
        self.rides.clear()

    @handles(LearningCarried)
    def _carry(self, event: LearningCarried) -> None:
        lessons = {lesson.position: lesson for lesson in event.learnt if lesson.goal is None}
        for position, record in self._known.items():
            lesson = lessons.get(position)
            record.attempts, record.deaths = (lesson.attempts, lesson.deaths) if lesson else (0, 0)
        self._direct.clear()
        for lesson in event.learnt:
            if lesson.goal is not None:
                self._direct[lesson.position, lesson.goal] = NodeRecord(lesson.attempts, lesson.deaths)
        self.rides.clear()

    @handles(BotLaunched)
    def _launch(self, event: BotLaunched) -> None:
        self._totals.launches += event.player not in self.rides
        ride = self.rides.setdefault(event.player, Ride(event.goal))
        ride.goal, ride.last_seen_at = event.goal, event.node
        if event.skill is not None:
            ride.skill = event.skill

    @handles(NodeReached)
    def _reach(self, event: NodeReached) -> None:
        if (ride := self.rides.get(event.player)) and (graph := self._skynet.graph):
            ride.node = ride.last_seen_at = event.node
            ride.offensive = graph.nodes[event.node].bOffensiveNode and not graph.net.race

    @handles(NodeChosen, DirectFlightOrdered, EjectOrdered)
    def _order(self, event: NodeChosen | DirectFlightOrdered | EjectOrdered) -> None:
        if (ride := self.rides.get(event.player)) is None:
            return
        if not isinstance(event, DirectFlightOrdered):
            ride.direct = None
        elif self._skynet.settings.learn_direct:
            self._fly_direct(ride)
        if isinstance(event, NodeChosen):
            ride.order = "node"
            ride.target = event.node
            self._records[event.node].attempts += 1
        else:
            ride.order = "eject" if isinstance(event, EjectOrdered) else "direct"
            ride.target = None

    def _fly_direct(self, ride: Ride) -> None:
        """A game may say again and again that the line is clear, and that is still one attempt."""
        if ride.direct != (ride.last_seen_at, ride.goal):
            ride.direct = ride.last_seen_at, ride.goal
            self._direct.setdefault(self._direct_key(*ride.direct), NodeRecord()).attempts += 1

    @handles(BotDied, PlayerKilled)
    def _die(self, event: BotDied | PlayerKilled) -> None:
        if self.rides and (ride := self.rides.pop(who_died(event), None)):
            self._totals.deaths += 1
            if ride.target is not None:
                self._records[ride.target].deaths += 1
            elif ride.direct:
                self._direct[self._direct_key(*ride.direct)].deaths += 1

    @handles(FlightEnded)
    def _end(self, event: FlightEnded) -> None:
        if self.rides.pop(event.player, None):
            self._totals.arrivals += event.result == "arrived"
            self._totals.ejections += event.result == "ejected"

    @handles(PlayerLeft)
    def _leave(self, event: PlayerLeft) -> None:
        self.rides.pop(event.player, None)

    @handles(MatchStarted, MatchEnded)
    def _end_all_flights(self, event: MatchStarted | MatchEnded) -> None:
        self.rides.clear()

    def in_use(self) -> bool:
        return self._skynet.graph is not None

    def view(self) -> FlightView:
        graph = self._skynet.graph
        settings = self._skynet.settings if self._skynet.on else None
        if graph is None:
            return FlightView(settings=settings)
        if self._findings is None:
            self._findings = tuple(findings(graph))
        net = asdict(graph.net)
        del net["remarks"]
        net["nodes"] = [
            NodeView(**asdict(node), **asdict(self._records[index]), deadly=self.is_deadly(index))
            for index, node in enumerate(graph.nodes)
        ]
        return FlightView(
            built=True,
            **net,
            bots=[self._bot_view(bot, ride) for bot, ride in self.rides.items()],
            totals=replace(self._totals),
            learnt=self.learnt(),
            findings=self._findings,
            overlay=self._overlay(graph),
            settings=settings,
            direct_flights=self._direct_flights(graph),
        )

    def _bot_view(self, bot: int, ride: Ride) -> BotView:
        member = self._roster.member(bot)
        return BotView(
            player=member.key,
            name=member.label,
            goal=ride.goal,
            node=ride.node,
            target=ride.target,
            order=ride.order,
            offensive=ride.offensive,
        )

    def _direct_flights(self, graph: Graph) -> list[DirectFlightView]:
        nodes = {node.position: index for index, node in enumerate(graph.nodes)}
        return [
            DirectFlightView(nodes[at], goal, **asdict(record), deadly=self.is_deadly_direct(nodes[at], goal))
            for (at, goal), record in self._direct.items()
            if at in nodes and goal < len(graph.net.goals)
        ]

    def _overlay(self, graph: Graph) -> Overlay:
        settings = self._skynet.settings
        overlay = Overlay(dots=list(range(len(graph.nodes))) if settings.bShowNodes else [])
        targets = {(ride.target, ride.goal) for ride in self.rides.values() if ride.target is not None}
        for target, goal in sorted(targets) if settings.bShowLinks else ():
            shades = shades_of([node.weights[goal] for node in graph.nodes])
            links = graph.nodes[target].links
            overlay.lines += [OverlayLine(target, link, shades[link] or 0.0) for link in links]
        return overlay


def who_died(event: BotDied | PlayerKilled) -> int:
    return event.player if isinstance(event, BotDied) else event.victim


def shades_of(weights: list[float | None]) -> list[float | None]:
    """The weights scaled from 0 to 1, since hand weights may be on any scale."""
    known = [weight for weight in weights if weight is not None]
    low, high = min(known, default=0), max(known, default=0)
    return [None if each is None else (each - low) / (high - low) if high > low else 1.0 for each in weights]
