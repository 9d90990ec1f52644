"""Views as people read them."""

from functools import partial
from typing import Any, get_type_hints

import msgspec

from matchlog.cli.output import print_json, say
from matchlog.cli.tables import Page
from matchlog.cli.tournament.showing import print_bracket
from matchlog.display import match_text
from matchlog.engine.words import clock
from matchlog.log import parts_of
from matchlog.session import Session


def print_sessions(sessions: list[dict[str, Any]]) -> None:
    rows = [
        (
            *map(each.get, ("session", "game", "date", "played")),
            match_text.verdict_counts(each.get("verdicts", {})),
            each["version"],
            clock(each["at_ms"]),
            each["head"][:12],
        )
        for each in sessions
    ]
    Page().table("", ("Session", "Game", "Date", "Played", "Verdict", "Events", "Time", "Head"), rows)


def print_careers(careers: list[dict[str, Any]]) -> None:
    figures = (
        "sessions",
        "matches",
        "wins",
        "draws",
        "losses",
        "kills",
        "deaths",
        "kdr",
        "assists",
        "damage",
    )
    headings = ("Player", *("K/D" if name == "kdr" else name.capitalize() for name in figures), "Account")
    Page().table("", headings, [(row["name"], *map(row.get, figures), row["account"]) for row in careers])


def print_view(session: Session, name: str, view: Any, as_json: bool = False) -> None:
    """`view` is plain data, as a session gives it. One that no system describes is printed as JSON."""
    _, registry = parts_of(session)
    display = registry.displays.get(registry.view(name))
    if as_json or display is None:
        print_json(view)
        return
    typed = msgspec.convert(view, get_type_hints(display.projection.view).get("return", Any))
    recognised = next(session.events(types=("game_recognised",)), {})
    draw = partial(print_bracket, typed) if name == "competition" else None
    Page(recognised.get("game")).show(display.blocks(typed), draw=draw)


def print_views(session: Session, views: dict[str, Any]) -> None:
    _, registry = parts_of(session)
    for name, view in views.items():
        say("" if registry.view(name) in registry.displays else f"{name}:")
        print_view(session, name, view)
