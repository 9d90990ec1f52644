"""The rotation's pure calls, for a mod that keeps its own line."""

from matchlog.projections.rotation.arithmetic import (
    Standing,
    after_match,
    join_line,
    leaderboard,
    least_used,
    next_match,
    rating_change,
    settle,
)

__all__ = [
    "Standing",
    "after_match",
    "join_line",
    "leaderboard",
    "least_used",
    "next_match",
    "rating_change",
    "settle",
]
