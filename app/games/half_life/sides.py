"""Noticing that the teams have changed sides. No line says so: there is only a burst of moves."""

from matchlog.engine.events.matches import SidesSwapped, TeamNamed
from matchlog.games.half_life.memory import HalfLifeMemory
from matchlog.games.recorder import Recorder
from matchlog.projections.matches.conventions import conventions
from matchlog.projections.roster import Member, is_side

_BURST_MS = 10_000
_SAME_MOMENT_MS = 1000


class Sides:
    def __init__(self, out: Recorder, memory: HalfLifeMemory) -> None:
        self._out = out
        self._memory = memory

    def note(self, member: Member, inferred: bool) -> None:
        """Called after each join and move. Two thirds of the players crossing together make a swap."""
        memory, now_ms = self._memory, self._out.at_ms
        self._settle([p for p, ms in memory.crossed_ms.items() if ms is not None and now_ms - ms > _BURST_MS])
        memory.crossed_ms.pop(member.number, None)
        if member.team is None or not is_side(member.team):
            return
        if memory.usual_sides.setdefault(member.number, member.team) == member.team:
            return
        memory.crossed_ms[member.number] = None if inferred else now_ms
        crossed = len(memory.crossed_ms)
        players = sum(player in self._out.roster.present for player in memory.usual_sides)
        # CS 1.6 and Source have no half-time, so there a lone player who crosses has only changed teams.
        may_be_half_time = (
            memory.rounds and not memory.round_open and memory.game not in ("cs16", "czero", "css")
        )
        if 3 * crossed >= 2 * players and (crossed > 1 or may_be_half_time):
            self._swap()

    @property
    def are_swapping(self) -> bool:
        """Whether a move that is logged now belongs to a swap that was already noticed."""
        swapped_ms = self._memory.swapped_ms
        return swapped_ms is not None and self._out.at_ms - swapped_ms <= _SAME_MOMENT_MS

    def check_against(self, score: dict[str, int]) -> None:
        """The score moves with the teams, so it settles whether those who crossed made a swap."""
        memory = self._memory
        is_mirrored = score != memory.score and list(score.values())[::-1] == list(
            map(memory.score.get, score)
        )
        if is_mirrored and (memory.crossed_ms or memory.swapped_ms is not None):
            self._swap()

    def end_round(self) -> None:
        """From here on, each player's usual side is the one held now."""
        present = self._out.roster.present.values()
        self._memory.usual_sides = {
            each.number: each.team for each in present if each.team and is_side(each.team)
        }
        self._memory.crossed_ms = {}
        self._memory.swapped_ms = None

    def forget(self, member: Member) -> None:
        self._memory.usual_sides.pop(member.number, None)
        self._memory.crossed_ms.pop(member.number, None)

    def name(self, side: str, name: str | None) -> None:
        names = self._memory.team_names
        if (name or None) != self._out.text(names.get(side)):
            names.pop(side, None)
            if name:
                names[side] = self._out.personal(name)
            self._out.emit(TeamNamed(side, names.get(side)))

    def repeat_name(self, side: str, name: str | None) -> None:
        """From a swap to the end of the next round, the server's status repeats the names of before."""
        memory = self._memory
        may_be_stale = memory.swapped_ms is not None or not (memory.started or memory.rounds)
        if not may_be_stale:
            self.name(side, name)

    def announce_names(self) -> None:
        """A new match starts without names, and the server may not repeat them."""
        for side, name in self._memory.team_names.items():
            self._out.emit(TeamNamed(side, name))

    def _settle(self, players: list[int]) -> None:
        for player in players:
            del self._memory.crossed_ms[player]
            if team := self._out.roster.members[player].team:
                self._memory.usual_sides[player] = team

    def _swap(self) -> None:
        memory = self._memory
        rules = conventions(memory.game, memory.mode)
        if not rules.sides:
            return
        first, second = rules.sides
        opposite = {first: second, second: first}
        memory.usual_sides = {player: opposite.get(side, side) for player, side in memory.usual_sides.items()}
        memory.team_names = {opposite.get(side, side): name for side, name in memory.team_names.items()}
        memory.score = {opposite.get(side, side): points for side, points in memory.score.items()}
        memory.crossed_ms = {}
        memory.swapped_ms = self._out.at_ms
        self._out.emit(SidesSwapped((first, second)))
