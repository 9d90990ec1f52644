"""Telling that two sessions hold one match, although either may lack a part of it."""

from contextlib import suppress
from datetime import datetime, timedelta

from msgspec import Struct

from matchlog.engine.state import State
from matchlog.projections.matches.appearances import Appearances
from matchlog.projections.matches.model import Match
from matchlog.projections.matches.standing import name_in
from matchlog.projections.matches.views import Award, PlayerRow, Standing
from matchlog.projections.roster import Roster

# Two logs of one match can stamp its last line a moment apart.
_SAME_MOMENT = timedelta(seconds=2)
_LONGEST_MATCH = timedelta(hours=3)
TELLING_KILLS = 3
"""Two matches can close with fewer kills alike by chance."""


class Trace(Struct):
    """When a match was played, and how it closed."""

    began: datetime | None
    length_ms: int | None
    last_kills: list[tuple[int, str | None, str]]
    """The time before the last kill, the weapon and the victim of each, latest first."""

    @property
    def ended(self) -> datetime | None:
        with suppress(OverflowError):
            if self.began and self.length_ms is not None:
                return self.began + timedelta(milliseconds=self.length_ms)
        return None

    def begins_within(self, other: "Trace") -> bool:
        if not (self.began and other.began):
            return False
        return self.began == other.began or other.began < self.began < (other.ended or other.began)


def trace_of(match: Match, state: State) -> Trace:
    kills = state[Appearances].last_kills(match)
    names = {victim: name_in(match, state[Roster], victim) for _, _, victim in kills}
    return Trace(
        began=datetime.fromisoformat(match.local_time) if match.local_time else None,
        length_ms=match.end.at_ms - match.attempt.start.at_ms if match.ending and match.end else None,
        last_kills=[
            (kills[0][0] - at_ms, weapon, "" if _is_erased(names[victim]) else names[victim])
            for at_ms, weapon, victim in kills
        ],
    )


def _is_erased(name: str) -> bool:
    """Each session gives an erased player a number of its own."""
    return name.startswith("#") and name[1:].isdigit()


class Copy(Struct):
    """A match as one session has it."""

    standing: Standing
    trace: Trace

    @property
    def fullness(self) -> tuple[bool, bool, int]:
        """Of several copies of a match, the greatest is the one to go by."""
        fights = sum(each.kills + each.deaths for each in self.standing.players)
        return self.standing.complete, self.standing.verdict != "claimed", fights

    def is_same_match(self, other: "Copy") -> bool:
        ours, theirs = self.trace, other.trace
        if _differ(self.standing, other.standing):
            return False
        if ours.ended and theirs.ended:
            return abs(ours.ended - theirs.ended) <= _SAME_MOMENT
        if ours.begins_within(theirs) or theirs.begins_within(ours):
            return True
        kills = list(zip(ours.last_kills, theirs.last_kills, strict=False))
        if not kills or any(a != b for a, b in kills):
            return False
        if ours.began and theirs.began and abs(ours.began - theirs.began) > _LONGEST_MATCH:
            return False
        if {self.standing.verdict, other.standing.verdict}.isdisjoint(("claimed", "unfinished")):
            return (ours.length_ms, ours.last_kills) == (theirs.length_ms, theirs.last_kills)
        return len(kills) >= TELLING_KILLS or (self.standing.complete and other.standing.complete)


def carried_over(award: Award, ruled: Standing, other: Standing) -> Award:
    """A ruling in the terms of another copy, which can end before the teams swap sides."""
    for player in ruled.players if award.winner else ():
        is_winner = award.winner in (player.account, player.team) and not player.by_team
        if is_winner and (same := _counterpart(player, other)) and not same.by_team:
            return Award(False, same.account if award.winner == player.account else same.team or award.winner)
    return award


def _differ(one: Standing, other: Standing) -> bool:
    """Whether the map, the teams or the players differ, where both logs have them."""
    maps = {one.map, other.map} - {None}
    names = {name for each in (one, other) for name in (each.team_names or {}).values()}
    fewer, more = sorted((one, other), key=lambda each: len(each.players))
    shared = [_counterpart(each, more) is not None for each in fewer.players if not _is_erased(each.name)]
    return len(maps) > 1 or len(names) > 2 or 3 * sum(shared) < 2 * len(shared)


def _counterpart(player: PlayerRow, match: Standing) -> PlayerRow | None:
    """The end of a log can have a player's name without the account."""
    for each in match.players:
        lacks_an_account = player.account.startswith("#") or each.account.startswith("#")
        if player.name == each.name if lacks_an_account else player.account == each.account:
            return each
    return None
