"""The time that counts in a match with classes, and who played which class when."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from matchlog.engine.events.base import Event
from matchlog.engine.events.matches import RoundStarted
from matchlog.engine.events.play import ObjectiveReached, PlayerDamaged, PlayerKilled
from matchlog.engine.events.roles import RoleTaken
from matchlog.engine.events.roster import PlayerJoined, PlayerLeft, PlayerMoved
from matchlog.projections.figures.declaring import Credit
from matchlog.projections.figures.play import Act, Play, once

UNKNOWN_ROLE = "unknown"
"""The class of someone who chose it before the log starts."""

# A stamp has whole seconds, so a kill just before a pause can seem to lie in it.
_STAMP_MS = 1000


class Span(NamedTuple):
    """A round's playing time."""

    start: Act[Event]
    end_ms: int


class Spell(NamedTuple):
    """From `act` on, a player plays `role`, or does not play."""

    version: int
    role: str | None
    act: Act[Event] | None = None


def seconds_between(play: Play, start_ms: int, end_ms: int) -> int:
    """The log's clock goes on in a pause, and the game's does not."""
    paused_ms = sum(max(min(until, end_ms) - max(since, start_ms), 0) for since, until in _pauses(play))
    return max(end_ms - start_ms - paused_ms, 0) // 1000


@once
def _pauses(play: Play) -> list[tuple[int, int]]:
    """A kill ends a pause whose end was not logged. Ends are whole seconds, so that parts add up."""
    kills_ms = [act.event.at_ms for act in play.of(PlayerKilled)]
    origin_ms = play.match.attempt.start.at_ms
    pauses = []

    def on_a_stamp(at_ms: int) -> int:
        return origin_ms + round(at_ms - origin_ms, -3)

    for pause in play.match.attempt.pauses:
        since_ms = pause.place.at_ms
        following = bisect_right(kills_ms, since_ms + _STAMP_MS)
        ends_ms = [*kills_ms[following : following + 1], pause.until_ms or _last_play_ms(play)]
        pauses.append((on_a_stamp(since_ms), on_a_stamp(min(ends_ms))))
    return pauses


@once
def _last_play_ms(play: Play) -> int:
    match = play.match
    if match.ending and match.end:
        return match.end.at_ms
    kinds = (PlayerKilled, PlayerDamaged, ObjectiveReached, RoleTaken)
    times_ms = [act.event.at_ms for kind in kinds for act in play.of(kind)[-1:]]
    return max(times_ms, default=match.attempt.start.at_ms)


@once
def spans(play: Play) -> list[Span]:
    """A log can begin inside a round, stop inside one, or both."""
    attempt = play.match.attempt
    first_round = play.rounds[0].number if play.rounds else attempt.rounds_missing + 1
    began = RoundStarted(at_ms=attempt.start.at_ms, line=attempt.start.line)
    previous: Act[Event] = Act(attempt.start.version, began, first_round, attempt.sides_at_start)
    if not play.rounds:
        return [Span(previous, _last_play_ms(play))]
    found = []
    for played in play.rounds:
        start = played.start or Act(previous.version, previous.event, played.number, previous.sides)
        found.append(Span(start, played.end.event.at_ms if played.end else _last_play_ms(play)))
        previous = played.mark
    return found


@once
def _spells(play: Play) -> dict[int, list[Spell]]:
    """A class is chosen between rounds too, and is kept when the teams change sides."""
    sides_at_start = play.match.attempt.sides_at_start
    spells: dict[int, list[Spell]] = defaultdict(lambda: [Spell(0, None)])
    for player in sides_at_start:
        spells[player] = [Spell(0, UNKNOWN_ROLE)]
    for act in play.with_breaks(RoleTaken, PlayerJoined, PlayerMoved, PlayerLeft):
        event = act.event
        assert isinstance(event, RoleTaken | PlayerJoined | PlayerMoved | PlayerLeft)
        before = spells[event.player][-1].role
        if isinstance(event, PlayerLeft) or event.player not in act.sides:
            role = None
        elif isinstance(event, RoleTaken):
            role = event.role
        else:
            role = before or (UNKNOWN_ROLE if event.inferred else None)
        if role != before:
            spells[event.player].append(Spell(act.version, role, act))
    return dict(spells)


@once
def _roles(play: Play) -> dict[int, tuple[list[int], list[str]]]:
    """For each player, the versions at which they took a class, and the class before each and after all."""
    return {
        player: (
            [spell.version for spell in spells if spell.role],
            [UNKNOWN_ROLE, *(spell.role for spell in spells if spell.role)],
        )
        for player, spells in _spells(play).items()
    }


def role_at(play: Play, player: int, act: Act[Event]) -> str:
    """A rocket can land after its player has left, so this is the last class that they played."""
    versions, roles = _roles(play).get(player) or ([], [UNKNOWN_ROLE])
    return roles[bisect_right(versions, act.version)]


def seconds_played(play: Play) -> Iterator[Credit]:
    """A credit for each stretch of a round that a player spent as one class."""
    for player, spells in _spells(play).items():
        for span in spans(play):
            index = bisect_right(spells, span.start.version, key=lambda spell: spell.version) - 1
            since, role = span.start, spells[index].role
            for spell in spells[index + 1 :]:
                if spell.act is None or spell.act.event.at_ms >= span.end_ms:
                    break
                yield from _stretch(play, player, role, Span(since, spell.act.event.at_ms))
                since, role = spell.act, spell.role
            yield from _stretch(play, player, role, Span(since, span.end_ms))


def _stretch(play: Play, player: int, role: str | None, span: Span) -> Iterator[Credit]:
    if role and (seconds := length_of(play, span)):
        yield Credit(player, span.start, seconds)


def length_of(play: Play, span: Span) -> int:
    return seconds_between(play, span.start.event.at_ms, span.end_ms)
