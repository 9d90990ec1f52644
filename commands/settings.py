"""Changing some of a system's settings and keeping the rest."""

from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from matchlog.engine.errors import Refusal
from matchlog.engine.registry import unknown, what_is_wrong

_Settings = TypeVar("_Settings", bound=msgspec.Struct)


def changed(settings: _Settings, changes: Mapping[str, Any]) -> _Settings:
    for name in changes:
        if name not in settings.__struct_fields__:
            raise Refusal("unknown_setting", unknown("setting", name, settings.__struct_fields__))
    try:
        return msgspec.convert(msgspec.to_builtins(settings) | dict(changes), type(settings))
    except msgspec.ValidationError as error:
        raise Refusal("bad_setting", f"A setting is wrong: {what_is_wrong(error)}.") from error


def turned_on(settings: _Settings | None, system: str) -> _Settings:
    if settings is None:
        raise Refusal("system_off", f"The {system} is not turned on in this session, so configure it first.")
    return settings
