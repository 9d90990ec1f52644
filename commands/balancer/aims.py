"""What the fewest moves are meant to reach: even skill, or an even chance of winning."""

from collections.abc import Sequence
from math import fsum, log, sqrt
from typing import NamedTuple

from matchlog.commands.balancer.lobby import Lobby, Soldier
from matchlog.commands.balancer.search import Target
from matchlog.projections.ratings import Rating, log_odds


class Aim(NamedTuple):
    """`targets` go by the net number of players who cross, and `strengths` by player."""

    strengths: dict[Soldier, float]
    targets: dict[int, Target]
    tolerance: float


def aim_of(lobby: Lobby, shifts: Sequence[int]) -> Aim:
    return _even_chance(lobby, shifts) if lobby.aims_at_chance else _even_skill(lobby, shifts)


def _even_skill(lobby: Lobby, shifts: Sequence[int]) -> Aim:
    skills = [fsum(each.skill for each in lobby.on_side(side)) for side in (0, 1)]
    return Aim(
        strengths={each: each.skill for each in lobby.soldiers},
        targets=dict.fromkeys(shifts, Target((skills[0] - skills[1]) / 2)),
        # Moving skill s across changes the difference by 2s, and the gap is in percent of half the total.
        tolerance=lobby.settings.skill_tolerance / 400 * fsum(skills),
    )


def _even_chance(lobby: Lobby, shifts: Sequence[int]) -> Aim:
    """For given sizes, the log-odds of a win fall in a straight line with the points that cross."""
    teams = [lobby.ratings(side) for side in (0, 1)]
    totals = [fsum(each.points for each in team) for team in teams]
    uncertainty = sqrt(fsum(each.uncertainty**2 for team in teams for each in team) / len(lobby.soldiers))

    def odds_after(shift: int, crossing: float) -> float:
        first, second = len(teams[0]) - shift, len(teams[1]) + shift
        return log_odds(
            [Rating((totals[0] - crossing) / first, uncertainty)] * first,
            [Rating((totals[1] + crossing) / second, uncertainty)] * second,
        )

    targets = {}
    for shift in shifts:
        if -len(teams[1]) < shift < len(teams[0]):
            slope = odds_after(shift, 0) - odds_after(shift, 1)
            targets[shift] = Target(odds_after(shift, 0) / slope, slope)
    percent = lobby.settings.chance_tolerance
    return Aim(
        strengths={each: (each.rating or Rating()).points for each in lobby.soldiers},
        targets=targets,
        tolerance=log((50 + percent) / (50 - percent)),
    )
