"""The teams' score, recounted, and where the server's claims part from it."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from matchlog.projections.matches.conventions import Scoring
from matchlog.projections.matches.model import Match, Place


class Comparison(NamedTuple):
    """Both scores use the sides as they were held at `place`."""

    place: Place
    claimed: dict[str, int]
    recounted: dict[str, int]
    gap: dict[str, int]
    """Claimed less recounted, under the sides held now, without zeros."""
    after_round: int | None


def sides_of(match: Match) -> list[str]:
    if match.rules.free_for_all:
        return []
    if match.rules.sides:
        return list(match.rules.sides)
    teams = [entrant.team for entrant in match.entrants.values()]
    winners = [played.winner for played in match.attempt.rounds]
    claimed_winner = match.ending.winner if match.ending else None
    return [side for side in dict.fromkeys([*teams, *winners, *match.claim, claimed_winner]) if side]


def round_wins(match: Match) -> Counter[str]:
    return Counter(
        match.side_now(played.winner, played.swapped)
        for played in match.attempt.rounds
        if played.winner and played.scored
    )


def scoring_of(match: Match) -> Scoring:
    scoring = match.rules.scoring
    if scoring is Scoring.ROUNDS_OR_CAPTURES:
        agreeing = {
            way: sum(not each.gap and any(each.claimed.values()) for each in comparisons(match, way))
            for way in (Scoring.ROUNDS, Scoring.CAPTURES)
        }
        best = max(agreeing, key=agreeing.__getitem__)
        if agreeing[best]:
            return best
        nobody_scored = not any(each.gap for each in comparisons(match, Scoring.CAPTURES))
        return Scoring.CAPTURES if nobody_scored else Scoring.UNSUPPORTED
    # A game that sends no rounds scores in some way of its own.
    if match.game is None and not match.attempt.rounds:
        return Scoring.UNSUPPORTED
    return scoring


def recount(match: Match, scoring: Scoring) -> dict[str, int] | None:
    sides = sides_of(match)
    if not sides or scoring is Scoring.UNSUPPORTED:
        return None
    if scoring is Scoring.ROUNDS:
        points = round_wins(match)
    else:
        points = match.attempt.team_frags if scoring is Scoring.FRAGS else match.attempt.captures
    return {side: points[side] for side in sides}


def comparisons(match: Match, scoring: Scoring) -> Iterator[Comparison]:
    """Each claim of the server, in order, beside the recount at that moment."""

    def compare(place: Place, claim: dict[str, int], swapped: bool, points: Counter[str]) -> Comparison:
        recounted = {side: points[match.side_now(side, swapped)] for side in claim}
        gap = {match.side_now(side, swapped): claim[side] - recounted[side] for side in claim}
        return Comparison(place, claim, recounted, {side: n for side, n in gap.items() if n}, None)

    wins: Counter[str] = Counter()
    for number, played in enumerate(match.attempt.rounds, match.attempt.rounds_missing + 1):
        if played.winner and played.scored:
            wins[match.side_now(played.winner, played.swapped)] += 1
        if played.claim and played.claimed_at and scoring in (Scoring.ROUNDS, Scoring.CAPTURES):
            captures = Counter(
                {match.side_now(side, played.swapped): n for side, n in played.captures.items()}
            )
            points = wins if scoring is Scoring.ROUNDS else captures
            yield compare(played.claimed_at, played.claim, played.swapped, points)._replace(
                after_round=number
            )
    if match.claim and match.claimed_at and (score := recount(match, scoring)) is not None:
        yield compare(match.claimed_at, match.claim, match.swapped, Counter(score))


def leader(score: dict[str, int]) -> str | None:
    """None for a tie."""
    best = max(score.values(), default=0)
    leaders = [side for side, points in score.items() if points == best]
    return leaders[0] if len(leaders) == 1 else None
