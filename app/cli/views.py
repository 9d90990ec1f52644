"""Views as people read them."""

from functools import partial
from typing import Any, get_type_hints

import msgspec

from matchlog.cli.output import print_json, say
from matchlog.cli.tables import Page
from matchlog.cli.tournament.showing import print_bracket
from matchlog.engine.events.base import tag_of
from matchlog.engine.events.session import GameRecognised
from matchlog.log import parts_of
from matchlog.session import Session


def print_view(session: Session, name: str, view: Any, as_json: bool = False) -> None:
    """`view` is plain data, as a session gives it. One that no system describes is printed as JSON."""
    _, registry = parts_of(session)
    display = registry.displays.get(registry.view(name))
    if as_json or display is None:
        print_json(view)
        return
    typed = msgspec.convert(view, get_type_hints(display.projection.view).get("return", Any))
    draw = partial(print_bracket, typed) if name == "competition" else None
    Page(_game_of(session)).show(display.blocks(typed), draw=draw)


def _game_of(session: Session) -> str | None:
    store, _ = parts_of(session)
    pages = store.bodies(session.name, 0, session.version, [tag_of(GameRecognised)])
    told = [event for _, page in pages for event in msgspec.json.decode(page, type=list[GameRecognised])]
    return told[-1].game if told else None


def print_views(session: Session, views: dict[str, Any]) -> None:
    _, registry = parts_of(session)
    for name, view in views.items():
        say("" if registry.view(name) in registry.displays else f"{name}:")
        print_view(session, name, view)
