"""A rating across matches: a belief about a player's strength, and how one match changes it.

Each call is pure. docs/ratings.md explains the model, and how its numbers were chosen.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

_POINTS_PER_LOG_ODDS = 400 / math.log(10)
"""As in Elo: a lead of 400 points means odds of ten to one."""
_START_UNCERTAINTY = 250.0
_DRIFT = 8.0
"""How far a player's real strength may move from one match to the next."""
_POINTS_PER_SHARE = 6000.0
"""The lead over team mates that shows as a kill share higher than theirs by 1."""
_SHARE_NOISE = 0.1
"""How much a kill share varies from match to match, however many fights the match has."""
_POINTS_PER_LOG_SIZE = 800.0
"""Twice the players are taken as a lead of about 550 points."""


class Rating(NamedTuple):
    """`uncertainty` is a standard deviation. The defaults are those of a player who has not played."""

    points: float = 1500.0
    uncertainty: float = _START_UNCERTAINTY


class Part(NamedTuple):
    """What one player did in a match. Without kills and deaths, only the result tells of the player."""

    account: str | None
    """None for a player who has none. Such a player counts as a newcomer, and gets no rating."""
    kills: float = 0
    deaths: float = 0
    presence: float = 1
    """The share of the match for which the player was there, above 0."""


class Side(NamedTuple):
    """A team, or one player of a duel or a free-for-all. The lower place is better; equal places drew."""

    place: int
    parts: Sequence[Part]


class _LineUp(NamedTuple):
    """A team as one player. `size` counts a player who was there for half of the match as a half."""

    strength: float
    variance: float
    size: float


class _Evidence(NamedTuple):
    """What one observation says of a player's points: the slope and the curvature of its log-likelihood."""

    pull: float = 0.0
    weight: float = 0.0


def win_chance(team: Sequence[Rating], opponents: Sequence[Rating]) -> float:
    """The chance that `team` wins, with a draw as half a win. An empty team never beats one with players."""
    if not team or not opponents:
        return 0.5 if len(team) == len(opponents) else float(bool(team))
    return _chance(log_odds(team, opponents))


def log_odds(team: Sequence[Rating], opponents: Sequence[Rating]) -> float:
    """The log-odds that `team` wins. Neither team may be empty."""
    one, other = (_line_up(each, [1.0] * len(each)) for each in (team, opponents))
    return (one.strength - other.strength) * _slope(one, other)


def rated(sides: Sequence[Side], before: Mapping[str, Rating]) -> dict[str, Rating]:
    """The new rating of each account in a match. An account that `before` lacks is a newcomer."""
    sides = [side for side in sides if side.parts]
    if len(sides) < 2:
        return {}
    teams = [[_drifted(before.get(part.account or "", Rating())) for part in side.parts] for side in sides]
    after = {}
    for side, team, result in zip(sides, teams, _from_results(sides, teams), strict=True):
        for part, rating, own in zip(side.parts, team, _from_parts(side.parts, team), strict=True):
            if part.account:
                variance = 1 / (rating.uncertainty**-2 + part.presence**2 * result.weight + own.weight)
                points = rating.points + variance * (part.presence * result.pull + own.pull)
                after[part.account] = Rating(points, math.sqrt(variance))
    return after


def _line_up(team: Sequence[Rating], presences: Sequence[float]) -> _LineUp:
    size = math.fsum(presences)
    weighted = [(each, presence / size) for each, presence in zip(team, presences, strict=True)]
    mean = math.fsum(each.points * weight for each, weight in weighted)
    variance = math.fsum((each.uncertainty * weight) ** 2 for each, weight in weighted)
    return _LineUp(mean + _POINTS_PER_LOG_SIZE * math.log(size), variance, size)


def _slope(one: _LineUp, other: _LineUp) -> float:
    """Log-odds for each point of lead. The less is known of the players, the less a lead means."""
    return 1 / math.sqrt(_POINTS_PER_LOG_ODDS**2 + (one.variance + other.variance) * math.pi / 8)


def _chance(log_odds: float) -> float:
    return 0.5 + 0.5 * math.tanh(log_odds / 2)


def _drifted(rating: Rating) -> Rating:
    return Rating(rating.points, min(math.hypot(rating.uncertainty, _DRIFT), _START_UNCERTAINTY))


def _from_results(sides: Sequence[Side], teams: Sequence[Sequence[Rating]]) -> list[_Evidence]:
    """For each side, what its place says of each of its players. A side meets every other side once."""
    line_ups = [
        _line_up(team, [part.presence for part in side.parts])
        for side, team in zip(sides, teams, strict=True)
    ]
    pulls = [0.0] * len(sides)
    weights = [0.0] * len(sides)
    # The meetings of one free-for-all are not independent, so together they count as at most two.
    worth = 2 / len(sides)
    for own, other in permutations(range(len(sides)), 2):
        gap = sides[other].place - sides[own].place
        outcome = 0.5 if gap == 0 else float(gap > 0)
        slope = _slope(line_ups[own], line_ups[other])
        chance = _chance((line_ups[own].strength - line_ups[other].strength) * slope)
        slope /= max(line_ups[own].size, 1)
        pulls[own] += worth * slope * (outcome - chance)
        weights[own] += worth * slope**2 * chance * (1 - chance)
    return list(map(_Evidence, pulls, weights))


def _from_parts(parts: Sequence[Part], team: Sequence[Rating]) -> list[_Evidence]:
    """For each player, what their kill share says. It is compared with team mates, who met the same enemy."""
    fights = [part.kills + part.deaths for part in parts]
    if sum(count > 0 for count in fights) < 2:
        return [_Evidence()] * len(parts)
    total = math.fsum(fights)
    team_share = math.fsum(part.kills for part in parts) / total
    team_points = math.fsum(count * each.points for count, each in zip(fights, team, strict=True)) / total

    def evidence(part: Part, rating: Rating, count: float) -> _Evidence:
        if not count:
            return _Evidence()
        surprise = (part.kills / count - team_share) * _POINTS_PER_SHARE - (rating.points - team_points)
        # A share of few fights varies as that many tosses of a coin do.
        weight = 1 / (_POINTS_PER_SHARE**2 * (_SHARE_NOISE**2 + 0.25 / count))
        return _Evidence(weight * surprise, weight)

    return list(map(evidence, parts, team, fights))
