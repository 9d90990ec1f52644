"""The match report of a session."""

from typing import Any

from matchlog.engine.registry import Registry
from matchlog.engine.replay import Replay
from matchlog.engine.store import Store
from matchlog.engine.verify import verify
from matchlog.projections.matches.report import Matches


def audit(store: Store, registry: Registry, session: str) -> dict[str, Any]:
    """Checks the chain first: a report must not print a head hash beside figures that it does not cover."""
    with store.reading():
        head = verify(store, session).head
        replay = Replay(store, registry, session, [Matches])
        replay.advance(head.version)
        view = replay.state[Matches].view()
        source = store.source(session)
    last = view["matches"][-1] if view["matches"] else None
    if source and source.pending and not (last and last["complete"]):
        message = "The last line has no newline yet, so it was not read; if the file is final, add one."
        finding = {"code": "pending_line", "message": message, "line": source.lines + 1, "version": None}
        (last or view)["findings"].append(finding)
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
            "pending_line": source.lines + 1 if source.pending else None,
        },
        "matches": view["matches"],
        "findings": view["findings"],
    }
