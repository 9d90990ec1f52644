"""How a stored view is declared. The built-in ones and a mod's are declared alike."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from matchlog.engine.state import Projection


class Provisional(Exception):
    """Raised by `rows` after its last row, if other sessions may change them. It is asked again later."""


class Row(Struct, frozen=True):
    """`data` is a Struct or plain JSON data. A view gives its rows in the order of their `key`."""

    data: Any
    key: str = ""
    tags: Sequence[tuple[str, str]] = ()
    """Pairs of a tag and its value, to find or to group the row by."""
    words: Sequence[str] = ()
    """A search finds the row by any part of these, in any letter case."""


@dataclass(frozen=True, kw_only=True)
class StoredView:
    """Rows for each session. Raise `version` whenever `rows` would give others for the same events."""

    name: str
    version: int = 1
    projections: Sequence[type[Projection]]
    rows: Callable[[Any], Iterable[Row]]
    """Is given a replay of the session, which has the name as `session` and the folded `state`."""
    rows_again: Callable[[Any, Iterator[Any]], Iterable[Row]] | None = None
    """Gives the same rows with less work, from the replay and the data of the session's rows so far."""
    row_type: Any = Any


@dataclass(frozen=True, kw_only=True)
class GroupedView:
    """Rows for each group of another view's rows, which is made again when one of them changes."""

    name: str
    version: int = 1
    of: "StoredView | GroupedView"
    by: str
    """The tag whose value the rows of a group share."""
    rows: Callable[[str, Iterator[Any]], Iterable[Row]]
    """Is given that value, and the data of the group's rows in their order."""
    row_type: Any = Any


@dataclass(frozen=True, kw_only=True)
class RunningView:
    """Rows that build on earlier ones. A change to a row of `of` makes them again from its place on."""

    name: str
    version: int = 1
    of: StoredView | GroupedView
    by: str
    """The tag with a row's place: the name of a series, a space, and a text that sorts within the series."""
    rows: Callable[[Any, Callable[[tuple[str, str]], Any]], Iterable[Row]]
    """Is given a row's data, and a look-up of the last earlier row with a tag. Its rows have no `key`."""
    row_type: Any = Any


AnyView = StoredView | GroupedView | RunningView
