"""The variables, under any of the spellings that a console accepts."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec.structs import fields, replace

from matchlog.commands.settings import checked
from matchlog.engine.context import Context
from matchlog.engine.errors import Refusal
from matchlog.engine.events.base import Event
from matchlog.engine.events.performance import PerformanceConfigured, PerformanceSettings
from matchlog.engine.registry import unknown
from matchlog.engine.system import Configure
from matchlog.projections.performance.scores import Scores

PREFIX = "mod_player_performance_"
VARIABLES = {field.name: field.type for field in fields(PerformanceSettings)}

_DECIMAL = re.compile(r"([-+]?(?:\d{1,40}(?:\.\d{0,40})?|\.\d{1,40})(?:e[-+]?\d{1,2})?)f?", re.ASCII | re.I)


def variable(typed: str, value: Any) -> tuple[str, Any]:
    """The variable's own name and its checked value. A refusal names it as it was typed."""
    name = typed.lower().removeprefix(PREFIX)
    if name not in VARIABLES:
        prefix = PREFIX if name != typed.lower() else ""
        raise Refusal("unknown_setting", unknown("setting", typed, (prefix + each for each in VARIABLES)))
    if isinstance(value, str) and (found := _DECIMAL.fullmatch(value.strip())):
        value = float(found[1])
    if name == "debug" and isinstance(value, bool | str):
        value = {"true": 1, "false": 0}.get(str(value).lower(), value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return name, checked(typed, value, VARIABLES[name])


def _changed(settings: PerformanceSettings, changes: Mapping[str, Any]) -> PerformanceSettings:
    """Of two spellings of one variable the later holds, as `--set` does over a file."""
    return replace(settings, **dict(variable(typed, value) for typed, value in changes.items()))


class ConfigurePerformance(Configure, frozen=True):
    def decide(self, context: Context) -> Iterator[Event]:
        scores = context.state[Scores]
        settings = _changed(scores.settings, self.settings)
        if settings != scores.settings or not scores.is_on:
            yield PerformanceConfigured(settings)
