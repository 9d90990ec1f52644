"""The performance score at evenly spaced moments."""

from collections.abc import Callable

from matchlog.engine.errors import MatchlogError
from matchlog.engine.state import Json

MAX_MOMENTS = 20_000
_USUAL_MOMENTS = 600


def sampled(view_at: Callable[[int], Json], from_ms: int, to_ms: int, every_ms: int | None) -> Json:
    """A level that is over gives its last point once, and then a gap."""
    every_ms = every_ms or 1000 * max(1, -((from_ms - to_ms) // (1000 * _USUAL_MOMENTS)))
    moments = range(from_ms, to_ms, every_ms)
    if len(moments) >= MAX_MOMENTS:
        raise MatchlogError(
            "too_many_moments",
            f"A series has at most {MAX_MOMENTS:,} moments, so raise --every, or narrow --from and --to.",
        )
    players: Json = {}
    before: Json = {}
    for at_ms in (*moments, to_ms):
        view = view_at(at_ms)
        for player, row in view.items():
            if not row["over"] or (row != before.get(player) and row["facts"]["ended_at_ms"] >= from_ms):
                line = players.setdefault(player, {"name": None, "game": row["game"], "points": []})
                line["name"] = row["name"]
                point = {key: row[key] for key in ("total", "rating", "modifiers", "no_input")}
                line["points"].append({"at_ms": at_ms} | point)
        before = view
    return {"from_ms": from_ms, "to_ms": to_ms, "every_ms": every_ms, "players": players}
