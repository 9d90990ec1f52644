"""What a session holds, in a line, to find it by."""

from collections import Counter
from collections.abc import Iterator

from matchlog.display.formats import without_colours
from matchlog.engine.registry import Registry
from matchlog.engine.replay import Replay, replayed
from matchlog.engine.state import Json
from matchlog.engine.store import Store
from matchlog.engine.stored.views import Row, StoredView
from matchlog.engine.words import counted
from matchlog.projections.accounts import canonical
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.matches.result import result_of
from matchlog.projections.matches.standing import award_of
from matchlog.projections.roster import Roster
from matchlog.queries.successors import check_settled, successor


def outline(store: Store, registry: Registry, session: str) -> Json:
    found = _outline(replayed(store, registry, session, [MatchHistory], store.head(session)))
    later = successor(store, session)
    return found | ({"played": f"superseded by {later.session}"} if later else {})


def _outline(replay: Replay) -> Json:
    history = replay.state[MatchHistory]
    matches = history.listed()
    played = counted(len(matches), "match") if matches else None
    if len(matches) == 1:
        [match] = matches
        score = result_of(match).score or match.claim
        spelt = ", ".join(f"{match.team_names.get(side, side)} {points}" for side, points in score.items())
        played = ": ".join(filter(None, (match.map, spelt))) or played
    date = next((match.local_time[:16].replace("T", " ") for match in matches if match.local_time), None)
    roster = replay.state[Roster]
    verdicts = ("ruled" if award_of(match, roster) else result_of(match).verdict for match in matches)
    return {
        "game": history.game,
        "date": date,
        "played": played,
        "matches": len(matches),
        "verdicts": dict(Counter(verdicts)),
    }


def _rows(replay: Replay) -> Iterator[Row]:
    """The successor's name stays out of the row, since erasing a player can change it."""
    store, session, head, roster = replay.store, replay.session, replay.head, replay.state[Roster]
    is_superseded = successor(store, session) is not None
    listed = {"session": session, "version": head.version, "head": head.hash, "at_ms": head.at_ms}
    words = [session, *map(without_colours, roster.names())]
    for match in replay.state[MatchHistory].listed():
        words += filter(None, (match.map, match.local_time, *match.team_names.values()))
    tags = [("player", canonical(member.account)) for member in roster.members.values() if member.account]
    yield Row((listed | _outline(replay), is_superseded), f"{store.ordinal(session):09}", tags, words)
    if not is_superseded:
        check_settled(store, session)


OUTLINES = StoredView(name="outlines", projections=[MatchHistory], rows=_rows)
