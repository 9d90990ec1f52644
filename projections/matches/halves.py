"""A match whose halves are games of their own: each has an ending, and the second can start again."""

from collections import Counter

from matchlog.projections.matches.model import Backup, HalfTime, Match, Place, copied


def note_earlier_part(match: Match, previous: Match) -> None:
    """Warm-up can come between the halves, so the part before the last is remembered too."""
    if previous.rules.restarts_at_half_time and previous.ending is None and previous.attempt.rounds:
        match.earlier_sides = [*previous.earlier_sides[-1:], previous.sides_played()]


def start_second_half(match: Match, place: Place) -> None:
    attempt = match.attempt
    if attempt.half_time:
        _go_back(match, attempt.half_time, place)
        return
    match.end = match.ending = match.claimed_at = None
    match.claim = {}
    attempt.half_time = HalfTime(
        Backup(place.version, copied(attempt.tallies), len(attempt.team_kills)),
        rounds=len(attempt.rounds),
        swapped=match.swapped,
        team_frags=attempt.team_frags.copy(),
        captures=attempt.captures.copy(),
    )


def _go_back(match: Match, half_time: HalfTime, place: Place) -> None:
    def under_sides_now(score: Counter[str]) -> Counter[str]:
        return Counter({match.side_now(side, half_time.swapped): points for side, points in score.items()})

    attempt, backup = match.attempt, half_time.backup
    attempt.tallies = copied(backup.tallies)
    attempt.team_kills = attempt.team_kills[: backup.team_kills]
    attempt.rounds = attempt.rounds[: half_time.rounds]
    attempt.team_frags = under_sides_now(half_time.team_frags)
    attempt.captures = under_sides_now(half_time.captures)
    attempt.round_start = None
    for change in attempt.changes:
        if change.tally and change.place.version > backup.version:
            change.tally = backup.tallies.get(change.player)
    attempt.uncounted.append((backup.version, place.version))
