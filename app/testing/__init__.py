"""A deterministic test kit for modes. `fixtures` adds pytest's, and `strategies` Hypothesis's."""

from matchlog.testing.logs import ManualClock, memory_log
from matchlog.testing.recordings import assert_same_outcomes, decide_again
from matchlog.testing.scenario import Scenario

__all__ = ["ManualClock", "Scenario", "assert_same_outcomes", "decide_again", "memory_log"]
