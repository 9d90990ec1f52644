"""The variables, under any of the spellings that a console accepts."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import fields, replace

from matchlog.commands.settings import checked
from matchlog.engine.context import Context
from matchlog.engine.errors import Refusal, quoted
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
        # With the prefix, every name would look close to every other.
        message = unknown("setting", name, VARIABLES)
        raise Refusal("unknown_setting", message.replace(quoted(name), quoted(typed), 1))
    if isinstance(value, str) and (found := _DECIMAL.fullmatch(value.strip())):
        value = float(found[1])
    if name == "debug" and isinstance(value, bool | str):
        value = {"true": 1, "false": 0}.get(str(value).lower(), value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    return name, checked(typed, value, VARIABLES[name])


class ConfigurePerformance(Configure, frozen=True):
    """Of two spellings of one variable the later holds, as `--set` does over a file."""

    def decide(self, context: Context) -> Iterator[Event]:
        scores = context.state[Scores]
        settings = replace(scores.settings, **dict(variable(*pair) for pair in self.settings.items()))
        if settings != scores.settings or not scores.is_on:
            yield PerformanceConfigured(settings)
