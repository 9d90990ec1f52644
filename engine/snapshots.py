"""Copies of a state along a session, kept in memory alone, from which any version is quick to reach."""

import gc
import pickle
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from matchlog.engine.replay import Replay

FIRST_SPACING = 2000
MAX_SNAPSHOTS = 50


class Snapshots:
    """A snapshot is a whole copy that shares nothing with a live state, so no projection must know of it."""

    def __init__(self) -> None:
        self._pickled: dict[int, bytes] = {}

    def take_until(self, replay: Replay, until: int) -> None:
        """Advances the replay through the versions at which a snapshot is due."""
        spacing = FIRST_SPACING
        while until // spacing > MAX_SNAPSHOTS:
            spacing *= 2
        for version in range((replay.state.version // spacing + 1) * spacing, until + 1, spacing):
            replay.advance(version)
            self._pickled = {kept: state for kept, state in self._pickled.items() if kept % spacing == 0}
            # A mod's projection that cannot be pickled only makes seeking slow.
            with (
                _collector_paused(),
                suppress(pickle.PicklingError, AttributeError, TypeError, RecursionError),
            ):
                self._pickled[version] = pickle.dumps(replay.state, pickle.HIGHEST_PROTOCOL)

    def nearest(self, version: int) -> int:
        """The version of the last snapshot up to `version`, or 0."""
        return max((kept for kept in self._pickled if kept <= version), default=0)

    def restore(self, replay: Replay, version: int) -> None:
        """Gives a new replay the state of the snapshot at `version`, if there is one."""
        if pickled := self._pickled.get(version):
            with _collector_paused():
                replay.state = pickle.loads(pickled)
            replay.state.look_up = replay.look_up
            replay.state.past = replay.past


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Copying makes many objects and no garbage, so collections would only double its time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
