"""Each player's facts, and the levels that a game reports."""

from collections.abc import Iterator

from matchlog.engine.events.performance import (
    EnemyKilled,
    FeatReported,
    HealthReported,
    LevelEnded,
    LevelStarted,
    PerformanceConfigured,
    PerformanceSettings,
    ShotsReported,
    StressReported,
)
from matchlog.engine.state import Projection, State, handles
from matchlog.projections.performance.formulas import Facts, Score, is_stressed


class LevelScores(Projection):
    """The part of `Scores` that holds the facts, and folds what a game reports of its levels."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.is_on = False
        self.settings = PerformanceSettings()
        self.facts: dict[int, Facts] = {}
        self._changes: dict[int, tuple[int, int]] = {}
        """The version and the time of each player's last change, oldest first."""
        self._settings_at_end: dict[int, PerformanceSettings] = {}

    def score(self, player: int) -> Score | None:
        """A player's score. A level that is over keeps the settings under which it ended."""
        if (facts := self.facts.get(player)) is None:
            return None
        settings = self._settings_of(player)
        return Score(facts, settings, self.settings.force_value or settings.force_value)

    def _settings_of(self, player: int) -> PerformanceSettings:
        facts = self.facts[player]
        return self._running_settings(facts) if facts.ended_at_ms is None else self._settings_at_end[player]

    def _running_settings(self, facts: Facts) -> PerformanceSettings:
        return self.settings

    def plays_levels(self, player: int) -> bool:
        return player in self.facts and self.facts[player].attempt is not None

    def changed_since(self, version: int) -> Iterator[tuple[int, int]]:
        """The players whose score changed after `version`, each with the time of the last change."""
        for player, (changed_version, at_ms) in reversed(self._changes.items()):
            if changed_version <= version:
                return
            yield player, at_ms

    def _changing(self, player: int) -> Facts:
        """Facts to change in place. Where nothing is running they are a blank, since folds never refuse."""
        facts = self.facts.get(player)
        if facts is None or facts.ended_at_ms is not None:
            return Facts(0)
        self._note_change(player)
        return facts

    def _begin(self, player: int, facts: Facts) -> None:
        self._note_change(player)
        self.facts[player] = facts

    def _end(self, player: int) -> None:
        if player in self.facts and self.facts[player].ended_at_ms is None:
            self._changing(player).ended_at_ms = self.state.now_ms
            self._settings_at_end[player] = self._running_settings(self.facts[player])

    def _forget(self, player: int) -> None:
        self._note_change(player)
        del self.facts[player]

    def _note_change(self, player: int) -> None:
        self._changes.pop(player, None)
        self._changes[player] = self.state.version, self.state.now_ms

    @handles(PerformanceConfigured)
    def _configure(self, event: PerformanceConfigured) -> None:
        for player, facts in self.facts.items():
            self._note_change(player)
            if is_stressed(facts, self.settings) and not is_stressed(facts, event.settings):
                self._changing(player).calm_since_ms = event.at_ms
        self.is_on, self.settings = True, event.settings

    @handles(LevelStarted)
    def _start_level(self, event: LevelStarted) -> None:
        carried = None
        if self.plays_levels(event.player) and (last := self.score(event.player)):
            finished = last.facts.ended_at_ms is not None
            carried = last.rating(event.at_ms) if finished else last.facts.carried_rating
        self._begin(event.player, Facts(event.at_ms, event.attempt, carried_rating=carried))
        self._read_health(event)

    @handles(LevelEnded)
    def _end_level(self, event: LevelEnded) -> None:
        self._end(event.player)

    @handles(HealthReported)
    def _read_health(self, event: HealthReported | LevelStarted) -> None:
        facts = self._changing(event.player)
        facts.health = event.health
        if facts.full_health is None and (event.health or 0) > 0:
            facts.full_health = event.health

    @handles(StressReported)
    def _read_stress(self, event: StressReported) -> None:
        self._set_stress(self._changing(event.player), event.stress)

    def _set_stress(self, facts: Facts, stress: float) -> None:
        was_stressed = is_stressed(facts, self.settings)
        facts.stress = stress
        if was_stressed and not is_stressed(facts, self.settings):
            facts.calm_since_ms = self.state.now_ms

    @handles(ShotsReported)
    def _count_shots(self, event: ShotsReported) -> None:
        facts = self._changing(event.player)
        facts.shots += event.fired
        facts.hits += event.fired - event.missed

    @handles(EnemyKilled)
    def _count_enemy(self, event: EnemyKilled) -> None:
        facts = self._changing(event.player)
        count_kill(facts, event.melee)
        facts.timed_kills += 1
        facts.lifetimes_ms += event.lifetime_ms

    @handles(FeatReported)
    def _count_feat(self, event: FeatReported) -> None:
        facts = self._changing(event.player)
        facts.fast_reloads += event.feat == "fast_reload"
        facts.dodged_ranger |= event.feat == "dodge_ranger"
        facts.killed_boomer_early |= event.feat == "boomer_kill_early"


def count_kill(facts: Facts, melee: bool | None) -> None:
    """Counts one kill. `melee` is None where the weapon is not known."""
    facts.kills += 1
    if melee is not None:
        facts.melee_kills = (facts.melee_kills or 0) + melee
