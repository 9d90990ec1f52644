"""Taking a match back to a round backup."""

from msgspec.structs import replace

from matchlog.projections.matches.model import Attempt, Match, Place, Restore, copied


def roll_back(match: Match, score: dict[str, int], place: Place) -> None:
    rounds_played = sum(score.values())
    if _rounds_to_keep(match.attempt, rounds_played) is None:
        _revive(match, rounds_played, place)
    attempt = match.attempt
    keep = _rounds_to_keep(attempt, rounds_played)
    if keep is None and _redo(attempt, rounds_played):
        keep = _rounds_to_keep(attempt, rounds_played)
    if keep is None:
        keep = len(attempt.rounds)
        attempt.rounds_missing = rounds_played - keep
    undone = attempt.rounds[keep:]
    attempt.restores.append(Restore(place, dict(score), undone, attempt.rounds_missing + keep))
    if backup := attempt.backups.get(keep):
        if undone:
            attempt.before_restore = replace(attempt, uncounted=list(attempt.uncounted), before_restore=None)
        attempt.tallies = copied(backup.tallies)
        attempt.team_kills = attempt.team_kills[: backup.team_kills]
        attempt.uncounted.append((backup.version, place.version))
    attempt.rounds = attempt.rounds[:keep]
    attempt.backups = {rounds: backup for rounds, backup in attempt.backups.items() if rounds <= keep}
    attempt.round_start, attempt.between_rounds, match.warmup = None, False, False


def _rounds_to_keep(attempt: Attempt, rounds_played: int) -> int | None:
    """None if the attempt never got that far. A drawn round adds nothing to the score."""
    wanted = rounds_played - attempt.rounds_missing
    if wanted <= 0:
        attempt.rounds_missing = rounds_played
        return 0
    for count, played in enumerate(attempt.rounds, 1):
        wanted -= played.reason != "draw"
        if wanted == 0:
            return count
    return None


def _redo(attempt: Attempt, rounds_played: int) -> bool:
    """An admin who went back too far can load a later backup of the same play."""
    earlier = attempt.before_restore
    if earlier is None or _rounds_to_keep(earlier, rounds_played) is None:
        return False
    attempt.rounds, attempt.backups, attempt.tallies = earlier.rounds, earlier.backups, earlier.tallies
    attempt.team_kills, attempt.uncounted = earlier.team_kills, earlier.uncounted
    return True


def _revive(match: Match, rounds_played: int, place: Place) -> None:
    """After a crash the map starts afresh, and the backup then brings the earlier play back."""
    for index in reversed(range(len(match.abandoned))):
        restarted_at, earlier = match.abandoned[index]
        if _rounds_to_keep(earlier, rounds_played) is not None:
            since = match.attempt
            earlier.uncounted.append((restarted_at.version, place.version))
            earlier.changes += since.changes
            earlier.admin += since.admin
            earlier.swaps += since.swaps
            earlier.pauses += [pause for pause in since.pauses if pause not in earlier.pauses]
            match.attempt = earlier
            del match.abandoned[index:]
            return
