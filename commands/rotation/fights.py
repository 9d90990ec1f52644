"""Seating, settling, voiding and correcting fights. Each command asks, and its reaction decides."""

from collections.abc import Iterator

from msgspec import UNSET, UnsetType
from msgspec.structs import replace

from matchlog.commands.fields import Label, Text
from matchlog.commands.rotation.stands import releases
from matchlog.commands.settings import turned_on
from matchlog.engine.context import Context
from matchlog.engine.errors import Refusal
from matchlog.engine.events.base import Event, Personal
from matchlog.engine.events.rotation import (
    Candidate,
    CorrectionRequested,
    FightCorrected,
    FightReported,
    FightRequested,
    FightSeated,
    FightSettled,
    FightVoided,
    Side,
    Size,
    Step,
    VoidRequested,
)
from matchlog.engine.system import Command, Reaction
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.rotation.arithmetic import by_turn, change_for, least_used, next_match
from matchlog.projections.rotation.duels import Duels
from matchlog.projections.rotation.fights import Fight, Result, Sides, rescore
from matchlog.projections.rotation.line import Rotation, hero_choices


def _require_fight(context: Context) -> None:
    rotation = context.state[Rotation]
    turned_on(rotation.settings, "rotation")
    if rotation.running is None:
        raise Refusal("no_fight", "No fight is running.")


def _words(context: Context, *texts: str | None) -> list[Personal | None]:
    return [context.personal(text) if text else None for text in texts]


class SeatFight(Command, frozen=True, tag="seat_fight"):
    """`size` is the players on each side; without it, the setting's."""

    size: Size | None = None

    def decide(self, context: Context) -> Iterator[Event]:
        rotation = context.state[Rotation]
        settings = turned_on(rotation.settings, "rotation")
        size = self.size or settings.size
        if fight := rotation.running:
            raise Refusal("fight_running", f"Fight {fight.seated.fight} is still running.")
        if len(rotation.line) < 2 * size:
            raise Refusal("not_enough_players", f"Waiting for players: {len(rotation.line)} of {2 * size}.")
        yield FightRequested(size)


def _seat(request: FightRequested, context: Context) -> Iterator[Event]:
    rotation = context.state[Rotation]
    line = rotation.line.players
    sides = next_match(line, request.size, rotation.standings)
    if sides is None or rotation.running or rotation.settings is None:
        return
    choices = hero_choices(rotation.settings)

    def hero(player: int, side: int) -> int | str:
        return choices[least_used([rotation.hero_counts[player][choice] for choice in choices], side)]

    def candidate(player: int) -> Candidate:
        standing = rotation.standings[player]
        return Candidate(player, standing.played, line.index(player) + 1, standing.rating)

    count = 2 * request.size
    candidates = [candidate(player) for player in by_turn(line, rotation.standings)[: count + 1]]
    yield from releases(context.state, sides[0] + sides[1])
    yield FightSeated(
        context.state[MatchHistory].next_fight_number,
        (tuple(sides[0]), tuple(sides[1])),
        tuple(candidates[:count]),
        next(iter(candidates[count:]), None),
        (tuple(hero(p, 0) for p in sides[0]), tuple(hero(p, 1) for p in sides[1])) if choices else None,
    )


class SettleFight(Command, frozen=True, tag="settle_fight"):
    """`winner` is null for a draw."""

    winner: Side | None
    step: Step | None = None

    def decide(self, context: Context) -> Iterator[Event]:
        _require_fight(context)
        yield FightReported(self.winner, self.step)


def _settle(report: FightReported, context: Context) -> Iterator[Event]:
    """A fighter who has left is settled too, so that quitting avoids no loss."""
    rotation = context.state[Rotation]
    if (fight := rotation.running) and rotation.settings:
        step = rotation.settings.rating_step if report.step is None else report.step
        change = change_for(rotation.sides_of(fight), report.winner, step)
        yield FightSettled(fight.seated.fight, report.winner, step, change)


class VoidFight(Command, frozen=True, tag="void_fight"):
    by: Label | None = None
    reason: Text | None = None

    def decide(self, context: Context) -> Iterator[Event]:
        _require_fight(context)
        by, reason = _words(context, self.by, self.reason)
        yield VoidRequested(by, reason)


def _void(request: VoidRequested, context: Context) -> Iterator[Event]:
    """Someone who walked out gets no turn back, or leaving would be a way to another one."""
    if fight := context.state[Rotation].running:
        yield FightVoided(fight.seated.fight, tuple(p for p in fight.fighters if p not in fight.interrupted))


class CorrectFight(Command, frozen=True, tag="correct_fight"):
    """What is left out stays as it was."""

    fight: int
    winner: Side | UnsetType | None = UNSET
    void: bool = False
    step: Step | None = None
    by: Label | None = None
    reason: Text | None = None

    def decide(self, context: Context) -> Iterator[Event]:
        rotation = context.state[Rotation]
        if any(duel.match == self.fight for duel in context.state[Duels].listed()):
            raise Refusal(
                "unknown_fight", f"The game ran duel {self.fight} itself, so change it with `matchlog rule`."
            )
        turned_on(rotation.settings, "rotation")
        if not (fights := rotation.fights_from(self.fight)):
            raise Refusal("unknown_fight", f"There is no fight {self.fight}.")
        if (was := fights[0].result) is None:
            raise Refusal("fight_running", f"Fight {self.fight} has no result to correct yet.")
        names_winner = self.winner is not UNSET
        if (self.void and names_winner) or not (self.void or names_winner or self.step is not None):
            raise Refusal(
                "unclear_correction", "A correction gives a winner, a step or both, or voids the fight."
            )
        void = self.void or (was.void and not names_winner)
        winner = None if void else was.winner if self.winner is UNSET else self.winner
        step = was.step if self.step is None else self.step
        if (winner, step, void) != (was.winner, was.step, was.void):
            by, reason = _words(context, self.by, self.reason)
            yield CorrectionRequested(self.fight, winner, self.step, void, by, reason)


def _correct(request: CorrectionRequested, context: Context) -> Iterator[Event]:
    """Later fights keep their fighters and winners. Only what they were worth is worked out again."""
    fights = context.state[Rotation].fights_from(request.fight)
    if not fights or fights[0].result is None:
        return
    step = fights[0].result.step if request.step is None else request.step

    def recomputed(fight: Fight, result: Result, before: Sides) -> Result:
        if fight.seated.fight == request.fight:
            result = Result(request.winner, step, 0, request.void)
        return replace(result, change=0 if result.void else change_for(before, result.winner, result.step))

    changes = {
        fight.seated.fight: result.change
        for fight, _, result in rescore(fights, recomputed)
        if result != fight.result
    }
    if changes:
        yield FightCorrected(request.fight, request.winner, step, changes, request.void)


COMMANDS = (SeatFight, SettleFight, VoidFight, CorrectFight)
REACTIONS = (
    Reaction(FightRequested, _seat),
    Reaction(FightReported, _settle),
    Reaction(VoidRequested, _void),
    Reaction(CorrectionRequested, _correct),
)
