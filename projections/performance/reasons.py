"""Why each modifier is what it is, in words."""

from matchlog.engine.words import counted
from matchlog.projections.performance.formulas import Fade, Score, is_stressed


def reasons(score: Score, at_ms: int) -> dict[str, str]:
    """The reason for each modifier that had an input."""
    facts, settings = score.facts, score.settings
    elapsed_ms = facts.elapsed_ms(at_ms)

    def fading(length_s: float) -> str:
        return _fading(elapsed_ms, length_s)

    words = {
        "health": _health(score),
        "accuracy": (
            f"{min(facts.hits, facts.shots):,} of {facts.shots:,} shots hit, {_number(facts.accuracy)}%: "
            f"{_number(settings.accuracy_performance_modifier)} a point "
            f"from {_number(settings.accuracy_threshold)}%, down to {_number(settings.accuracy_floor)}%"
        ),
        "director_stress": _stress(score, at_ms),
        "play_time": (
            f"{_number(elapsed_ms / 1000)} s against a par of {_number(settings.playtime_par)} s: "
            f"a point for each {_number(settings.playtime_par_bonus)} s"
        ),
        "alien_life_time": (
            f"enemies lived {_number(facts.mean_lifetime_s)} s on average: "
            f"a bonus under {_number(settings.enemy_life_time_positive_threshold)} s, "
            f"a penalty over {_number(settings.enemy_life_time_negative_threshold)} s"
        ),
        "enemy_kill": _each(facts.kills, settings.enemy_killed_bonus)
        + (f", and {counted(facts.assists, 'assist')} at half of that" if facts.assists else ""),
        "fast_reload": _each(facts.fast_reloads, settings.fastreload_bonus, settings.fastreload_bonus_cap),
        "dodge_ranger": "paid once in an attempt",
        "melee_kills": _each(facts.melee_kills, settings.meleekill_bonus, settings.meleekill_bonus_cap),
        "boomer_kill_early": "paid once in an attempt",
        "restart": "the first attempt",
        "new_level": f"the last level ended on rating {facts.carried_rating}",
    }
    if facts.match:
        words["restart"] = _last_death(score, at_ms)
    elif facts.attempt != 1:
        words["restart"] = f"attempt {facts.attempt}: {fading(settings.restart_penalty_timelimit)}"
        words["new_level"] = "not after a restart"
    elif facts.carried_rating != 2:
        words["new_level"] += f": {fading(settings.new_level_modifier_timelimit)}"
    return {name: words[name] for name, term in score.terms.items() if term is not None}


def _health(score: Score) -> str:
    facts, settings = score.facts, score.settings
    if facts.deaths is None:
        lost = f"{_number(facts.health_lost)} of {_number(facts.full_health)} lost"
    else:
        lost = f"{_number(facts.health_lost)} lost, with {counted(facts.deaths, 'death')}"
    rates = f"{_number(settings.health_normal_penalty)} each"
    if settings.health_critical_penalty != settings.health_normal_penalty:
        rates += (
            f", or {_number(settings.health_critical_penalty)} "
            f"each from {_number(settings.health_critical_threshold)} lost"
        )
    return f"{lost}: {rates}"


def _stress(score: Score, at_ms: int) -> str:
    facts, settings = score.facts, score.settings
    term = score.terms["director_stress"]
    stress, threshold = f"stress is {_number(facts.stress)}", _number(settings.director_stress_threshold)
    if facts.ended_at_ms is not None:
        return f"left out at the end of a {'match' if facts.match else 'level'}"
    if isinstance(term, Fade):
        return f"{stress}, back below {threshold}: {_fading(at_ms - term.since_ms, term.length_s)}"
    if (facts.stress or 0) >= settings.director_stress_critical_threshold:
        return f"{stress}: critical from {_number(settings.director_stress_critical_threshold)}"
    return f"{stress}: {'high from' if is_stressed(facts, settings) else 'below'} {threshold}"


def _last_death(score: Score, at_ms: int) -> str:
    facts = score.facts
    if facts.ended_at_ms is not None:
        return "left out at the end of a match"
    if facts.died_at_ms is None:
        return "no death to restart from"
    return f"the last death: {_fading(at_ms - facts.died_at_ms, score.settings.restart_penalty_timelimit)}"


def _fading(elapsed_ms: int, length_s: float) -> str:
    if elapsed_ms >= 1000 * length_s:
        return f"faded after {_number(length_s)} s"
    return f"{_number(elapsed_ms / 1000)} s into a fade of {_number(length_s)} s"


def _each(count: int | None, bonus: float, cap: float | None = None) -> str:
    return f"{count or 0:,} at {_number(bonus)} each" + ("" if cap is None else f", up to {_number(cap)}")


def _number(number: float | None) -> str:
    return f"{round(number or 0, 3):,.12g}"
