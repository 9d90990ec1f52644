"""Keeping two teams even: what is asked of the balancer, and what it orders."""

from typing import Any, Literal

from msgspec import Struct

from matchlog.engine.events.balancer_settings import NAME_LISTS, BalancerSettings
from matchlog.engine.events.base import Event, Outcome, Personal, Player
from matchlog.engine.events.editions import as_meant

Kind = Literal["live", "round"]


class BalancerConfigured(Event, frozen=True, tag="balancer_configured"):
    """The balancer's new settings. `ignored` names given ones of Insane Balancer that have no use here."""

    settings: BalancerSettings
    by: Player | None = None
    ignored: tuple[str, ...] = ()
    edition: int = 1

    @property
    def in_force(self) -> BalancerSettings:
        return as_meant(
            self.settings,
            self.edition,
            balance_after="round",
            join_clans_live=False,
            skill_from_every_kill=True,
        )

    def is_private(self) -> bool:
        """Lists of names are private: whoever knows an admin's name can take it."""
        return any(getattr(self.settings, name) for name in NAME_LISTS)


class SkillReported(Event, frozen=True, tag="skill_reported"):
    player: Player
    skill: float | None = None
    rank: float | None = None


class CareerRated(Event, frozen=True, tag="career_rated"):
    """The player's rating from earlier matches when it was looked up, or None if it has gone."""

    player: Player
    points: float | None
    uncertainty: float | None


class ProgressReported(Event, frozen=True, tag="progress_reported"):
    """How much of the round is over, by tickets or whatever else ends it."""

    percent: float


class BalanceRequested(Event, frozen=True, tag="balance_requested"):
    """A balance is wanted at once. `asked_by` is `command`, `admin` or `console`."""

    kind: Kind
    asked_by: str
    by: Player | None = None


class SwitchRequested(Event, frozen=True, tag="switch_requested"):
    """One player's change of sides, `asked_by` a `player`, `admin` or `console`. `forced` is an admin's."""

    player: Player
    asked_by: str
    by: Player | None = None
    forced: bool = False


class ReplyRequested(Event, frozen=True, tag="reply_requested"):
    """A chat command that needs an answer. `player` is None for the console."""

    player: Player | None
    code: str
    names: tuple[str, ...] = ()
    players: tuple[Player, ...] = ()
    detail: Personal | None = None

    def is_private(self) -> bool:
        return True


class MoveFailed(Event, frozen=True, tag="move_failed"):
    """The game refused the player's orders. `error` is its own code for why."""

    player: Player
    error: str | None = None


class ImbalanceFound(Outcome, frozen=True, tag="imbalance_found"):
    """The warning period begins."""

    sizes: dict[str, int]
    seconds: int


class WarningOrdered(Outcome, frozen=True, tag="warning_ordered"):
    """A warning of a live balance, to be said to everyone or only to `players`."""

    sizes: dict[str, int]
    seconds_left: int
    countdown: bool
    display_seconds: int
    players: tuple[Player, ...] | None = None

    def is_private(self) -> bool:
        return self.players is not None


class WarningCancelled(Outcome, frozen=True, tag="warning_cancelled"):
    """The warning period ends with no balance, and nothing is said."""


class PassedOver(Struct, frozen=True):
    player: Player
    reason: str


class BalancePlanned(Outcome, frozen=True, tag="balance_planned"):
    """A balance, whose moves follow. `obstacle` says why there are none, or too few."""

    kind: Kind
    asked_by: str
    moves: int
    sizes: dict[str, int]
    sizes_after: dict[str, int]
    skill_gap: float
    skill_gap_after: float
    by: Player | None = None
    obstacle: str | None = None
    passed_over: tuple[PassedOver, ...] = ()
    win_chance: float | None = None
    """The first team's, where any player has a career rating."""
    win_chance_after: float | None = None


class Move(Outcome, frozen=True):
    """A move by the rule `reason`, `despite` a protection that had to give way. `squad` 0 is none."""

    player: Player
    team: str
    squad: int | str
    from_team: str
    reason: str
    asked_by: str
    by: Player | None = None
    sort: str | None = None
    despite: str | None = None
    passed_over: tuple[PassedOver, ...] = ()


class MoveOrdered(Move, frozen=True, tag="move_ordered"):
    """A move for the game to make. It is done only when the game reports it."""


class MoveDeferred(Move, frozen=True, tag="move_deferred"):
    """A move to be ordered at the player's next death, or at the deadline."""


class MoveAdvised(Move, frozen=True, tag="move_advised"):
    """A move that would have been ordered, but for `virtual_mode`."""


class MoveExpired(Outcome, frozen=True, tag="move_expired"):
    player: Player


class MoveWithdrawn(Outcome, frozen=True, tag="move_withdrawn"):
    """A deferred move is no longer needed."""

    player: Player


class StatsRow(Struct, frozen=True):
    player: Player
    score: int
    kills: int
    deaths: int
    kdr: float
    spm: float
    kpm: float
    joined_at_ms: int


class ReplyOrdered(Outcome, frozen=True, tag="reply_ordered"):
    """An answer to be said to `player` alone, or for None on the console."""

    player: Player | None
    code: str
    values: dict[str, Any] = {}
    lists: dict[str, tuple[Personal, ...]] = {}
    players: tuple[Player, ...] = ()
    stats: tuple[StatsRow, ...] = ()
    detail: Personal | None = None

    def is_private(self) -> bool:
        return True


EVENTS = (
    BalancerConfigured,
    SkillReported,
    CareerRated,
    ProgressReported,
    BalanceRequested,
    SwitchRequested,
    ReplyRequested,
    MoveFailed,
    ImbalanceFound,
    WarningOrdered,
    WarningCancelled,
    BalancePlanned,
    MoveOrdered,
    MoveDeferred,
    MoveAdvised,
    MoveExpired,
    MoveWithdrawn,
    ReplyOrdered,
)
