"""Changing some of a system's settings and keeping the rest."""

import json
from collections.abc import Mapping
from functools import cache
from itertools import islice
from typing import Any, TypeVar

import msgspec
from msgspec import inspect
from msgspec.structs import FieldInfo, fields, replace

from matchlog.engine.errors import Refusal
from matchlog.engine.registry import unknown, what_is_wrong

_Settings = TypeVar("_Settings", bound=msgspec.Struct)


def changed(settings: _Settings, changes: Mapping[str, Any]) -> _Settings:
    """Refuses a misspelt name with the right one, and a bad value with what the setting takes."""
    types = _fields(type(settings))
    for name in changes:
        if name not in types:
            raise Refusal("unknown_setting", unknown("setting", name, types))
    return replace(settings, **{name: checked(name, changes[name], types[name].type) for name in changes})


def checked(name: str, value: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        allowed = None if " - at " in str(error) else _allowed(inspect.type_info(kind))
        if allowed is None:
            raise Refusal("bad_setting", f"The setting {name} is wrong: {what_is_wrong(error)}.") from error
        # Only the start is encoded, since the whole may be too deep for the stack.
        given = "".join(islice(json.JSONEncoder(ensure_ascii=False).iterencode(value), 80))[:80]
        raise Refusal("bad_setting", f"The setting {name} must be {allowed}, not {given}.") from error


@cache
def _fields(kind: type[msgspec.Struct]) -> dict[str, FieldInfo]:
    return {field.name: field for field in fields(kind)}


def _allowed(info: inspect.Type) -> str | None:
    match info:
        case inspect.BoolType():
            return "true or false"
        case inspect.NoneType():
            return "null"
        case inspect.LiteralType():
            return f"one of {', '.join(map(str, info.values))}"
        case inspect.IntType() | inspect.FloatType():
            limits = {"from": info.ge, "above": info.gt, "up to": info.le, "and below": info.lt}
            number = "a whole number" if isinstance(info, inspect.IntType) else "a number"
            return number + "".join(f" {word} {at:,.12g}" for word, at in limits.items() if at is not None)
        case inspect.VarTupleType():
            return f"a list of at most {info.max_length:,}" if info.max_length else "a list"
        case inspect.UnionType():
            choices = [_allowed(choice) for choice in info.types]
            return None if None in choices else ", or ".join(map(str, choices))
    return None


def turned_on(settings: _Settings | None, system: str) -> _Settings:
    if settings is None:
        raise Refusal("system_off", f"The {system} is not turned on in this session, so configure it first.")
    return settings
