"""Turning a state into a snapshot, with its sharing and its cycles. Untouched pages stay as they are."""

from array import array
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable
from enum import Enum
from fractions import Fraction
from itertools import chain
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import astuple

from matchlog.engine.records import Head
from matchlog.engine.snapshots.code import Code, Unstorable, is_built_in, name_of
from matchlog.engine.snapshots.paged import Page, PagedDict, PagedList
from matchlog.engine.snapshots.parts import SCALARS, Root, Snapshot, blank, compressed, digest_of
from matchlog.engine.snapshots.unpacking import Unpacker
from matchlog.engine.state import State

OBJECTS_PER_PAGE = 300
LONG_INNER_CONTAINER = 1000
"""A projection's own list or dict is paged once it fills a page, and one further inside from this length."""
_SHARED_PER_PART = 100

_PAGEABLE = frozenset({list, dict, PagedList, PagedDict})

_Node = list[Any]
_Contents = Callable[[Any], Iterable[Any]]


def _pairs(mapping: Any) -> Iterable[Any]:
    return chain.from_iterable(mapping.items())


def _attributes(value: object) -> Iterable[Any]:
    held = object.__getstate__(value)
    in_dict, in_slots = held if isinstance(held, tuple) else (held, None)
    return len(in_slots or {}), *_pairs(in_slots or {}), *_pairs(in_dict or {})


_FORMS: dict[type, tuple[str, _Contents]] = {
    **{kind: (kind.__name__, iter) for kind in (list, tuple, set, frozenset)},
    **{kind: (kind.__name__, _pairs) for kind in (dict, Counter, OrderedDict)},
    PagedList: ("list", iter),
    PagedDict: ("dict", _pairs),
    defaultdict: ("defaultdict", lambda value: (value.default_factory, *_pairs(value))),
    deque: ("deque", lambda value: (value.maxlen, *value)),
    array: ("array", lambda value: (value.typecode, value.tobytes())),
    bytearray: ("bytearray", lambda value: [bytes(value)]),
    Fraction: ("Fraction", Fraction.as_integer_ratio),
}


class Packer:
    """Packs one state once. `origin` is what restored that state, if anything did."""

    def __init__(self, code: Code, state: State, origin: Unpacker | None) -> None:
        self._code, self._state, self._origin = code, state, origin
        self._forms = dict(_FORMS)
        self._parts: dict[str, bytes] = {}
        self._nodes: dict[int, _Node] = {}
        self._new_pages: list[tuple[_Node, list[_Node]]] = []
        self._shared_parts = list(origin.snapshot.root.shared) if origin else []
        self._newly_shared: list[tuple[_Node, _Node]] = []
        self._references: dict[int, _Node] = {key: ["named", name] for key, name in code.names.items()}
        self._references[id(state)] = ["state"]
        for kind, projection in state.projections.items():
            self._references[id(projection)] = ["projection", name_of(kind)]
        self._inner_parts = dict.fromkeys(origin.snapshot.root.inner if origin else ())
        self._inner_pages: list[_Node] = []
        built_in = (each for kind, each in state.projections.items() if is_built_in(kind))
        self._outer = {id(value) for each in built_in for value in vars(each).values()}
        self._uses_pages = False

    def snapshot(self, head: Head) -> Snapshot:
        known = dict(self._origin.shared) if self._origin else {}
        self._references |= {id(value): ["shared", *address] for address, value in known.items()}
        projections = {}
        for kind, projection in self._state.projections.items():
            # A mod gets real lists and dicts back, since it may hand them to anything.
            self._uses_pages = is_built_in(kind)
            projections[name_of(kind)] = self._all(_attributes(projection))
        repacked = {}
        for address, value in known.items():
            self._uses_pages = is_built_in(type(value)) or isinstance(value, PagedList | PagedDict)
            repacked[address] = self._node(value)
        added = self._set_shared_apart()
        for page, contents in self._new_pages:
            page += map(self._add_part, contents)
        self._repack_shared(repacked)
        for start in range(0, len(added), _SHARED_PER_PART):
            self._shared_parts.append(self._add_part(added[start : start + _SHARED_PER_PART]))
        self._inner_parts |= dict.fromkeys(name for page in self._inner_pages for name in page[1:] if name)
        for name in (*self._shared_parts, *self._inner_parts):
            self._keep_part(name)
        packed = {name: _encoded(node) for name, node in projections.items()}
        unpaged = [*packed.values(), _encoded([*repacked.values(), *added])]
        root = Root(
            *head,
            projections=packed,
            shared=self._shared_parts,
            inner=list(self._inner_parts),
            parts=list(self._parts),
            bytes_unpaged=sum(map(len, unpaged)),
        )
        return Snapshot(root, self._parts)

    def _all(self, values: Iterable[Any]) -> _Node:
        return [each if type(each) in SCALARS else self._pack(each) for each in values]

    def _pack(self, value: Any) -> _Node:
        key = id(value)
        if reference := self._references.get(key):
            return reference
        if isinstance(value, tuple | frozenset | Enum):
            return self._node(value)
        if key in self._nodes:
            part, place = divmod(len(self._newly_shared), _SHARED_PER_PART)
            reference = self._references[key] = ["shared", len(self._shared_parts) + part, place]
            self._newly_shared.append((self._nodes[key], reference))
            return reference
        node = self._nodes[key] = []
        node += self._node(value)
        return node

    def _node(self, value: Any) -> _Node:
        kind = type(value)
        if kind in _PAGEABLE and (id(value) in self._outer or self._is_long(value)) and _suits_pages(value):
            return self._paged(value)
        tag, contents = self._forms.get(kind) or self._forms.setdefault(kind, self._form_of(kind))
        return [tag, *self._all(contents(value))]

    def _is_long(self, container: Any) -> bool:
        return self._uses_pages and len(container) >= LONG_INNER_CONTAINER

    def _form_of(self, kind: Any) -> tuple[str, _Contents]:
        name = name_of(kind)
        if self._code.find(name) is kind:
            if issubclass(kind, Struct) and not hasattr(blank(kind), "__dict__"):
                return name, astuple
            if issubclass(kind, Enum):
                return name, lambda member: [member.value]
            if issubclass(kind, tuple) and not kind.__dictoffset__:
                return name, iter
            if kind.__new__ is object.__new__ and not issubclass(kind, Struct):
                return name, _attributes
        raise Unstorable(name)

    def _paged(self, container: Any) -> _Node:
        is_dict = isinstance(container, dict | PagedDict)
        slots: Any = container.slots if isinstance(container, PagedList | PagedDict) else container
        runs: list[Any] = []
        full_at = 0
        for key, item in slots.items() if is_dict else enumerate(slots):
            if type(item) is Page:
                if not (runs and runs[-1] is item):
                    runs.append(item)
                continue
            if not runs or isinstance(runs[-1], Page) or len(self._nodes) + len(runs[-1]) >= full_at:
                runs.append([])
                full_at = len(self._nodes) + OBJECTS_PER_PAGE
            runs[-1].append((key, *self._all([item])))
        if len(runs) == 1 and not isinstance(only := runs[0], Page):
            if is_dict:
                return ["dict", *chain.from_iterable((*self._all([key]), node) for key, node in only)]
            return ["list", *(node for _, node in only)]
        pages = [self._page(run, is_dict) for run in runs]
        if id(container) not in self._outer:
            self._inner_pages += pages
        return ["paged dict" if is_dict else "paged list", *pages]

    def _page(self, run: Page | list[tuple[Any, Any]], has_keys: bool) -> _Node:
        if isinstance(run, Page):
            for name in filter(None, (run.items, run.keys)):
                self._keep_part(name)
            return list(run)
        contents = [[node for _, node in run]]
        if has_keys:
            contents.append(self._all(key for key, _ in run))
        # Its parts are written last, since any object in them may yet turn out to be shared.
        page: _Node = [len(run)]
        self._new_pages.append((page, contents))
        return page

    def _set_shared_apart(self) -> list[_Node]:
        """Leaves a reference where each newly shared object was first met, and gives their nodes."""
        nodes = [list(node) for node, _ in self._newly_shared]
        for node, reference in self._newly_shared:
            node[:] = reference
        return nodes

    def _repack_shared(self, nodes: dict[tuple[int, int], _Node]) -> None:
        changed: dict[int, list[Any]] = {}
        for (part, place), node in nodes.items():
            if self._origin and part not in changed:
                changed[part] = list(self._origin.shared_part(part))
            changed[part][place] = node
        for part, contents in changed.items():
            self._shared_parts[part] = self._add_part(contents)

    def _add_part(self, contents: _Node) -> str:
        body = compressed(_encoded(contents))
        name = digest_of(body)
        self._parts[name] = body
        return name

    def _keep_part(self, name: str) -> None:
        if self._origin and name not in self._parts:
            self._parts[name] = self._origin.snapshot.parts[name]


def _suits_pages(value: Any) -> bool:
    """A list of plain numbers or tuples may be a heap, which only a real list can be."""
    if not value:
        return False
    if isinstance(value, list | PagedList):
        last = value.slots[-1] if isinstance(value, PagedList) else value[-1]
        return type(last) is Page or not _is_plain(last)
    return _is_plain(next(iter(value)))


def _is_plain(value: Any) -> bool:
    return type(value) in SCALARS or (type(value) is tuple and all(map(_is_plain, value)))


def _encoded(node: _Node) -> Raw:
    """The node in MessagePack, which has no place for the largest integers."""
    try:
        return Raw(msgspec.msgpack.encode(node))
    except OverflowError:
        return Raw(msgspec.msgpack.encode(_with_long_integers(node)))


def _with_long_integers(node: Any) -> Any:
    if isinstance(node, list):
        return [_with_long_integers(each) for each in node]
    return ["int", hex(node)] if isinstance(node, int) and node.bit_length() > 63 else node
