"""A lobby that runs one fight at a time: its line, its fights and its stands."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from matchlog.engine.events.base import Event, Outcome, Personal, Player
from matchlog.engine.events.editions import as_meant
from matchlog.engine.events.heroes import HeroId

Side = Literal[0, 1]
Size = Annotated[int, Meta(ge=1, le=256)]
Step = Annotated[float, Meta(ge=0, le=10_000)]
Vector = tuple[float, float, float]
_Word = Annotated[str, Meta(min_length=1, max_length=200)]
_Scalar = Annotated[str, Meta(max_length=200)] | int | float | bool | None
Extra = Annotated[
    dict[
        Annotated[str, Meta(pattern=r"^\w{1,60}$")],
        _Scalar | Annotated[tuple[_Scalar, ...], Meta(max_length=256)],
    ],
    Meta(max_length=100),
]


class Seat(Struct, frozen=True, forbid_unknown_fields=True):
    position: Vector
    facing: Vector = (0, 0, 0)


class RotationSettings(Struct, frozen=True):
    """Every value is stored, so a later default cannot change a recorded session."""

    size: Size = 1
    starting_rating: Annotated[int, Meta(ge=-(10**6), le=10**6)] = 1000
    rating_step: Step = 32
    heroes: Annotated[int, Meta(ge=0, le=256)] | Annotated[tuple[_Word, ...], Meta(max_length=256)] = 0
    extra: Extra = {}
    bots: bool = False
    leaderboard_rows: Annotated[int, Meta(ge=0, le=10_000)] = 8
    stands: bool = True
    seats: Annotated[tuple[Seat, ...], Meta(max_length=256)] = ()
    camera_target: Vector = (0, 0, 60)
    camera_distance: Annotated[float, Meta(gt=0, le=10**6)] = 1400
    spectators: bool = False


class RotationConfigured(Event, frozen=True, tag="rotation_configured"):
    settings: RotationSettings
    edition: int = 1

    @property
    def in_force(self) -> RotationSettings:
        return as_meant(self.settings, self.edition, spectators=True)


class PlayerSatOut(Event, frozen=True, tag="player_sat_out"):
    player: Player


class PlayerSatIn(Event, frozen=True, tag="player_sat_in"):
    player: Player


class ExtraSet(Event, frozen=True, tag="extra_set"):
    player: Player
    values: Extra


class FightRequested(Event, frozen=True, tag="fight_requested"):
    size: int


class Candidate(Struct, frozen=True):
    """A player as they stood when a fight was picked. `place` in the line counts from 1."""

    player: Player
    played: int
    place: int
    rating: int


class FightSeated(Outcome, frozen=True, tag="fight_seated"):
    """`fight` is also the match's number. `picked` and `next_up` say why these players."""

    fight: int
    sides: tuple[tuple[Player, ...], tuple[Player, ...]]
    picked: tuple[Candidate, ...]
    next_up: Candidate | None = None
    heroes: tuple[tuple[int | str, ...], tuple[int | str, ...]] | None = None


class FightReported(Event, frozen=True, tag="fight_reported"):
    """`winner` is None for a draw."""

    winner: Side | None
    step: float | None = None


class FightSettled(Outcome, frozen=True, tag="fight_settled"):
    """`change` is what each winner gains and each loser loses; in a draw, what side 0 gains."""

    fight: int
    winner: Side | None
    step: float
    change: int


class VoidRequested(Event, frozen=True, tag="void_requested"):
    by: Personal | None = None
    reason: Personal | None = None


class FightVoided(Outcome, frozen=True, tag="fight_voided"):
    """The running fight is called off, and the `refunded` fighters get their turn back."""

    fight: int
    refunded: tuple[Player, ...]


class CorrectionRequested(Event, frozen=True, tag="correction_requested"):
    fight: int
    winner: Side | None
    step: float | None = None
    void: bool = False
    by: Personal | None = None
    reason: Personal | None = None


class FightCorrected(Outcome, frozen=True, tag="fight_corrected"):
    """`changes` has the new rating change of this fight, and of each later one whose change moved."""

    fight: int
    winner: Side | None
    step: float
    changes: dict[int, int]
    void: bool = False


class HoldOrdered(Outcome, frozen=True, tag="hold_ordered"):
    """Put the hero in its seat, hold it as a bystander, and aim the player's camera."""

    player: Player
    hero: HeroId
    seat: int
    camera_target: Vector
    camera_distance: float
    position: Vector | None = None
    facing: Vector | None = None


class ReleaseOrdered(Outcome, frozen=True, tag="release_ordered"):
    """End the hero's hold and, if it has a `player`, give them their camera back."""

    hero: HeroId
    player: Player | None = None


class RespawnOrdered(Outcome, frozen=True, tag="respawn_ordered"):
    player: Player
    hero: HeroId


EVENTS = (
    RotationConfigured,
    PlayerSatOut,
    PlayerSatIn,
    ExtraSet,
    FightRequested,
    FightSeated,
    FightReported,
    FightSettled,
    VoidRequested,
    FightVoided,
    CorrectionRequested,
    FightCorrected,
    HoldOrdered,
    ReleaseOrdered,
    RespawnOrdered,
)
