"""TF2's stopwatch: each team attacks once. More points win, and of equal points the faster."""

from typing import NamedTuple

from matchlog.projections.matches.conventions import Scoring
from matchlog.projections.matches.model import Match, Round

_ATTACKERS = "Blue"


class Attack(NamedTuple):
    """`side` is the one that the attackers hold at the end. `time_ms` runs up to their last capture."""

    side: str
    points: int
    time_ms: int


def is_stopwatch(match: Match) -> bool:
    rounds = match.attempt.rounds
    if match.rules.scoring is not Scoring.ROUNDS_OR_CAPTURES or len(rounds) != 2:
        return False
    return rounds[0].swapped != rounds[1].swapped and all(played.scored for played in rounds)


def attacks(match: Match) -> list[Attack] | None:
    """The two halves. None if the log lacks a half's start, or a capture that the server counted."""
    found = []
    for played in match.attempt.rounds:
        points = played.captures.get(_ATTACKERS, 0)
        if played.start is None or played.claim.get(_ATTACKERS, 0) > points:
            return None
        time_ms = _time_played(match, played, played.start.at_ms) if points else 0
        found.append(Attack(match.side_now(_ATTACKERS, played.swapped), points, time_ms))
    return found


def winner_of(first: Attack, second: Attack) -> str | None:
    if (first.points, first.time_ms) == (second.points, second.time_ms):
        return None
    return max(first, second, key=lambda attack: (attack.points, -attack.time_ms)).side


def _time_played(match: Match, played: Round, start_ms: int) -> int:
    end_ms = played.last_capture_ms or start_ms
    paused_ms = sum(
        max(min(pause.until_ms, end_ms) - max(pause.place.at_ms, start_ms), 0)
        for pause in match.attempt.pauses
        if pause.until_ms is not None
    )
    return end_ms - start_ms - paused_ms
