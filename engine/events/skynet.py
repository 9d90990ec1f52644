"""A flight network, the bots that ride it, and races through its gates.

Properties and settings that Strangelove had keep its spelling, so that a mapper meets one name for each.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from matchlog.engine.events.base import Event, Outcome, Player
from matchlog.engine.events.editions import as_meant

MAX_NODES = 5000
MAX_LINKS = 5
MAX_GOALS = 64
MAX_GATES = 500
MAX_UNITS = 10**7
LINK_RADIUS = 1200.0

Coordinate = Annotated[float, Meta(ge=-MAX_UNITS, le=MAX_UNITS)]
Position = tuple[Coordinate, Coordinate, Coordinate]
Length = Annotated[float, Meta(ge=0, le=MAX_UNITS)]
Weight = Annotated[float, Meta(ge=-(10**9), le=10**9)]
Spread = Annotated[float, Meta(ge=0, le=10**9)]
Share = Annotated[float, Meta(ge=0, le=1)]
Index = Annotated[int, Meta(ge=0, le=10**6)]
Count = Annotated[int, Meta(ge=0, le=10**9)]
Laps = Annotated[int, Meta(ge=1, le=1000)]
Weighting = Literal["path", "straight", "hand"]
_Name = Annotated[str, Meta(min_length=1, max_length=200)]


class SkynetSettings(Struct, frozen=True):
    """The first three settings replace the net's own values, unless they are None."""

    linkRadius: Length | None = None
    randomLinkAdjust: Spread | None = None
    laps: Laps | None = None
    bShowNodes: bool = False
    bShowLinks: bool = False
    bDebug: bool = False
    node_height: Length = 256
    floor_search: Length = 4096
    weld_radius: Length = 128
    eject_deaths: Annotated[int, Meta(ge=2, le=10**9)] = 2
    eject_share: Share = 0.5
    attack_chance: Share = 0.5
    last_attack_chance: Share = 0.2
    min_speed: Length = 600
    max_speed: Length = 1100
    learn_direct: bool = True
    bot_skill: Share | None = None


class SkyNode(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A node. `weights` and `adjustWeight` go by goal, and `welded` names the points merged into it."""

    position: Position
    links: Annotated[tuple[Index, ...], Meta(max_length=MAX_LINKS)] = ()
    weights: Annotated[tuple[Weight | None, ...], Meta(max_length=MAX_GOALS)] = ()
    name: _Name | None = None
    welded: tuple[_Name, ...] = ()
    linkRadius: Length = 0.0
    randomLinkAdjust: Spread | None = None
    adjustWeight: Annotated[tuple[Weight, ...], Meta(max_length=MAX_GOALS)] = ()
    suggestedSpeed: Coordinate = -1.0
    bOffensiveNode: bool = False
    bGateNode: bool = False
    bFinalNode: bool = False
    CollisionRadius: Length = 46.0
    CollisionHeight: Length = 50.0


class Goal(Struct, frozen=True, forbid_unknown_fields=True):
    name: _Name
    node: Index
    position: Position | None = None


class Remark(Struct, frozen=True, forbid_unknown_fields=True):
    """Something about an actor that only the map could tell. It is worded on display."""

    code: Literal["in_wall", "goal_unseen", "wrong_team", "sheared", "open_to_walkers"]
    actor: _Name
    position: Position


class Net(Struct, frozen=True):
    """A flight network. `support` is the map's type, 1 to 3, or None for a net that came from no map."""

    map: str | None
    support: Literal[1, 2, 3] | None
    race: bool
    weighting: Weighting
    linkRadius: float
    randomLinkAdjust: float
    laps: int
    nodes: tuple[SkyNode, ...]
    goals: tuple[Goal, ...]
    remarks: tuple[Remark, ...]


class Lesson(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What bots have learnt of a node or, with a `goal`, of flying from it straight to that goal.

    It goes by position, since a rebuilt net may number nodes anew.
    """

    position: Position
    attempts: Count
    deaths: Count
    goal: Index | None = None


class SkynetConfigured(Event, frozen=True, tag="skynet_configured"):
    settings: SkynetSettings
    edition: int = 1

    @property
    def in_force(self) -> SkynetSettings:
        return as_meant(self.settings, self.edition, learn_direct=False)


class NetBuilt(Event, frozen=True, tag="net_built"):
    net: Net


class LearningCarried(Event, frozen=True, tag="learning_carried"):
    learnt: tuple[Lesson, ...]


class BotLaunched(Event, frozen=True, tag="bot_launched"):
    """`node` is where the bot enters the net."""

    player: Player
    goal: int
    node: int
    clear_line: bool = False
    skill: float | None = None


class NodeReached(Event, frozen=True, tag="node_reached"):
    player: Player
    node: int
    clear_line: bool = False


class EnemiesSighted(Event, frozen=True, tag="enemies_sighted"):
    player: Player
    spare: bool


class BotDied(Event, frozen=True, tag="bot_died"):
    """`node` was the bot's target, if it had one."""

    player: Player
    node: int | None


class FlightEnded(Event, frozen=True, tag="flight_ended"):
    player: Player
    result: Literal["arrived", "ejected"]


class Option(Struct, frozen=True):
    """A link as it was weighed. The highest sum wins."""

    node: int
    weight: float
    adjust: float
    random: float


class NodeChosen(Outcome, frozen=True, tag="node_chosen"):
    """An attempt at `node`. Without a `speed` the bot picks its own. `options` are kept under bDebug."""

    player: Player
    node: int
    position: Position
    speed: float | None
    throttle: float | None
    options: tuple[Option, ...] = ()


class DirectFlightOrdered(Outcome, frozen=True, tag="direct_flight_ordered"):
    player: Player
    goal: int
    position: Position


class EjectOrdered(Outcome, frozen=True, tag="eject_ordered"):
    """`node` is the deadly node, or else the last that the bot reached, such as the goal's."""

    player: Player
    reason: Literal["deadly", "dead_end", "no_route", "attack"]
    node: int
    options: tuple[Option, ...] = ()


class AttackPassedUp(Outcome, frozen=True, tag="attack_passed_up"):
    player: Player


class RaceRequested(Event, frozen=True, tag="race_requested"):
    players: tuple[Player, ...]
    laps: int | None = None


class RaceStarted(Outcome, frozen=True, tag="race_started"):
    race: int
    players: tuple[Player, ...]
    laps: int


class PositionReported(Event, frozen=True, tag="position_reported"):
    """A racer who `respawned` did not fly here, so touched nothing on the way."""

    player: Player
    position: Position
    respawned: bool = False


class GatePassed(Outcome, frozen=True, tag="gate_passed"):
    """Each `time_ms` counts from the race's start to the touch, which lies between two reports."""

    player: Player
    lap: int
    stage: int
    node: int
    time_ms: int


class GateMissed(Outcome, frozen=True, tag="gate_missed"):
    """Any of the `nodes` would have passed the stage. The racer `touched` a later gate instead."""

    player: Player
    lap: int
    stage: int
    nodes: tuple[int, ...]
    touched: int
    time_ms: int


class LapCompleted(Outcome, frozen=True, tag="lap_completed"):
    player: Player
    lap: int
    lap_ms: int
    time_ms: int


class RacerFinished(Outcome, frozen=True, tag="racer_finished"):
    player: Player
    time_ms: int


class FinishRefused(Outcome, frozen=True, tag="finish_refused"):
    """The racer has flown the last lap, but missed a gate."""

    player: Player


class RaceEndRequested(Event, frozen=True, tag="race_end_requested"):
    pass


class RaceEnded(Outcome, frozen=True, tag="race_ended"):
    race: int


EVENTS = (
    SkynetConfigured,
    NetBuilt,
    LearningCarried,
    BotLaunched,
    NodeReached,
    EnemiesSighted,
    BotDied,
    FlightEnded,
    NodeChosen,
    DirectFlightOrdered,
    EjectOrdered,
    AttackPassedUp,
    RaceRequested,
    RaceStarted,
    PositionReported,
    GatePassed,
    GateMissed,
    LapCompleted,
    RacerFinished,
    FinishRefused,
    RaceEndRequested,
    RaceEnded,
)
