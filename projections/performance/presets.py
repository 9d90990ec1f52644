"""The variables that suit each kind of game. docs/player-performance.md gives the reasons for them."""

from collections.abc import Collection

from msgspec.structs import asdict, replace

from matchlog.engine.events.performance import PerformanceSettings, Preset

FULL_HEALTH = 100.0
"""The games whose damage lines give the health that is left all start a player on this."""


def _even_trade(points: float) -> PerformanceSettings:
    """Variables under which a kill earns `points`, and a death costs as many in health."""
    return PerformanceSettings(
        starting_value=75.0,
        enemy_killed_bonus=points,
        health_normal_penalty=points / FULL_HEALTH,
        health_critical_penalty=points / FULL_HEALTH,
        accuracy_threshold=40.0,
        accuracy_floor=20.0,
        accuracy_performance_modifier=0.05,
    )


PRESETS = {
    "counter_strike": replace(
        _even_trade(1.5),
        starting_value=79.0,
        restart_penalty=15.0,
        restart_penalty_timelimit=60.0,
        director_stress_penalty=15.0,
        director_stress_critical_penalty=30.0,
    ),
    "team_fortress": replace(
        _even_trade(2.5), restart_penalty=5.0, restart_penalty_timelimit=20.0, meleekill_bonus=0.0
    ),
    "arena": replace(
        _even_trade(2.0),
        restart_penalty=5.0,
        restart_penalty_timelimit=10.0,
        director_stress_cooldown_time=5.0,
    ),
}
_BY_GAME = {
    **dict.fromkeys(("cs16", "czero", "css", "csgo", "cs2"), "counter_strike"),
    **dict.fromkeys(("tf2", "tf2c", "tfc", "ff"), "team_fortress"),
}


def preset_name(wanted: Preset, game: str | None) -> str | None:
    """A match that was sent as commands is of no known game, so there `auto` finds no preset."""
    if wanted == "auto":
        return _BY_GAME.get(game, "arena") if game else None
    return None if wanted == "none" else wanted


def with_preset(name: str, settings: PerformanceSettings, chosen: Collection[str]) -> PerformanceSettings:
    """The preset, but for the variables that somebody has set."""
    return replace(PRESETS[name], **{key: getattr(settings, key) for key in (*chosen, *_changed(settings))})


def _changed(settings: PerformanceSettings) -> list[str]:
    defaults = PerformanceSettings()
    return [key for key, value in asdict(settings).items() if value != getattr(defaults, key)]


IN_PRESETS = frozenset(key for preset in PRESETS.values() for key in _changed(preset))
