"""What players do to each other and to the map."""

from matchlog.engine.events.base import Event, Player

Position = tuple[int, int, int]
"""A place on the map, in the game's own units."""


class PlayerKilled(Event, frozen=True, gc=False, tag="player_killed"):
    """`killer` is None for the world, and the victim for a suicide.

    `cause` marks deaths that games count in their own ways: `bomb`, and the `team_change` and
    `leaving` with which a server takes a living player off the field. `flags` are the game's
    own words for the kind of kill, such as `backstab`.
    """

    killer: Player | None
    victim: Player
    weapon: str | None = None
    headshot: bool = False
    cause: str | None = None
    flags: tuple[str, ...] = ()
    killer_position: Position | None = None
    victim_position: Position | None = None


class DeathFeigned(Event, frozen=True, tag="death_feigned"):
    """The game logged a kill, but the victim lives on."""

    killer: Player
    victim: Player
    weapon: str | None = None


class KillAssisted(Event, frozen=True, tag="kill_assisted"):
    """`inferred` marks the assist that CS2 credits, but does not log, when the victim dies unaided."""

    player: Player
    victim: Player
    flash: bool = False
    inferred: bool = False


class PlayerDamaged(Event, frozen=True, gc=False, tag="player_damaged"):
    """`damage` is the health that was lost. `overkill` is what the game logged beyond that.

    `flags` can hold `headshot`, `airshot`, `crit` and `mini_crit`.
    """

    attacker: Player
    victim: Player | None
    damage: int
    weapon: str | None = None
    overkill: int = 0
    health: int | None = None
    flags: tuple[str, ...] = ()
    hit_group: str | None = None


class ShotFired(Event, frozen=True, gc=False, tag="shot_fired"):
    player: Player
    weapon: str | None = None


class ShotHit(Event, frozen=True, gc=False, tag="shot_hit"):
    player: Player
    weapon: str | None = None
    victim: Player | None = None


class ObjectiveReached(Event, frozen=True, tag="objective_reached"):
    """Such as `bomb_planted` or `flag_taken`. `capture` marks one that can score for `team`."""

    objective: str
    team: str | None = None
    players: tuple[Player, ...] = ()
    capture: bool = False


class ScoreReset(Event, frozen=True, tag="score_reset"):
    """The game started a player's score again, at `score`."""

    player: Player
    score: int = 0


class ScoreRestored(Event, frozen=True, tag="score_restored"):
    """The game gave a returning player their earlier score back."""

    player: Player


class SecondHalfStarted(Event, frozen=True, tag="second_half_started"):
    """An ending just before was only that of the first half. If it repeats, the half starts again."""


EVENTS = (
    PlayerKilled,
    DeathFeigned,
    KillAssisted,
    PlayerDamaged,
    ShotFired,
    ShotHit,
    ObjectiveReached,
    ScoreReset,
    ScoreRestored,
    SecondHalfStarted,
)
