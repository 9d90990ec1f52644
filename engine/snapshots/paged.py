"""Stand-ins for a long list or dict of a restored state, which unpack a page when it is first touched.

They do not derive from list and dict, because code in C would then read past the unpacked pages unnoticed.
"""

from collections.abc import Callable, Iterable, Iterator, MutableMapping, MutableSequence
from functools import cached_property
from typing import Any, NamedTuple

ReadPart = Callable[[str], list[Any]]


class Page(NamedTuple):
    """Stands in the place of each of its items. `items` and `keys` name parts of the snapshot."""

    size: int
    items: str
    keys: str | None = None


class PagedList(MutableSequence[Any]):
    def __init__(self, pages: Iterable[Page], read: ReadPart) -> None:
        self._read = read
        self.slots: list[Any] = []
        """A page that is still packed fills an unbroken run of them."""
        for page in pages:
            self.slots += [page] * page.size

    def _unpack_at(self, index: int) -> None:
        if 0 <= index < len(self.slots) and type(page := self.slots[index]) is Page:
            while index and self.slots[index - 1] is page:
                index -= 1
            self.slots[index : index + page.size] = self._read(page.items)

    def _unpack(self, where: int | slice) -> None:
        places = range(len(self.slots))
        for index in places[where] if isinstance(where, slice) else [places[where]]:
            self._unpack_at(index)

    def __len__(self) -> int:
        return len(self.slots)

    def __getitem__(self, where: Any) -> Any:
        if isinstance(where, slice) or type(self.slots[where]) is Page:
            self._unpack(where)
        return self.slots[where]

    def __setitem__(self, where: Any, value: Any) -> None:
        self._unpack(slice(None) if isinstance(where, slice) else where)
        self.slots[where] = value

    def __delitem__(self, where: Any) -> None:
        if isinstance(where, slice) and where.step is None:
            # The pages in between go whole.
            start, stop, _ = where.indices(len(self.slots))
            self._unpack_at(start)
            self._unpack_at(stop)
        else:
            self._unpack(where)
        del self.slots[where]

    def insert(self, index: int, value: Any) -> None:
        self._unpack(slice(index, index + 1 or None))
        self.slots.insert(index, value)

    def append(self, value: Any) -> None:
        self.slots.append(value)

    def sort(self, **options: Any) -> None:
        self.slots = sorted(self, **options)

    def copy(self) -> list[Any]:
        return self[:]  # type: ignore[no-any-return]

    def __add__(self, other: Iterable[Any]) -> list[Any]:
        return [*self, *other]

    def __radd__(self, other: Iterable[Any]) -> list[Any]:
        return [*other, *self]

    def __eq__(self, other: object) -> bool:
        return self.copy() == other

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self.copy(),)


class PagedDict(MutableMapping[Any, Any]):
    def __init__(self, pages: list[Page], read: ReadPart) -> None:
        self._pages = pages
        self._read = read

    @cached_property
    def slots(self) -> dict[Any, Any]:
        """Every key, in order. A page that is still packed has all of its keys, in an unbroken run."""
        slots: dict[Any, Any] = {}
        for page in self._pages:
            slots |= dict.fromkeys(self._read(page.keys or ""), page)
        return slots

    def _unpack(self, page: Page) -> None:
        self.slots.update(zip(self._read(page.keys or ""), self._read(page.items), strict=True))

    def __len__(self) -> int:
        return len(self.slots)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.slots)

    def __reversed__(self) -> Iterator[Any]:
        return reversed(self.slots.keys())

    def __contains__(self, key: object) -> bool:
        return key in self.slots

    def __getitem__(self, key: Any) -> Any:
        if type(value := self.slots[key]) is not Page:
            return value
        self._unpack(value)
        return self.slots[key]

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if key in self.slots else default

    def __setitem__(self, key: Any, value: Any) -> None:
        self.get(key)
        self.slots[key] = value

    def __delitem__(self, key: Any) -> None:
        self.get(key)
        del self.slots[key]

    def keys(self) -> Any:
        return self.slots.keys()

    def values(self) -> Any:
        return self._whole().values()

    def items(self) -> Any:
        return self._whole().items()

    def popitem(self) -> tuple[Any, Any]:
        return self._whole().popitem()

    def clear(self) -> None:
        self.slots.clear()

    def copy(self) -> dict[Any, Any]:
        return self._whole().copy()

    def __or__(self, other: Any) -> dict[Any, Any]:
        return {**self, **other}

    def __ror__(self, other: Any) -> dict[Any, Any]:
        return {**other, **self}

    def __ior__(self, other: Any) -> "PagedDict":
        self.update(other)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (self.copy(),)

    def _whole(self) -> dict[Any, Any]:
        if self._pages:
            for value in self.slots.values():
                if type(value) is Page:
                    self._unpack(value)
            self._pages = []
        return self.slots
