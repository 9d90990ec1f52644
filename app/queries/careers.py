"""Each account's totals across all sessions."""

import operator
from collections.abc import Iterator
from typing import NamedTuple

from matchlog.display.formats import plain
from matchlog.engine.registry import Registry
from matchlog.engine.replay import Replay
from matchlog.engine.state import Json
from matchlog.engine.store import Store
from matchlog.projections.accounts import canonical
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.matches.result import NEEDS_A_RULING
from matchlog.projections.matches.standing import award_of, standing
from matchlog.projections.matches.views import Award, Figures, PlayerRow, Standing
from matchlog.projections.roster import Roster
from matchlog.projections.scoreboard import Scoreboard
from matchlog.queries.successors import superseded_sessions

_FIGURES = [name for name in Figures.__struct_fields__ if name != "score"]


class _Part(NamedTuple):
    """One player's part in one match, as one session has it."""

    session: str
    player: PlayerRow
    complete: bool
    result: str | None
    """`wins`, `draws`, `losses` or `void`."""
    is_ruled: bool

    @property
    def fullness(self) -> tuple[bool, int]:
        return self.complete, self.player.kills + self.player.deaths


def careers(store: Store, registry: Registry) -> list[Json]:
    """A player without an account has only a number within one session, and so no career."""
    copies: dict[tuple[object, ...], list[_Part]] = {}
    for key, part in _parts(store, registry):
        copies.setdefault(key, []).append(part)
    totals: dict[str, Json] = {}
    for (is_certain, *_), parts in copies.items():
        for same in [parts] if is_certain else _told_apart(parts):
            _add(totals, sorted(same, key=lambda part: part.fullness))
    for row in totals.values():
        row["names"], row["sessions"] = list(row["names"]), len(row["sessions"])
        row["kdr"] = round(row["kills"] / max(row["deaths"], 1), 2)
    return sorted(totals.values(), key=lambda row: (-row["kills"], row["deaths"], row["account"]))


def is_called(career: Json, typed: str) -> bool:
    named = any(typed.casefold() in name.casefold() for name in career["names"])
    return named or canonical(typed) == career["account"]


def _add(totals: dict[str, Json], copies: list[_Part]) -> None:
    """The last copy is the fullest. A ruling holds whichever copy it was made on."""
    part = copies[-1]
    result = next((each.result for each in reversed(copies) if each.is_ruled), part.result)
    if result == "void":
        return
    account = part.player.account
    counts = dict.fromkeys(("matches", "wins", "draws", "losses"), 0) | dict.fromkeys(_FIGURES)
    row = totals.setdefault(account, {"account": account, "name": None, "names": {}, "sessions": {}} | counts)
    row["name"] = part.player.name
    row["names"][row["name"]] = row["sessions"][part.session] = None
    row["matches"] += 1
    if result:
        row[result] += 1
    for figure in _FIGURES:
        if (value := getattr(part.player, figure)) is not None:
            row[figure] = (row[figure] or 0) + value


def _parts(store: Store, registry: Registry) -> Iterator[tuple[tuple[object, ...], _Part]]:
    """Each with a key that its copies share. The key begins with whether nothing else can have it."""
    superseded = superseded_sessions(store)
    for session, head in store.heads().items():
        if session in superseded:
            continue
        replay = Replay(store, registry, session, [Scoreboard])
        replay.advance(head.version)
        source, roster = store.source(session), replay.state[Roster]
        opening = source.opening if source else "".join(row.hash for row in store.rows(session, 0, 1))
        for match in (each for each in replay.state[MatchHistory].listed() if each.has_content):
            row, award = standing(match, roster), award_of(match, roster)
            start = match.attempt.start
            when = match.local_time or (opening, start.line or start.version, start.at_ms)
            for player in (each for each in row.players if not each.account.startswith("#")):
                result = _result(row, award, player)
                player.account, player.name = canonical(player.account), plain(player.name, match.game)
                key = (bool(match.local_time or not source), player.account, when, match.map)
                yield key, _Part(session, player, row.complete, result, award is not None)


def _told_apart(parts: list[_Part]) -> list[list[_Part]]:
    """Logs without dates can begin alike, so the figures decide. A cut-off match joins one that holds it."""
    groups: list[list[_Part]] = []
    for part in sorted(parts, key=lambda part: part.fullness, reverse=True):
        fits = operator.eq if part.complete else operator.le
        for group in groups:
            if all(
                fits(getattr(part.player, name) or 0, getattr(group[0].player, name) or 0)
                for name in _FIGURES
            ):
                group.append(part)
                break
        else:
            groups.append([part])
    return groups


def _result(match: Standing, award: Award | None, player: PlayerRow) -> str | None:
    if award.void if award else match.end_reason == "void":
        return "void"
    if award is None and match.verdict in NEEDS_A_RULING:
        return None
    winner = award.winner if award else match.winner
    if winner is None:
        return "draws" if match.is_draw else None
    if winner in (player.team, player.account):
        return "wins"
    has_teams = any(each.team == winner for each in match.players)
    return None if has_teams and player.team is None else "losses"
