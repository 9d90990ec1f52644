"""Refereeing a race: the path between two reports is swept through the gates."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from matchlog.commands.fields import Account
from matchlog.commands.roster import known_player
from matchlog.commands.skynet.nets import built_graph, refuse_during_a_race
from matchlog.engine.context import Context
from matchlog.engine.errors import Refusal, quoted
from matchlog.engine.events.base import Event
from matchlog.engine.events.skynet import (
    FinishRefused,
    GateMissed,
    GatePassed,
    LapCompleted,
    Laps,
    Position,
    PositionReported,
    RaceEnded,
    RaceEndRequested,
    RaceRequested,
    RacerFinished,
    RaceStarted,
)
from matchlog.engine.system import Command, Reaction
from matchlog.projections.roster import Roster, is_spectator
from matchlog.projections.skynet.graph import Graph
from matchlog.projections.skynet.net import SkyNet
from matchlog.projections.skynet.race import Heat, Race, Racer, TimedPosition
from matchlog.projections.skynet.shapes import overlap, span_inside


def _laps(context: Context, asked: int | None) -> int:
    return asked or context.state[SkyNet].settings.laps or built_graph(context).net.laps


class StartRace(Command, frozen=True, tag="start_race"):
    """Starts a race of `players`, or of everyone present who is no spectator."""

    players: Annotated[tuple[Account, ...], Meta(max_length=1000)] | None = None
    laps: Laps | None = None

    def decide(self, context: Context) -> Iterator[Event]:
        graph = built_graph(context)
        if not graph.net.race:
            raise Refusal("no_course", "This net is no race course: that needs gates, and no other goals.")
        refuse_during_a_race(context)
        laps = _laps(context, self.laps)
        if laps > 1 and not any(map(graph.ends_lap, graph.stages[-1])):
            raise Refusal(
                "no_loop",
                f"The last gate lacks bFinalNode, so the course has 1 lap and not {laps}: give laps.",
            )
        if self.players is None:
            members = [each for each in context.state[Roster].present.values() if not is_spectator(each.team)]
        else:
            members = [known_player(context, account) for account in self.players]
        if not members:
            raise Refusal("not_enough_players", "There is nobody to race.")
        yield RaceRequested(tuple(dict.fromkeys(member.number for member in members)), self.laps)


def _start(request: RaceRequested, context: Context) -> Iterator[Event]:
    # Only under whatif can the last race still be running, with more laps than were flown.
    yield from _end(request, context)
    yield RaceStarted(len(context.state[Race].heats) + 1, request.players, _laps(context, request.laps))


class EndRace(Command, frozen=True, tag="end_race"):
    """A race ends by itself once everyone has flown the last lap."""

    def decide(self, context: Context) -> Iterator[Event]:
        built_graph(context)
        if context.state[Race].running:
            yield RaceEndRequested()


def _end(event: Event, context: Context) -> Iterator[Event]:
    if heat := context.state[Race].running:
        yield RaceEnded(heat.started.race)


def _end_when_all_are_in(event: Event, context: Context) -> Iterator[Event]:
    heat = context.state[Race].running
    if heat and all(racer.done for racer in heat.racers.values()):
        yield from _end(event, context)


class ReportPosition(Command, frozen=True, tag="report_position"):
    player: Account
    position: Position
    respawned: bool = False

    def decide(self, context: Context) -> Iterator[Event]:
        player = known_player(context, self.player).number
        race = context.state[Race]
        if race.running is None:
            raise Refusal("no_race", "No race is running.")
        if race.racer(player) is None:
            raise Refusal("not_racing", f"{quoted(self.player)} is not in race {race.running.started.race}.")
        yield PositionReported(player, self.position, self.respawned)


def _referee(report: PositionReported, context: Context) -> Iterator[Event]:
    race = context.state[Race]
    if race.running and (racer := race.racer(report.player)) and racer.last_seen and not racer.done:
        yield from _Sweep(race.running, racer, racer.came_from or racer.last_seen, racer.last_seen).outcomes()


class _Sweep:
    """One straight path of a racer. It may touch several gates, which count in the order of touching."""

    def __init__(self, heat: Heat, racer: Racer, start: TimedPosition, end: TimedPosition) -> None:
        self._heat = heat
        self._graph = heat.graph
        self._player = racer.player
        self._start, self._end = start, end
        self._spans = {
            gate: span
            for gate in heat.graph.stage_of
            if (span := span_inside(heat.graph.nodes[gate], start.position, end.position))
        }
        self._along = 0.0
        self._stages_behind = racer.stages_behind
        self._has_respawned = racer.has_respawned
        self._missed_none = not racer.missed
        self._lap_began_ms = racer.laps[-1].time_ms if racer.laps else 0

    def outcomes(self) -> Iterator[Event]:
        stages = len(self._graph.stages)
        total = stages * self._heat.started.laps
        while self._stages_behind < total and (touch := self._next_touch()):
            self._along, is_early, gate = touch
            laps, stage = divmod(self._stages_behind, stages)
            took_ms = round(self._along * (self._end.at_ms - self._start.at_ms))
            time_ms = self._start.at_ms + took_ms - self._heat.started.at_ms
            self._stages_behind += 1
            if is_early:
                self._missed_none = False
                yield GateMissed(self._player, laps + 1, stage, self._graph.stages[stage], gate, time_ms)
            else:
                self._has_respawned = False
                del self._spans[gate]
                yield GatePassed(self._player, laps + 1, stage, gate, time_ms)
            if stage == stages - 1:
                yield LapCompleted(self._player, laps + 1, time_ms - self._lap_began_ms, time_ms)
                self._lap_began_ms = time_ms
            if self._stages_behind == total:
                yield (
                    RacerFinished(self._player, time_ms) if self._missed_none else FinishRefused(self._player)
                )

    def _next_touch(self) -> tuple[float, bool, int] | None:
        """Where on the path, whether the gate comes before its turn, and which it is."""
        due = self._stages_behind % len(self._graph.stages)
        touches = []
        for gate, (enters, leaves) in self._spans.items():
            if self._graph.stage_of[gate] == due:
                if leaves >= self._along:
                    touches.append((max(enters, self._along), False, gate))
            elif (
                enters > 0
                and enters >= self._along
                and _shows_a_miss(self._graph, gate, due, self._has_respawned)
            ):
                touches.append((enters, True, gate))
        return min(touches, default=None)


def _shows_a_miss(graph: Graph, gate: int, due: int, has_respawned: bool) -> bool:
    """Whether entering this gate means that the stage which is due was left out."""
    stage, last = graph.stage_of[gate], len(graph.stages) - 1
    if due == last:
        is_ahead = (
            stage == 0 and last > 1 and not has_respawned and any(map(graph.ends_lap, graph.stages[last]))
        )
    else:
        # The grid, or the place of a respawn, may be behind the final gate.
        is_ahead = stage > due and not (stage == last and (due == 0 or has_respawned))
    # Gates that overlap can be entered in either order.
    near = (*graph.stages[due - 1], *graph.stages[due])
    return is_ahead and not any(overlap(graph.nodes[gate], graph.nodes[other]) for other in near)


COMMANDS = (StartRace, ReportPosition, EndRace)
REACTIONS = (
    Reaction(RaceRequested, _start),
    Reaction(RaceEndRequested, _end),
    Reaction(PositionReported, _referee),
    Reaction(RacerFinished, _end_when_all_are_in),
    Reaction(FinishRefused, _end_when_all_are_in),
)
