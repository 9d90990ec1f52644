"""What happened within each round: who took part, who died, who was avenged and who stood alone."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from matchlog.engine.events.base import Event
from matchlog.engine.events.play import PlayerKilled
from matchlog.engine.events.roster import PlayerLeft, PlayerMoved
from matchlog.projections.figures.common import enemy_kills
from matchlog.projections.figures.declaring import Credit
from matchlog.projections.figures.play import Act, Play, PlayedRound, once

_TRADE_MS = 5250
_LEAST_SHARE_OF_FIRST_DEATHS = 0.8


class Clutch(Struct):
    """`act` left the player alone against this many `enemies`."""

    player: int
    enemies: int
    act: Act[Event]
    won: bool


class Course(Struct):
    """The course of one round. `sides` has those who took part, and `alive` those who are still there."""

    round: PlayedRound
    sides: dict[int, str]
    alive: set[int]
    kills: list[Credit]
    died_at: dict[int, int] = {}
    """The version at which each player died or went."""
    clutches: list[Clutch] = []

    def is_alive(self, player: int, act: Act[Event]) -> bool:
        return player in self.sides and self.died_at.get(player, act.version + 1) > act.version

    def is_alone(self, player: int, act: Act[Event]) -> bool:
        mates = (each for each, side in self.sides.items() if side == act.sides.get(player))
        return not any(self.is_alive(mate, act) for mate in mates if mate != player)


@once
def has_one_life(play: Play) -> bool:
    """False where the dead come back within a round. A few second deaths are of those who took over a bot."""
    lives = {(kill.act.round, kill.other) for kill in enemy_kills(play)}
    is_in_rounds = bool(play.rounds) and not play.match.rules.free_for_all
    return is_in_rounds and len(lives) >= _LEAST_SHARE_OF_FIRST_DEATHS * len(enemy_kills(play))


@once
def courses(play: Play) -> dict[int, Course]:
    """By the round's number."""
    kills: dict[int, list[Credit]] = defaultdict(list)
    for kill in enemy_kills(play):
        kills[kill.act.round].append(kill)
    losses: dict[int, list[Act[Event]]] = defaultdict(list)
    for act in play.in_order(PlayerKilled, PlayerLeft, PlayerMoved):
        losses[act.round].append(act)
    return {each.number: _course(each, kills[each.number], losses[each.number]) for each in play.rounds}


def _course(played: PlayedRound, kills: list[Credit], losses: list[Act[Event]]) -> Course:
    sides = dict((played.start or played.mark).sides)
    # Someone who is first seen after the round's start was in it if they kill or are killed.
    for kill in kills:
        for player in (kill.player, kill.other):
            if player and player in kill.act.sides:
                sides[player] = kill.act.sides[player]
    course = Course(played, sides, set(sides), kills)
    fighters = {kill.player for kill in kills} | {kill.other for kill in kills}
    for act in losses:
        event = act.event
        assert isinstance(event, PlayerKilled | PlayerLeft | PlayerMoved)
        player = event.victim if isinstance(event, PlayerKilled) else event.player
        is_early = played.start is not None and act.version < played.start.version
        is_over = played.end is not None and act.version > played.end.version
        if isinstance(event, PlayerKilled):
            # A coach dies in every freeze time, and someone who changes teams then is brought back.
            if is_early and player not in fighters:
                course.sides.pop(player, None)
                course.alive.discard(player)
            is_lost = not is_early
        else:
            is_lost = not (is_early or is_over) and act.sides.get(player) != sides.get(player)
        if is_lost and player in course.alive:
            course.alive.remove(player)
            course.died_at[player] = act.version
            if not is_over:
                _note_clutch(course, sides[player], act)
    return course


def _note_clutch(course: Course, side: str, act: Act[Event]) -> None:
    left = [player for player in course.alive if course.sides[player] == side]
    enemies = len(course.alive) - len(left)
    if len(left) == 1 and enemies:
        result = course.round.result
        course.clutches.append(
            Clutch(left[0], enemies, act, won=result is not None and result.winner == side)
        )


@once
def trades(play: Play) -> list[tuple[Credit, Credit]]:
    """Each kill that avenged a team mate, with the earliest kill that it avenged."""
    return [pair for course in courses(play).values() for pair in _trades_among(course.kills)]


def _trades_among(kills: list[Credit]) -> Iterator[tuple[Credit, Credit]]:
    by_killer: dict[int | None, list[Credit]] = defaultdict(list)
    for kill in kills:
        for earlier in by_killer.pop(kill.other, ()):
            # A grenade can avenge its own thrower, and that is no trade.
            if kill.act.event.at_ms - earlier.act.event.at_ms <= _TRADE_MS and earlier.other != kill.player:
                yield kill, earlier
                break
        by_killer[kill.player].append(kill)
