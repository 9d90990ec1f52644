"""Views as people read them."""

from typing import Any

from matchlog.cli import balancer_views, rotation_views
from matchlog.cli.audit_report import print_matches, print_result, print_scoreboard
from matchlog.cli.output import clock, print_json, say
from matchlog.cli.performance import views as performance_views
from matchlog.cli.skynet import views as skynet_views
from matchlog.cli.tables import Page, Printer
from matchlog.cli.tournament import views as competition_views


def print_sessions(sessions: list[dict[str, Any]]) -> None:
    rows = [(each["session"], each["version"], clock(each["at_ms"]), each["head"]) for each in sessions]
    Page().table("", ("Session", "Events", "Time", "Head"), rows)


def print_view(name: str, view: Any) -> None:
    _PRINTERS.get(name, Printer(print_json)).show(view)


def print_views_in_use(views: dict[str, Any]) -> None:
    for name, view in views.items():
        if name not in _PRINTERS or _PRINTERS[name].in_use(view):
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


_PRINTERS = {
    "roster": Printer(_print_roster),
    "scoreboard": Printer(_print_scoreboard),
    # Every match in full is what `audit` prints.
    "matches": Printer(lambda view: print_matches(Page(view["game"]), view), lambda view: False),
    **rotation_views.PRINTERS,
    **balancer_views.PRINTERS,
    **competition_views.PRINTERS,
    **performance_views.PRINTERS,
    **skynet_views.PRINTERS,
}
