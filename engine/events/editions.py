"""How a session keeps the rules that it was recorded under.

A new rule comes with a setting. Settings that were stored before it lack that setting, and must be read with
the value that gives the old outcomes. So each event that holds settings has the `edition` that wrote it.
"""

from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

EDITION = 2

_Settings = TypeVar("_Settings", bound=Struct)


def as_meant(settings: _Settings, edition: int, **in_first_edition: Any) -> _Settings:
    return replace(settings, **in_first_edition) if edition == 1 else settings
