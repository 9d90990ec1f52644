"""pytest fixtures. Load them with `pytest_plugins = ["matchlog.testing.fixtures"]`."""

from collections.abc import Iterator

import pytest

from matchlog import testing
from matchlog.engine.system import System
from matchlog.log import Log


@pytest.fixture
def systems() -> list[System]:
    """Override it to load your own systems into the other fixtures."""
    return []


@pytest.fixture
def clock() -> testing.ManualClock:
    return testing.ManualClock()


@pytest.fixture
def memory_log(systems: list[System]) -> Iterator[Log]:
    with testing.memory_log(systems) as log:
        yield log


@pytest.fixture
def scenario(systems: list[System], clock: testing.ManualClock) -> testing.Scenario:
    return testing.Scenario(systems, clock=clock)
