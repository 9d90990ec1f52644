"""The performance score's variables, under any of the names that a console accepts."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from matchlog.commands.settings import TypedSettings, setting_types
from matchlog.engine.context import Context
from matchlog.engine.events.base import Event
from matchlog.engine.events.performance import PerformanceConfigured, PerformanceSettings
from matchlog.engine.system import Configure
from matchlog.projections.performance.scores import Scores

PREFIX = "mod_player_performance_"
VARIABLES = dict(setting_types(PerformanceSettings))
# The console's `debug` is a number, but people use it as a switch.
VARIABLES["debug"] |= bool


def add_variable(typed: TypedSettings, name: str, value: Any, place: str = "") -> None:
    typed.add(name.lower().removeprefix(PREFIX), value, typed_as=name, place=place)
    if "debug" in typed.values:
        typed.values["debug"] = int(typed.values["debug"])


class ConfigurePerformance(Configure, frozen=True):
    """Sets variables. Of two names for one variable the later holds, as `--set` does over a file."""

    def decide(self, context: Context) -> Iterator[Event]:
        scores, typed = context.state[Scores], TypedSettings(VARIABLES)
        for name, value in self.settings.items():
            add_variable(typed, name, value)
        typed.refuse_problems()
        settings = replace(scores.settings, **typed.values)
        if settings != scores.settings or not scores.is_on:
            yield PerformanceConfigured(settings)
