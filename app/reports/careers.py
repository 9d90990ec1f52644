"""Each account's totals across all sessions."""

from collections.abc import Iterator
from typing import Any

from matchlog.engine.registry import Registry
from matchlog.engine.replay import Replay
from matchlog.engine.store import Store
from matchlog.projections.accounts import canonical
from matchlog.projections.matches.course import Course
from matchlog.projections.matches.model import Match
from matchlog.projections.roster import Roster
from matchlog.projections.scoreboard import Scoreboard, standing
from matchlog.wording import plain

Json = dict[str, Any]

_FIGURES = ("kills", "deaths", "suicides", "team_kills", "assists", "damage", "headshots")


def careers(store: Store, registry: Registry) -> list[Json]:
    """A player without an account has only a number within one session, and so no career."""
    totals: dict[str, Json] = {}
    for session, match in _distinct_matches(store, registry):
        for player in (each for each in match["players"] if not each["account"].startswith("#")):
            account = canonical(player["account"])
            row = totals.setdefault(account, _blank(account))
            row["name"] = plain(player["name"], match["game"])
            row["names"][row["name"]] = row["sessions"][session] = None
            row["matches"] += 1
            if result := _result(match, player):
                row[result] += 1
            for figure in (each for each in _FIGURES if player[each] is not None):
                row[figure] = (row[figure] or 0) + player[figure]
    for row in totals.values():
        row["names"], row["sessions"] = list(row["names"]), len(row["sessions"])
        row["kdr"] = round(row["kills"] / max(row["deaths"], 1), 2)
    return sorted(totals.values(), key=lambda row: (-row["kills"], row["deaths"], row["account"]))


def is_called(career: Json, typed: str) -> bool:
    named = any(typed.casefold() in name.casefold() for name in career["names"])
    return named or canonical(typed) == career["account"]


def _blank(account: str) -> Json:
    counts = dict.fromkeys(("matches", "wins", "draws", "losses"), 0)
    return {"account": account, "name": None, "names": {}, "sessions": {}} | counts | dict.fromkeys(_FIGURES)


def _distinct_matches(store: Store, registry: Registry) -> Iterator[tuple[str, Json]]:
    """A file that was read twice, or a session that was copied, has the same matches again."""
    latest: dict[object, tuple[str, Json | None]] = {}
    for session, head in store.heads().items():
        replay = Replay(store, registry, session, [Scoreboard])
        replay.advance(head.version)
        source, roster = store.source(session), replay.state[Roster]
        origin = source.opening if source else "".join(row.hash for row in store.rows(session, 0, 1))
        for match in (each for each in replay.state[Course].listed() if each.has_content):
            row, start = standing(match, roster), match.attempt.start
            # Logs without dates can begin alike, so there the figures must agree too.
            figures = None if match.local_time or not source else repr(row["players"])
            key = (origin, start.line or start.version, start.at_ms, match.local_time, match.map, figures)
            latest[key] = session, _as_ruled(match, row, roster)
    return ((session, match) for session, match in latest.values() if match)


def _as_ruled(match: Match, row: Json, roster: Roster) -> Json | None:
    """None for a void match. The last ruling that decides something holds."""
    void = row["end_reason"] == "void"
    for _, ruling in match.rulings:
        winner = roster.key(ruling.winning_player) if ruling.winning_player else ruling.winner
        if winner or ruling.void:
            void, row = ruling.void, row | {"winner": winner, "complete": True}
    return None if void else row


def _result(match: Json, player: Json) -> str | None:
    if not match["complete"]:
        return None
    if match["winner"] is None:
        return "draws" if match["score"] or match["server_score"] or match["end_reason"] == "draw" else None
    if match["winner"] in (player["team"], player["account"]):
        return "wins"
    has_teams = any(each["team"] == match["winner"] for each in match["players"])
    return None if has_teams and player["team"] is None else "losses"
