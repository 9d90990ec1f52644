"""The rotation's arithmetic. Each call is pure: it reads only its arguments and changes none."""

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

_Key = TypeVar("_Key", bound=Hashable)

_ELO_SCALE = 400
# Beyond this the expected result is exactly 0 or 1, and the power would overflow.
_MAX_EXPONENT = 300


class Standing(Struct, frozen=True):
    """A player's record. `played` counts turns taken, so it can exceed the results."""

    played: int = 0
    rating: int = 1000
    wins: int = 0
    losses: int = 0
    streak: int = 0
    draws: int = 0


class Settlement(NamedTuple):
    change: int
    winners: list[Standing]
    losers: list[Standing]


def join_line(standing: Standing | None, present: Iterable[Standing]) -> Standing:
    """Raises `played` to the fewest of those present, so that arriving late gains no turn."""
    standing = standing or Standing()
    return replace(standing, played=max(standing.played, min((each.played for each in present), default=0)))


def by_turn(line: Iterable[_Key], standings: Mapping[_Key, Standing]) -> list[_Key]:
    return sorted(line, key=lambda player: standings[player].played)


def next_match(
    line: Sequence[_Key], size: int, standings: Mapping[_Key, Standing]
) -> tuple[list[_Key], list[_Key]] | None:
    """Those who have played fewest, dealt to two sides by rating in a snake. None with too few."""
    if size < 1 or len(line) < 2 * size:
        return None
    fighters = sorted(by_turn(line, standings)[: 2 * size], key=lambda player: -standings[player].rating)
    sides: tuple[list[_Key], list[_Key]] = ([], [])
    for number, fighter in enumerate(fighters):
        sides[number % 4 in (1, 2)].append(fighter)
    return sides


def after_match(line: Sequence[_Key], fought: Iterable[_Key]) -> list[_Key]:
    """The fighters go to the back. Both groups keep their order."""
    fighters = set(fought)
    return sorted(line, key=fighters.__contains__)


def least_used(counts: Sequence[int], prefer: int = 0) -> int:
    """The index of the lowest count: `prefer` if it has it, else the first that does."""
    if not counts:
        raise ValueError("there are no counts to choose from")
    fewest = min(counts)
    return prefer if 0 <= prefer < len(counts) and counts[prefer] == fewest else counts.index(fewest)


def rating_change(winners: float, losers: float, step: float = 32) -> int:
    """The Elo step between two mean ratings."""
    return _rounded(step * (1 - _expected(winners, losers)))


def settle(winners: Sequence[Standing], losers: Sequence[Standing], step: float = 32) -> Settlement:
    change = change_for((winners, losers), 0, step)
    return Settlement(change, *with_result((winners, losers), 0, change))


def leaderboard(
    players: Iterable[_Key], standings: Mapping[_Key, Standing], rows: int, viewer: _Key | None = None
) -> list[_Key]:
    """By wins, then rating. A viewer who would fall off replaces the last row."""
    if rows < 0:
        raise ValueError("rows cannot be negative")
    ranked = sorted(players, key=lambda player: (-standings[player].wins, -standings[player].rating))
    shown = ranked[:rows]
    if shown and viewer is not None and viewer in ranked[rows:]:
        shown[-1] = viewer
    return shown


def change_for(sides: Sequence[Sequence[Standing]], winner: int | None, step: float) -> int:
    """What each winner gains; in a draw, what side 0 gains."""
    if not all(sides):
        return 0
    means = [sum(each.rating for each in side) / len(side) for side in sides]
    if winner is not None:
        return rating_change(means[winner], means[1 - winner], step)
    underdog_gain = _rounded(step * (0.5 - _expected(min(means), max(means))))
    return underdog_gain if means[0] < means[1] else -underdog_gain


def with_result(sides: Sequence[Sequence[Standing]], winner: int | None, change: int) -> list[list[Standing]]:
    def after(each: Standing, side: int) -> Standing:
        rating = each.rating + (change if side == (winner or 0) else -change)
        if winner is None:
            return replace(each, rating=rating, draws=each.draws + 1, streak=0)
        if side == winner:
            return replace(each, rating=rating, wins=each.wins + 1, streak=each.streak + 1)
        return replace(each, rating=rating, losses=each.losses + 1, streak=0)

    return [[after(each, side) for each in standings] for side, standings in enumerate(sides)]


def _expected(own: float, other: float) -> float:
    return 1 / (1 + math.pow(10, min((other - own) / _ELO_SCALE, _MAX_EXPONENT)))


def _rounded(value: float) -> int:
    """Halves go up, which Python's `round` does not do."""
    return math.floor(value + 0.5)
