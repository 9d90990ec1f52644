"""The types of the `flight` and `race` views."""

from typing import Literal

from msgspec import Struct, field

from matchlog.engine.events.skynet import Goal, Lesson, Position, SkynetSettings, SkyNode, Weighting
from matchlog.projections.skynet.findings import Finding

Order = Literal["node", "direct", "eject"]
RacerStatus = Literal["finished", "missed_gate", "racing", "unfinished"]


class NodeView(SkyNode, frozen=True, omit_defaults=False, forbid_unknown_fields=False):
    attempts: int = 0
    deaths: int = 0
    deadly: bool = False


class BotView(Struct):
    player: str
    name: str
    goal: int
    node: int | None
    target: int | None
    order: Order | None
    offensive: bool


class DirectFlightView(Struct):
    """The flights from one node straight to one goal."""

    node: int
    goal: int
    attempts: int
    deaths: int
    deadly: bool


class FlightTotals(Struct):
    launches: int = 0
    arrivals: int = 0
    deaths: int = 0
    ejections: int = 0


class OverlayLine(Struct):
    start: int = field(name="from")
    end: int = field(name="to")
    opacity: float


class Overlay(Struct):
    """What bShowNodes and bShowLinks ask the game to draw."""

    dots: list[int] = []
    lines: list[OverlayLine] = []


class FlightView(Struct, kw_only=True):
    built: bool = False
    map: str | None = None
    support: Literal[1, 2, 3] | None = None
    race: bool | None = None
    weighting: Weighting | None = None
    linkRadius: float | None = None
    randomLinkAdjust: float | None = None
    laps: int | None = None
    nodes: list[NodeView] = []
    goals: tuple[Goal, ...] = ()
    bots: list[BotView] = []
    totals: FlightTotals = field(default_factory=FlightTotals)
    learnt: tuple[Lesson, ...] = ()
    findings: tuple[Finding, ...] = ()
    overlay: Overlay = field(default_factory=Overlay)
    settings: SkynetSettings | None
    direct_flights: list[DirectFlightView] = []

    def node_name(self, node: int) -> str:
        return self.nodes[node].name or f"node {node}"


class GateView(Struct, kw_only=True):
    node: int
    name: str
    stage: int
    position: Position
    radius: float
    half_height: float


class Split(Struct):
    lap: int
    stage: int
    node: int
    time_ms: int


class MissedGate(Struct):
    lap: int
    stage: int
    nodes: tuple[int, ...]
    names: list[str]
    time_ms: int


class RacerView(Struct, kw_only=True):
    place: int | None
    player: str
    name: str
    status: RacerStatus
    time_ms: int | None
    lap: int
    progress: float
    position: Position | None
    next_gates: tuple[int, ...]
    lap_times_ms: list[int]
    best_lap_ms: int | None
    splits: list[Split]
    missed: list[MissedGate]


class HeatView(Struct, kw_only=True):
    """One race. Before the first, only the `map` and the `gates` are known."""

    race: int | None = None
    laps: int | None = None
    started_at_ms: int | None = None
    ended_at_ms: int | None = None
    map: str | None = None
    running: bool = False
    gates: list[GateView] = []
    racers: list[RacerView] = []


class RaceView(HeatView, kw_only=True):
    """The latest race, and the `earlier` ones."""

    earlier: list[HeatView] = []
