"""The stored shape of an event as plain data, and the changes to it that would misread old logs."""

import msgspec
from msgspec import inspect

from matchlog.engine.events.base import Outcome

_LOWER, _UPPER = ("ge", "gt", "min_length"), ("le", "lt", "max_length")


def shape_of(kind):
    """`check` decides outcomes again and takes inputs as given, so an event may not change sides."""
    return {"is_outcome": issubclass(kind, Outcome)} | _described(inspect.type_info(kind))


def _described(info):
    if isinstance(info, inspect.Metadata):
        return _described(info.type) | (info.extra or {})
    shape = {"type": type(info).__name__.removesuffix("Type").lower()}
    match info:
        case inspect.StructType():
            is_sparse = info.cls.__struct_config__.omit_defaults
            shape["fields"] = {each.encode_name: _field(each, is_sparse) for each in info.fields}
            shape |= {"array_like": True} if info.array_like else {}
        case inspect.UnionType():
            shape["choices"] = [*map(_described, info.types)]
        case inspect.LiteralType():
            shape["values"] = list(info.values)
        case inspect.TupleType():
            shape["parts"] = [*map(_described, info.item_types)]
        case inspect.VarTupleType() | inspect.ListType():
            shape = {"type": "list", "parts": [_described(info.item_type)]}
        case inspect.DictType():
            shape["parts"] = [_described(info.key_type), _described(info.value_type)]
    bounds = {name: getattr(info, name, None) for name in (*_LOWER, *_UPPER, "pattern")}
    return shape | {name: bound for name, bound in bounds.items() if bound is not None}


def _field(field, is_sparse):
    """Where defaults are left out of the stored bytes, the default is part of what those bytes mean."""
    if field.required:
        return _described(field.type)
    default = field.default_factory() if field.default is msgspec.NODEFAULT else field.default
    stored = {"default": msgspec.json.decode(msgspec.json.encode(default))} if is_sparse else {}
    return _described(field.type) | {"optional": True} | stored


def breaks(old, new, place):
    """Each way in which `new` would refuse or misread something that was stored as `old`."""
    if "default" in old and new.get("default", ...) != old["default"]:
        yield f"{place} has another default"
    if "choices" in old or "choices" in new:
        for choice in old.get("choices", [{name: old[name] for name in old if name != "default"}]):
            tries = [list(breaks(choice, each, place)) for each in new.get("choices", [new])]
            yield from min(tries, key=len)
        return
    for name in ("type", "is_outcome", "player", "array_like", "pattern"):
        if old.get(name) != new.get(name):
            yield f"{place} has another {name}"
            return
    tighter = [name for name in _LOWER if name in new and (name not in old or new[name] > old[name])]
    tighter += [name for name in _UPPER if name in new and (name not in old or new[name] < old[name])]
    if tighter or any(value not in new["values"] for value in old.get("values", ())):
        yield f"{place} allows fewer values"
    if len(old.get("parts", ())) != len(new.get("parts", ())):
        yield f"{place} has another length"
    for before, after in zip(old.get("parts", ()), new.get("parts", ()), strict=False):
        yield from breaks(before, after, f"{place}[]")
    yield from _broken_fields(old.get("fields", {}), new.get("fields", {}), place, old.get("array_like"))


def _broken_fields(old, new, place, is_positional):
    if is_positional and list(new)[: len(old)] != list(old):
        yield f"{place} has its fields in another order"
    for name, field in old.items():
        yield from breaks(field, new[name], f"{place}.{name}") if name in new else [f"{place}.{name} is gone"]
    for name, field in new.items():
        if not field.get("optional") and old.get(name, {"optional": True}).get("optional"):
            yield f"{place}.{name} needs a default"
