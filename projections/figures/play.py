"""The play of one match: the events that count, each with its round and the teams of that moment."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import wraps
from operator import attrgetter
from typing import Any, Generic, TypeVar

from msgspec import Struct

from matchlog.engine.events import equipment, roles
from matchlog.engine.events import play as play_events
from matchlog.engine.events.base import Event
from matchlog.engine.events.matches import (
    AccoladeGiven,
    FiguresClaimed,
    RoundEnded,
    RoundPrepared,
    RoundsRolledBack,
    RoundStarted,
)
from matchlog.engine.events.roster import PlayerJoined, PlayerLeft, PlayerMoved
from matchlog.engine.state import State
from matchlog.projections.matches.model import Match, Round
from matchlog.projections.matches.standing import players_in
from matchlog.projections.matches.team_score import progress
from matchlog.projections.roster import Roster, is_side

_Event = TypeVar("_Event", bound=Event, covariant=True)
_Result = TypeVar("_Result")

_FACTS = (*play_events.EVENTS, *roles.EVENTS, *equipment.EVENTS, FiguresClaimed, AccoladeGiven)
_ROSTER_CHANGES = (PlayerJoined, PlayerLeft, PlayerMoved)
_ROUND_OPENINGS = (RoundPrepared, RoundStarted, RoundsRolledBack)
_READ = (*_FACTS, *_ROSTER_CHANGES, *_ROUND_OPENINGS, RoundEnded)


class Act(Struct, Generic[_Event], gc=False):
    """An event in its setting. `sides` has the side of each player who is in a team, after the event."""

    version: int
    event: _Event
    round: int
    sides: Mapping[int, str]


class PlayedRound(Struct):
    """A round lasts until the next is prepared, so it includes the play after its win."""

    number: int
    result: Round | None
    start: Act[Event] | None = None
    end: Act[Event] | None = None

    @property
    def mark(self) -> Act[Event]:
        """The event that stands for the round."""
        mark = self.end or self.start
        assert mark, "a round with neither is not listed"
        return mark


class Play:
    """Warm-up, undone rounds and breaks that the game does not count are left out."""

    def __init__(self, match: Match, state: State) -> None:
        self.match = match
        self.roster = state[Roster]
        self.players = players_in(match)
        self.left_out: list[Act[Event]] = []
        """What does not count, but can tell how things stood, such as who was which class."""
        self.worked_out: dict[Hashable, Any] = {}
        self._state = state
        self._acts: dict[type[Event], list[Act[Any]]] = defaultdict(list)
        self.rounds = [each for each in self._read() if each.start or each.end]

    def of(self, kind: type[_Event]) -> list[Act[_Event]]:
        """The counted events of one kind, in order."""
        return self._acts[kind]

    def in_order(self, *kinds: type[Event]) -> list[Act[Event]]:
        return sorted((act for kind in kinds for act in self._acts[kind]), key=attrgetter("version"))

    def with_breaks(self, *kinds: type[_Event]) -> list[Act[_Event]]:
        """The events of these kinds in order, also those that do not count."""
        counted = (act for kind in kinds for act in self._acts[kind])
        others: list[Act[Any]] = [act for act in self.left_out if type(act.event) in kinds]
        return sorted([*counted, *others], key=attrgetter("version"))

    def before(self, *kinds: type[Event]) -> Iterator[tuple[int, Event]]:
        """The events of the warm-up, with their versions."""
        return self._state.past(self.match.opened_version, self.match.attempt.start.version, kinds)

    def are_enemies(self, act: Act[Event], player: int | None, other: int | None) -> bool:
        if player is None or other is None or player == other:
            return False
        side = act.sides.get(player)
        return self.match.rules.free_for_all or side is None or side != act.sides.get(other)

    def _read(self) -> list[PlayedRound]:
        match, attempt = self.match, self.match.attempt
        rounds = [PlayedRound(number, played) for played, number, _ in progress(match)]
        rounds.append(PlayedRound(rounds[-1].number + 1 if rounds else attempt.rounds_missing + 1, None))
        upcoming = iter(rounds)
        # A break that does not count includes the start that ends it.
        starts = {at.version for at in (attempt.round_start, *(each.start for each in attempt.rounds)) if at}
        current = next(upcoming)
        sides: Mapping[int, str] = attempt.sides_at_start
        until = match.end.version if match.end else self._state.version
        after = attempt.start.version if match.announced else 0
        for version, event in self._state.past(after, until, _READ):
            kind = type(event)
            if isinstance(event, _ROSTER_CHANGES) and not match.is_fight:
                sides = _sides_after(event, sides)
            if current.end and (kind in _ROUND_OPENINGS or self._lacks_opening(rounds, current)):
                current = next(upcoming)
            act = Act(version, event, current.number, sides)
            counts = match.counts(version) and (not match.is_fight or _is_among(event, sides))
            if kind is RoundEnded and current.result and version == current.result.end.version:
                current.end, counts = act, True
            elif kind is RoundStarted and (counts or version in starts):
                current.start, counts = act, True
            (self._acts[kind] if counts else self.left_out).append(act)
        return rounds

    @staticmethod
    def _lacks_opening(rounds: list[PlayedRound], ended: PlayedRound) -> bool:
        """Where no event opens the next round, that round begins as soon as this one has ended."""
        following = rounds[bisect_right(rounds, ended.number, key=attrgetter("number"))].result
        return following is not None and following.start is None


def _sides_after(event: PlayerJoined | PlayerLeft | PlayerMoved, sides: Mapping[int, str]) -> dict[int, str]:
    after = {player: side for player, side in sides.items() if player != event.player}
    if not isinstance(event, PlayerLeft) and event.team and is_side(event.team):
        after[event.player] = event.team
    return after


def _is_among(event: Event, fighters: Mapping[int, str]) -> bool:
    """What happens in the stands is no part of a fight."""
    players = (getattr(event, role, None) for role in ("player", "killer", "attacker", "victim"))
    return all(player is None or player in fighters for player in players)


def once(work: Callable[[Play], _Result]) -> Callable[[Play], _Result]:
    """Marks work that several figures share, so that it is done once for a match."""

    @wraps(work)
    def remembered(play: Play) -> _Result:
        if work not in play.worked_out:
            play.worked_out[work] = work(play)
        result: _Result = play.worked_out[work]
        return result

    return remembered
