"""The `race` view: places, progress, lap and split times, and missed gates."""

from msgspec import Struct
from msgspec.structs import asdict

from matchlog.engine.events.play import PlayerKilled
from matchlog.engine.events.roster import PlayerLeft
from matchlog.engine.events.skynet import (
    BotDied,
    FinishRefused,
    GateMissed,
    GatePassed,
    LapCompleted,
    Position,
    PositionReported,
    RaceEnded,
    RacerFinished,
    RaceStarted,
)
from matchlog.engine.state import Projection, State, handles
from matchlog.projections.roster import Roster
from matchlog.projections.skynet.flight import who_died
from matchlog.projections.skynet.graph import Graph
from matchlog.projections.skynet.net import SkyNet
from matchlog.projections.skynet.shapes import distance
from matchlog.projections.skynet.views import (
    GateView,
    HeatView,
    MissedGate,
    RacerStatus,
    RacerView,
    RaceView,
    Split,
)


class TimedPosition(Struct, frozen=True):
    position: Position
    at_ms: int


class Racer(Struct):
    player: int
    last_seen: TimedPosition | None = None
    came_from: TimedPosition | None = None
    """Where the latest sweep began, or None if the racer did not fly to `last_seen`."""
    path_broken: bool = False
    has_respawned: bool = False
    """Whether the racer has respawned since the last gate, and so may meet old gates again."""
    passed: list[GatePassed] = []
    missed: list[GateMissed] = []
    laps: list[LapCompleted] = []
    time_ms: int | None = None
    done: bool = False

    @property
    def stages_behind(self) -> int:
        return len(self.passed) + len(self.missed)


class Heat(Struct):
    """One race."""

    started: RaceStarted
    graph: Graph
    racers: dict[int, Racer]
    ended_at_ms: int | None = None

    def next_gates(self, racer: Racer) -> tuple[int, ...]:
        return () if racer.done else self.graph.stages[racer.stages_behind % len(self.graph.stages)]


class Race(Projection):
    name = "race"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self._skynet = state[SkyNet]
        self.heats: list[Heat] = []
        self.running: Heat | None = None

    def racer(self, player: int) -> Racer | None:
        return self.running.racers.get(player) if self.running else None

    @handles(RaceStarted)
    def _start(self, event: RaceStarted) -> None:
        if graph := self._skynet.graph:
            self.running = Heat(event, graph, {player: Racer(player) for player in event.players})
            self.heats.append(self.running)

    @handles(RaceEnded)
    def _end(self, event: RaceEnded) -> None:
        if self.running:
            self.running.ended_at_ms = event.at_ms
            self.running = None

    @handles(PositionReported)
    def _move(self, event: PositionReported) -> None:
        if racer := self.racer(event.player):
            jumped = event.respawned or racer.path_broken
            racer.came_from = None if jumped else racer.last_seen
            racer.last_seen = TimedPosition(event.position, event.at_ms)
            racer.path_broken = False
            racer.has_respawned = racer.has_respawned or jumped

    @handles(BotDied, PlayerKilled, PlayerLeft)
    def _break_path(self, event: BotDied | PlayerKilled | PlayerLeft) -> None:
        if self.running and (
            racer := self.racer(event.player if isinstance(event, PlayerLeft) else who_died(event))
        ):
            racer.path_broken = True

    @handles(GatePassed, GateMissed, LapCompleted, RacerFinished, FinishRefused)
    def _advance(self, event: GatePassed | GateMissed | LapCompleted | RacerFinished | FinishRefused) -> None:
        if (racer := self.racer(event.player)) is None:
            return
        match event:
            case GatePassed():
                racer.passed.append(event)
                racer.has_respawned = False
            case GateMissed():
                racer.missed.append(event)
            case LapCompleted():
                racer.laps.append(event)
            case RacerFinished():
                racer.done = True
                racer.time_ms = event.time_ms
            case FinishRefused():
                racer.done = True

    def in_use(self) -> bool:
        return bool(self.heats)

    def view(self, earlier: bool = True) -> RaceView:
        if not self.heats:
            graph = self._skynet.graph
            return RaceView(map=graph.net.map, gates=_gates(graph)) if graph else RaceView()
        before = [self._heat(heat) for heat in self.heats[:-1]] if earlier else []
        return RaceView(**asdict(self._heat(self.heats[-1])), earlier=before)

    def _heat(self, heat: Heat) -> HeatView:
        ranked = sorted((_rank(heat, racer), player) for player, racer in heat.racers.items())
        places: dict[tuple[float, ...], int] = {}
        rows = []
        for number, (rank, player) in enumerate(ranked, 1):
            racer = heat.racers[player]
            rows.append(self._row(heat, racer, None if racer.missed else places.setdefault(rank, number)))
        return HeatView(
            race=heat.started.race,
            laps=heat.started.laps,
            started_at_ms=heat.started.at_ms,
            ended_at_ms=heat.ended_at_ms,
            map=heat.graph.net.map,
            running=heat is self.running,
            gates=_gates(heat.graph),
            racers=rows,
        )

    def _status(self, heat: Heat, racer: Racer) -> RacerStatus:
        if racer.time_ms is not None:
            return "finished"
        if racer.missed:
            return "missed_gate"
        return (
            "racing" if heat is self.running and self._roster.member(racer.player).present else "unfinished"
        )

    def _row(self, heat: Heat, racer: Racer, place: int | None) -> RacerView:
        member = self._roster.member(racer.player)
        spoilt_laps = {miss.lap for miss in racer.missed}
        return RacerView(
            place=place,
            player=member.key,
            name=member.label,
            status=self._status(heat, racer),
            time_ms=racer.time_ms,
            lap=min(len(racer.laps) + 1, heat.started.laps),
            progress=len(racer.passed) / (len(heat.graph.stages) * heat.started.laps),
            position=racer.last_seen.position if racer.last_seen else None,
            next_gates=heat.next_gates(racer),
            lap_times_ms=[lap.lap_ms for lap in racer.laps],
            best_lap_ms=min((lap.lap_ms for lap in racer.laps if lap.lap not in spoilt_laps), default=None),
            splits=[Split(gate.lap, gate.stage, gate.node, gate.time_ms) for gate in racer.passed],
            missed=[
                MissedGate(
                    miss.lap, miss.stage, miss.nodes, [*map(heat.graph.name, miss.nodes)], miss.time_ms
                )
                for miss in racer.missed
            ],
        )


def _rank(heat: Heat, racer: Racer) -> tuple[float, ...]:
    """A sort key: finishers by time, the rest by gates and the way left, and last whoever missed one."""
    if racer.time_ms is not None:
        return (0, racer.time_ms)
    gates = [heat.graph.nodes[gate].position for gate in heat.next_gates(racer)]
    way = (
        min((distance(racer.last_seen.position, gate) for gate in gates), default=0)
        if racer.last_seen
        else float("inf")
    )
    return (2 if racer.missed else 1, -len(racer.passed), way)


def _gates(graph: Graph) -> list[GateView]:
    return [
        GateView(
            node=gate,
            name=graph.name(gate),
            stage=stage,
            position=graph.nodes[gate].position,
            radius=graph.nodes[gate].CollisionRadius,
            half_height=graph.nodes[gate].CollisionHeight,
        )
        for gate, stage in graph.stage_of.items()
    ]
