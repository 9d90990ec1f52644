"""Giving a state the contents of a snapshot. Objects are made blank and filled, so nothing is called."""

from array import array
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from enum import Enum
from fractions import Fraction
from functools import partial
from itertools import repeat
from sys import intern
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import force_setattr

from matchlog.engine.errors import MatchlogError
from matchlog.engine.snapshots.code import Code, name_of
from matchlog.engine.snapshots.paged import Page, PagedDict, PagedList
from matchlog.engine.snapshots.parts import Snapshot, blank, expanded
from matchlog.engine.state import State

_Values = list[Any]


class _Mutable(NamedTuple):
    """It is made before its contents, since they may refer back to it."""

    make: Callable[[], Any]
    fill: Callable[[Any, _Values], object]


def _fill_dict(mapping: Any, values: _Values) -> None:
    dict.update(mapping, zip(values[::2], values[1::2], strict=True))


def _fill_ordered(mapping: Any, values: _Values) -> None:
    mapping.update(zip(values[::2], values[1::2], strict=True))


def _fill_defaultdict(mapping: Any, values: _Values) -> None:
    mapping.default_factory = values[0]
    _fill_dict(mapping, values[1:])


def _fill_struct(struct: Struct, values: _Values) -> None:
    # The busiest loop of a restore, so it runs in C.
    any(map(force_setattr, repeat(struct), struct.__struct_fields__, values))


def _fill_object(target: object, values: _Values) -> None:
    """The first value says how many of the attributes are slots."""
    attributes = list(zip(values[1::2], values[2::2], strict=True))
    for name, value in attributes[: values[0]]:
        object.__setattr__(target, name, value)
    if in_dict := attributes[values[0] :]:
        # Python finds an attribute quickest under the interned name.
        vars(target).update({intern(name): value for name, value in in_dict})


_FORMS: dict[str, _Mutable | Callable[[_Values], Any]] = {
    "list": _Mutable(list, list.extend),
    "set": _Mutable(set, set.update),
    "dict": _Mutable(dict, _fill_dict),
    "Counter": _Mutable(Counter, _fill_dict),
    "OrderedDict": _Mutable(OrderedDict, _fill_ordered),
    "defaultdict": _Mutable(defaultdict, _fill_defaultdict),
    "deque": _Mutable(deque, lambda queue, values: deque.__init__(queue, values[1:], values[0])),
    "tuple": tuple,
    "frozenset": frozenset,
    "array": lambda values: array(values[0], values[1]),
    "bytearray": lambda values: bytearray(b"".join(values)),
    "Fraction": lambda values: Fraction(values[0], values[1]),
    "int": lambda values: int(values[0], 16),
}
_PAGED: dict[str, Any] = {"paged list": PagedList, "paged dict": PagedDict}


class Unpacker:
    """Restores one state, and stays with it to unpack the pages that it comes to need."""

    def __init__(self, code: Code, snapshot: Snapshot, state: State) -> None:
        """`state` is new. It is left as it was if this fails."""
        self.snapshot = snapshot
        self.shared: dict[tuple[int, int], Any] = {}
        """The shared objects that have been unpacked, by their addresses."""
        self._code = code
        self._shared_parts: dict[int, list[Raw]] = {}
        projections = {name_of(kind): each for kind, each in state.projections.items()}
        self._forms = _FORMS | {
            "state": lambda _: state,
            "projection": lambda values: projections[values[0]],
            "named": lambda values: code.find(values[0]),
        }
        nodes = [msgspec.msgpack.decode(snapshot.root.projections[name]) for name in projections]
        attributes = [self._all(node) for node in nodes]
        for projection, values in zip(projections.values(), attributes, strict=True):
            vars(projection).clear()
            _fill_object(projection, values)
        state.version, state.now_ms = snapshot.root.version, snapshot.root.at_ms

    def shared_part(self, number: int) -> list[Raw]:
        if number not in self._shared_parts:
            body = self.snapshot.parts[self.snapshot.root.shared[number]]
            self._shared_parts[number] = expanded(body, list[Raw])
        return self._shared_parts[number]

    def _shared_at(self, part: int, place: int) -> Any:
        address = part, place
        if address not in self.shared:
            node = msgspec.msgpack.decode(self.shared_part(part)[place])
            self.shared[address] = self._unpack(node, address)
        return self.shared[address]

    def _all(self, nodes: list[Any]) -> _Values:
        return [self._unpack(each) if type(each) is list else each for each in nodes]

    def _unpack(self, node: list[Any], address: tuple[int, int] | None = None) -> Any:
        tag, contents = node[0], node[1:]
        if tag == "shared":
            return self._shared_at(*contents)
        if paged := _PAGED.get(tag):
            return paged([Page(*page) for page in contents], self._read_page)
        form = self._forms.get(tag) or self._forms.setdefault(tag, _form_of(self._code.find(tag)))
        if not isinstance(form, _Mutable):
            return form(self._all(contents))
        make, fill = form
        made = make()
        if address:
            self.shared[address] = made
        if contents:
            fill(made, self._all(contents))
        return made

    def _read_page(self, name: str) -> _Values:
        try:
            return self._all(expanded(self.snapshot.parts[name]))
        except Exception as error:
            # Its digest was checked on opening, so this is no accident.
            raise MatchlogError(
                "damaged_database",
                "A snapshot in the log was not made by matchlog, so run `DELETE FROM snapshots` on the log.",
            ) from error


def _form_of(kind: Any) -> _Mutable | Callable[[_Values], Any]:
    if issubclass(kind, Struct):
        return _Mutable(blank(kind).__copy__, _fill_struct)  # type: ignore[attr-defined]
    if issubclass(kind, Enum):
        return lambda values: kind(values[0])
    if issubclass(kind, tuple):
        return partial(tuple.__new__, kind)
    return _Mutable(partial(object.__new__, kind), _fill_object)
