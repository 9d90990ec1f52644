"""Levels, what a game reports about them, and the rating that follows."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from matchlog.engine.events.base import Event, Outcome, Player

# The limits keep every total finite.
Number = Annotated[float, Meta(ge=-(10**9), le=10**9)]
Divisor = Annotated[float, Meta(ge=0.001, le=10**9)]
Feat = Literal["fast_reload", "dodge_ranger", "boomer_kill_early"]
Preset = Literal["auto", "none", "counter_strike", "team_fortress", "arena"]


class PerformanceSettings(Struct, frozen=True):
    """The Director Mod's console variables, without their prefix. Times are in seconds."""

    starting_value: Number = 79.0
    threshold_high: Number = 80.0
    threshold_medium: Number = 60.0
    health_critical_threshold: Number = 40.0
    health_normal_penalty: Number = 0.4
    health_critical_penalty: Number = 0.6
    accuracy_threshold: Number = 92.0
    accuracy_floor: Number = 82.0
    accuracy_performance_modifier: Number = 0.5
    director_stress_threshold: Number = 9.5
    director_stress_critical_threshold: Number = 17.0
    director_stress_penalty: Number = 10.0
    director_stress_critical_penalty: Number = 20.0
    director_stress_cooldown_time: Divisor = 20.0
    playtime_par: Number = 270.0
    playtime_par_bonus: Divisor = 15.0
    enemy_life_time_positive_threshold: Number = 4.0
    enemy_life_time_positive_bonus: Number = 0.8
    enemy_life_time_negative_threshold: Number = 15.0
    enemy_life_time_negative_penalty: Number = 0.4
    enemy_life_time_negative_penalty_cap: Number = -5.0
    enemy_killed_bonus: Number = 0.05
    fastreload_bonus: Number = 2.0
    fastreload_bonus_cap: Number = 8.0
    dodgeranger_bonus: Number = 5.0
    meleekill_bonus: Number = 0.7
    meleekill_bonus_cap: Number = 5.0
    boomer_kill_early_bonus: Number = 5.0
    restart_penalty: Number = 35.0
    restart_penalty_timelimit: Divisor = 50.0
    new_level_modifier: Number = 7.0
    new_level_modifier_timelimit: Divisor = 60.0
    debug: Annotated[int, Meta(ge=0, le=10**9)] = 0
    force_value: Annotated[int, Meta(ge=0, le=3)] = 0


class PerformanceConfigured(Event, frozen=True, tag="performance_configured"):
    """In matches the preset replaces the variables that have their default and are not among the `chosen`."""

    settings: PerformanceSettings
    match_preset: Preset = "none"
    chosen: tuple[str, ...] = ()


class LevelStarted(Event, frozen=True, tag="level_started"):
    """A player began a level. `attempt` is 1 for a first try, and higher for a restart."""

    player: Player
    attempt: int
    health: float | None = None


class LevelEnded(Event, frozen=True, tag="level_ended"):
    player: Player


class HealthReported(Event, frozen=True, tag="health_reported"):
    player: Player
    health: float


class StressReported(Event, frozen=True, tag="stress_reported"):
    player: Player
    stress: float


class ShotsReported(Event, frozen=True, tag="shots_reported"):
    """A player's shots since the last report."""

    player: Player
    fired: int
    missed: int


class EnemyKilled(Event, frozen=True, tag="enemy_killed"):
    """A kill of an enemy that is not a player. `lifetime_ms` runs from its spawn to its death."""

    player: Player
    lifetime_ms: int
    melee: bool = False


class FeatReported(Event, frozen=True, tag="feat_reported"):
    player: Player
    feat: Feat


class PerformanceRatingChanged(Outcome, frozen=True, tag="performance_rating_changed"):
    """A player's new rating. `previous` is None for the first; `modifiers` come while `debug` is on."""

    player: Player
    rating: int
    previous: int | None
    total: float
    modifiers: dict[str, float] | None = None


EVENTS = (
    PerformanceConfigured,
    LevelStarted,
    LevelEnded,
    HealthReported,
    StressReported,
    ShotsReported,
    EnemyKilled,
    FeatReported,
    PerformanceRatingChanged,
)
