"""How much of a match each player was there for."""

from matchlog.projections.matches.model import Match
from matchlog.projections.roster import is_side, is_spectator


def part_time_shares(match: Match) -> dict[int, float]:
    """The share of a finished match's time, for each player who came late, left early or took a break."""
    start_ms = match.attempt.start.at_ms
    if match.end is None or match.end.at_ms <= start_ms:
        return {}
    away_since_ms: dict[int, int] = {}
    away_ms: dict[int, int] = {}
    for change in match.attempt.changes:
        player, at_ms = change.player, change.place.at_ms
        if change.kind == "left" or (change.kind != "renamed" and is_spectator(change.after)):
            away_since_ms.setdefault(
                player, start_ms if change.kind == "joined" and not change.tally else at_ms
            )
        elif change.kind == "joined" or (change.kind == "switched" and not is_side(change.before)):
            is_first_arrival = player not in away_ms and change.tally is None
            since_ms = away_since_ms.pop(player, start_ms if is_first_arrival else at_ms)
            away_ms[player] = away_ms.get(player, 0) + at_ms - since_ms
    for player, since_ms in away_since_ms.items():
        away_ms[player] = away_ms.get(player, 0) + match.end.at_ms - since_ms
    return {player: round(1 - ms / (match.end.at_ms - start_ms), 2) for player, ms in away_ms.items() if ms}
