"""A session as it stood at one moment, and the marks on its timeline."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from msgspec import Struct

from matchlog.display.failures import as_failure
from matchlog.display.sentences import sentence
from matchlog.display.tables import Filled, filled
from matchlog.engine.errors import MatchlogError
from matchlog.engine.registry import typed_view_of, view_of
from matchlog.engine.replay import time_of, version_at
from matchlog.engine.state import Json, State
from matchlog.projections.matches.findings import findings_of
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.matches.team_score import progress
from matchlog.projections.performance.report import Performance
from matchlog.projections.roster import Roster
from matchlog.queries.feed import item_of
from matchlog.queries.outlines import outline
from matchlog.queries.series import sampled
from matchlog.session import check_version
from matchlog.web.store_threads import Opened

MAX_MARKS = 1000
_FEED_LINES = 14
_FEED_TRIES = 200
_FEED_REACH = (0, 200, 5000)
_CHART_MS = 600_000
_CHART_STEP_MS = 15_000
_CHART_EVENTS = 5000


class Panel(Struct):
    title: str
    blocks: list[Filled]


def outline_of(opened: Opened) -> Json | None:
    opened.head()
    return outline(opened.store, opened.registry, opened.name)


def state_at(opened: Opened, version: int | None, at_ms: int | None) -> State:
    """No timer fires for a time still to come: that would show draws before they are made."""
    store, name = opened.store, opened.name
    head = opened.head()
    if version is not None and at_ms is not None:
        raise MatchlogError("bad_parameter", "Give version or at_ms, not both.")
    if version is None:
        version = head.version if at_ms is None else min(version_at(store, name, at_ms), head.version)
    check_version(name, version, head)
    state = opened.replay.at(version, head).state
    state.now_ms = time_of(store, name, version) if at_ms is None else at_ms
    return state


def view(
    opened: Opened, name: str, version: int | None, at_ms: int | None, options: Mapping[str, Any]
) -> Any:
    kind = opened.registry.view(name)
    return view_of(state_at(opened, version, at_ms)[kind], options)


def moment(opened: Opened, version: int | None, at_ms: int | None, views: list[str], trusted: bool) -> Json:
    """The session at one moment, with the `views` that are named, or else all that are in use."""
    state = state_at(opened, version, at_ms)
    head = opened.head()
    registry = opened.registry
    names = views or [name for name, kind in registry.views.items() if state[kind].in_use()]
    shown: Json = {}
    panels: dict[str, Panel] = {}
    for name in names:
        kind = registry.view(name)
        try:
            if display := registry.displays.get(kind):
                shown[name] = typed_view_of(state[kind], display.live_options)
                panels[name] = Panel(display.title, list(filled(display.blocks(shown[name]), details=False)))
            else:
                shown[name] = state[kind].view()
        except Exception as error:
            if (failure := as_failure(error)).code != "mod_failed":
                raise
            shown[name] = {"code": failure.code, "message": failure.message}
    return {
        "session": opened.name,
        "game": state[MatchHistory].game,
        "version": state.version,
        "at_ms": state.now_ms,
        "next_at_ms": time_of(opened.store, opened.name, state.version + 1)
        if state.version < head.version
        else None,
        "head": {"version": head.version, "at_ms": head.at_ms, "hash": head.hash},
        "feed": _feed(opened, state, trusted),
        "views": shown,
        "panels": panels,
    }


def chart(opened: Opened, version: int | None, at_ms: int | None) -> Json:
    """The performance score in the minutes up to a moment, on a grid that stays put as the moment moves."""
    store, name = opened.store, opened.name
    state = state_at(opened, version, at_ms)
    head = opened.head()
    last = state.version
    to_ms = min(state.now_ms, head.at_ms)
    earliest_ms = max(to_ms - _CHART_MS, time_of(store, name, max(0, last - _CHART_EVENTS)))

    def view_at(moment_ms: int) -> Json:
        then = opened.replay.at(min(version_at(store, name, moment_ms), last), head).state
        then.now_ms = moment_ms
        view: Json = view_of(then[Performance], {})
        return view

    return sampled(view_at, earliest_ms - earliest_ms % _CHART_STEP_MS, to_ms, _CHART_STEP_MS)


def _feed(opened: Opened, state: State, trusted: bool) -> list[Json]:
    """Most stretches have enough to tell, so the long reach is rarely needed."""
    store, name = opened.store, opened.name
    types = [tag for tag, sentences in opened.registry.sentences.items() if sentences[0].in_feed]
    lines: list[Json] = []
    for near, far in pairwise(_FEED_REACH):
        pages = store.bodies(name, max(0, state.version - far), state.version - near, types)
        for version in reversed([version for versions, _ in pages for version in versions][-_FEED_TRIES:]):
            [row] = store.rows(name, version - 1, version)
            item = item_of(row, name, opened.registry, state)
            if trusted or not item.private:
                lines.append({key: item.event[key] for key in ("version", "at_ms", "type")})
                lines[-1]["text"] = sentence(item.event, item.stored, opened.registry, state)
            if len(lines) == _FEED_LINES:
                return lines[::-1]
    return lines[::-1]


def timeline(opened: Opened) -> Json:
    """The latest marks, oldest first."""
    state = state_at(opened, None, None)
    marks: list[Json] = []
    for match in reversed(state[MatchHistory].listed()):
        title = f"{'Fight' if match.is_fight else 'Match'} {match.number}"
        own: list[tuple[str, int | None, str]] = [
            ("match", match.attempt.start.version, ", ".join(filter(None, (title, match.map))))
        ]
        for played, number, _ in progress(match):
            winner = match.team_names.get(match.side_now(played.winner or "", played.swapped), played.winner)
            own.append(
                ("round", played.end.version, f"Round {number}{f', won by {winner}' if winner else ''}")
            )
        own += [("finding", each.version, each.message) for each in findings_of(match, state[Roster])]
        if match.ending and match.end and not match.is_fight:
            own.append(("end", match.end.version, f"End of {title.lower()}"))
        marks += ({"kind": kind, "version": at, "text": text} for kind, at, text in own if at is not None)
        if len(marks) >= MAX_MARKS:
            break
    marks = sorted(marks, key=lambda mark: mark["version"])[-MAX_MARKS:]
    timed = [mark | {"at_ms": time_of(opened.store, opened.name, mark["version"])} for mark in marks]
    return {"session": opened.name, "version": state.version, "marks": timed}
