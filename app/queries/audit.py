"""The match report of a session."""

from bisect import bisect_right
from typing import Any

from matchlog.engine.registry import Registry, view_of
from matchlog.engine.replay import Replay
from matchlog.engine.state import State, plain_data
from matchlog.engine.store import Store
from matchlog.engine.verify import verify
from matchlog.projections.matches.kills import Kills
from matchlog.projections.matches.report import Matches
from matchlog.projections.matches.unread import SkippedLines, UnreadLines
from matchlog.projections.matches.views import Finding
from matchlog.projections.rotation.line import Rotation
from matchlog.projections.rotation.report import fight_report
from matchlog.projections.strays import Strays


def audit(store: Store, registry: Registry, session: str, duels: bool = False) -> dict[str, Any]:
    """Checks the chain first: a report must not print a head hash beside figures that it does not cover."""
    with store.reading():
        head = verify(store, session).head
        replay = Replay(store, registry, session, [Matches, Rotation, Strays, *([Kills] if duels else [])])
        replay.advance(head.version)
        source = store.source(session)
        skipped = SkippedLines.of(source)
        replay.state[UnreadLines].complete(skipped.open_run)
        view = view_of(replay.state[Matches], {})
    _add_fights_and_strays(view, replay.state)
    for match, counted in zip(view["matches"], replay.state[Kills].duels(), strict=True) if duels else ():
        match["duels"] = counted
    last = view["matches"][-1] if view["matches"] else None
    if source and source.pending and not (last and last["complete"]):
        message = "The last line has no newline yet, so it was not read; if the file is final, add one."
        finding = plain_data(Finding("pending_line", message, source.lines + 1, None))
        findings = (last or view)["findings"]
        findings.insert(sum(each["weight"] != "low" for each in findings), finding)
    return {
        "session": session,
        "game": view["game"],
        "version": head.version,
        "head": head.hash,
        "source": source
        and {
            "digest": source.digest,
            "lines": source.lines,
            "unread_lines": source.unread_lines,
            "console_lines": skipped.console_lines,
            "pending_line": source.lines + 1 if source.pending else None,
        },
        "matches": view["matches"],
        "strays_killed": view["strays_killed"],
        "findings": view["findings"],
    }


def _add_fights_and_strays(view: dict[str, Any], state: State) -> None:
    """A stray goes with the match in or after which it was killed, and otherwise with the session."""
    fights = {fight.place.version: fight for fight in state[Rotation].fights}
    starts = [match["start"]["version"] for match in view["matches"]]
    holders = [view, *view["matches"]]
    for holder in holders:
        holder["strays_killed"] = []
    for match, start in zip(view["matches"], starts, strict=True):
        match["fight"] = plain_data(fight_report(fights[start], state)) if start in fights else None
    for version, life, spell in state[Strays].kills:
        killed = {"hero": life.hero.id, "version": version} | state[Strays].spell_row(spell)
        holders[bisect_right(starts, version)]["strays_killed"].append(killed)
