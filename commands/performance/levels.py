"""What a game reports about a player's level."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from matchlog.commands.fields import Account
from matchlog.commands.roster import known_player
from matchlog.engine.context import Context
from matchlog.engine.errors import Refusal, quoted
from matchlog.engine.events.base import Event
from matchlog.engine.events.performance import (
    EnemyKilled,
    Feat,
    FeatReported,
    HealthReported,
    LevelEnded,
    LevelStarted,
    Number,
    PerformanceConfigured,
    ShotsReported,
    StressReported,
)
from matchlog.engine.system import MAX_AT_MS, Command
from matchlog.projections.performance.scores import Scores

Count = Annotated[int, Meta(ge=0, le=10**9)]


def _in_level(context: Context, account: str, *, or_after: bool = False) -> int:
    player, scores = known_player(context, account).number, context.state[Scores]
    if not scores.plays_levels(player) or not (or_after or scores.facts[player].ended_at_ms is None):
        raise Refusal("no_level", f"The player {quoted(account)} is in no level, so send start_level first.")
    return player


class StartLevel(Command, frozen=True, tag="start_level"):
    """Starts a player's level. It also turns the system on: a game that reports levels wants ratings."""

    player: Account
    attempt: Annotated[int, Meta(ge=1, le=10**9)] = 1
    health: Number | None = None

    def decide(self, context: Context) -> Iterator[Event]:
        player, scores = known_player(context, self.player).number, context.state[Scores]
        if not scores.is_on:
            yield PerformanceConfigured(scores.settings, scores.wanted_preset)
        yield LevelStarted(player, self.attempt, self.health)


class EndLevel(Command, frozen=True, tag="end_level"):
    player: Account

    def decide(self, context: Context) -> Iterator[Event]:
        player = _in_level(context, self.player, or_after=True)
        if context.state[Scores].facts[player].ended_at_ms is None:
            yield LevelEnded(player)


class ReportHealth(Command, frozen=True, tag="report_health"):
    player: Account
    health: Number

    def decide(self, context: Context) -> Iterator[Event]:
        yield HealthReported(_in_level(context, self.player), self.health)


class ReportStress(Command, frozen=True, tag="report_stress"):
    player: Account
    stress: Annotated[float, Meta(ge=0, le=30)]

    def decide(self, context: Context) -> Iterator[Event]:
        yield StressReported(_in_level(context, self.player), self.stress)


class ReportShots(Command, frozen=True, tag="report_shots"):
    """Reports a player's shots since the last report."""

    player: Account
    fired: Count
    missed: Count

    def decide(self, context: Context) -> Iterator[Event]:
        if self.missed > self.fired:
            raise Refusal(
                "more_misses_than_shots",
                f"The field 'missed' is {self.missed}, which is more than the {self.fired} in 'fired'.",
            )
        yield ShotsReported(_in_level(context, self.player), self.fired, self.missed)


class KillEnemy(Command, frozen=True, tag="kill_enemy"):
    player: Account
    lifetime_ms: Annotated[int, Meta(ge=0, le=MAX_AT_MS)]
    melee: bool = False

    def decide(self, context: Context) -> Iterator[Event]:
        yield EnemyKilled(_in_level(context, self.player), self.lifetime_ms, self.melee)


class ReportFeat(Command, frozen=True, tag="report_feat"):
    player: Account
    feat: Feat

    def decide(self, context: Context) -> Iterator[Event]:
        yield FeatReported(_in_level(context, self.player), self.feat)


COMMANDS = (StartLevel, EndLevel, ReportHealth, ReportStress, ReportShots, KillEnemy, ReportFeat)
