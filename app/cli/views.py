"""Views as people read them."""

from collections.abc import Callable
from typing import Any

from matchlog.cli.audit_report import print_matches, print_result, print_scoreboard
from matchlog.cli.output import clock, print_json, say
from matchlog.cli.rotation_views import print_leaderboard, print_rotation, print_stands, print_strays
from matchlog.cli.tables import Page


def print_sessions(sessions: list[dict[str, Any]]) -> None:
    rows = [(each["session"], each["version"], clock(each["at_ms"]), each["head"]) for each in sessions]
    Page().table("", ("Session", "Events", "Time", "Head"), rows)


def print_view(name: str, view: Any) -> None:
    _PRINTERS.get(name, print_json)(view)


def print_views_in_use(views: dict[str, Any]) -> None:
    """Every match in full is what `audit` prints, and a system that is off has nothing to show."""
    left_out = ["matches"]
    if views["rotation"]["settings"] is None:
        left_out += ["rotation", "leaderboard", "stands"]
    if not views["strays"]["heroes"]:
        left_out.append("strays")
    for name, view in views.items():
        if name not in left_out:
            say("" if name in _PRINTERS else f"{name}:")
            print_view(name, view)


def _print_scoreboard(view: dict[str, Any]) -> None:
    page = Page(view["game"])
    print_result(page, view, unfinished="warm-up" if view["warmup"] else "not over")
    print_scoreboard(page, view)


def _print_roster(view: dict[str, Any]) -> None:
    page = Page()
    page.line(f"{len(view['players'])} present, {len(view['left'])} left", "bold")
    for title, players in (("Present", view["players"]), ("Left", view["left"])):
        rows = [
            (
                *(player[field] for field in ("name", "account", "team", "squad", "clan")),
                clock(player["joined_at_ms"]),
                None if player["left_at_ms"] is None else clock(player["left_at_ms"]),
                "bot" if player["bot"] else None,
            )
            for player in players
        ]
        page.table(title, ("Name", "Account", "Team", "Squad", "Clan", "Joined", "Left", ""), rows)


_PRINTERS: dict[str, Callable[[Any], None]] = {
    "roster": _print_roster,
    "scoreboard": _print_scoreboard,
    "matches": lambda view: print_matches(Page(view["game"]), view),
    "rotation": print_rotation,
    "leaderboard": print_leaderboard,
    "stands": print_stands,
    "strays": print_strays,
}
