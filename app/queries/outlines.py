"""What a session holds, in a line, to find it by."""

from collections import Counter
from typing import Any

from matchlog.display.formats import without_colours
from matchlog.engine.registry import Registry
from matchlog.engine.replay import Replay
from matchlog.engine.store import Store
from matchlog.engine.words import counted
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.matches.result import result_of
from matchlog.projections.roster import Roster
from matchlog.projections.scoreboard import Scoreboard
from matchlog.queries.successors import successor


def outline(store: Store, registry: Registry, session: str, wanted: str = "") -> dict[str, Any] | None:
    """None unless `wanted` is an account there, or is in its name or a date, map, team or player's name."""
    replay = Replay(store, registry, session, [Scoreboard])
    replay.advance(store.head(session).version)
    history, roster = replay.state[MatchHistory], replay.state[Roster]
    matches = history.listed()
    texts = [session, *map(without_colours, roster.names())]
    texts += [
        text
        for match in matches
        for text in (match.map, match.local_time, *match.team_names.values())
        if text
    ]
    if not roster.find(wanted) and not any(wanted.casefold() in text.casefold() for text in texts):
        return None
    played = counted(len(matches), "match") if matches else None
    if len(matches) == 1:
        [match] = matches
        score = result_of(match).score or match.claim
        spelt = ", ".join(f"{match.team_names.get(side, side)} {points}" for side, points in score.items())
        played = ": ".join(filter(None, (match.map, spelt))) or played
    verdicts = dict(Counter(result_of(match).verdict for match in matches))
    if later := successor(store, session):
        played = f"superseded by {later.session}"
    date = next((match.local_time[:16].replace("T", " ") for match in matches if match.local_time), None)
    return {
        "game": history.game,
        "date": date,
        "played": played,
        "matches": len(matches),
        "verdicts": verdicts,
    }
