"""Making the rows of a running view again, from the first one that is out of date."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import takewhile
from typing import Any

from matchlog.engine.stored.tables import ViewTables
from matchlog.engine.stored.views import Row, RunningView

_PLACES_PER_COMMIT = 500


class Run:
    """The places from `first` on that one commit takes, and the `following` one, which stays pending."""

    def __init__(self, tables: ViewTables, view: RunningView, first: str) -> None:
        self._tables, self._view, self._first = tables, view, first
        self._latest: dict[tuple[str, str], Any] = {}
        series = first.partition(" ")[0] + " "
        present = tables.values(view.of.name, view.by, first, _PLACES_PER_COMMIT + 1)
        # A place that is pending but not present has lost its row.
        places = sorted({*present, *tables.pending(view.name, _PLACES_PER_COMMIT + 1)})
        places = list(takewhile(lambda place: place.startswith(series), places))
        self._places = places[:_PLACES_PER_COMMIT]
        self.following = places[_PLACES_PER_COMMIT : _PLACES_PER_COMMIT + 1]

    def steps(self) -> Iterator[tuple[str, Callable[[], Iterator[Row]]]]:
        """Each place, with what makes its rows. They must be made in this order."""
        return ((place, partial(self._rows_at, place)) for place in self._places)

    def _rows_at(self, place: str) -> Iterator[Row]:
        for data in self._tables.find(self._view.of, tags=[(self._view.by, place)]):
            for row in self._view.rows(data, self._last_with):
                self._latest.update(dict.fromkeys(row.tags, row.data))
                yield row

    def _last_with(self, tag: tuple[str, str]) -> Any:
        if tag not in self._latest:
            self._latest[tag] = self._tables.last(self._view, tag, before=self._first)
        return self._latest[tag]
