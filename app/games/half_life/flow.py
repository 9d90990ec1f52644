"""Where matches and rounds start and end. Each game in the family marks them in its own way."""

import re

from matchlog.engine.events.matches import (
    MatchDescribed,
    MatchEnded,
    MatchRestarted,
    MatchStarted,
    RoundEnded,
    RoundPrepared,
    RoundsRolledBack,
    RoundStarted,
    RoundUnscored,
    ScoreClaimed,
    WarmupStarted,
)
from matchlog.engine.events.roles import RoleTaken
from matchlog.games.half_life.memory import HalfLifeMemory
from matchlog.games.half_life.sides import Sides
from matchlog.games.recorder import Recorder
from matchlog.projections.matches.conventions import (
    FREE_FOR_ALL_MODES,
    REAL_PLAY_ROUNDS,
    Scoring,
    conventions,
)
from matchlog.projections.roster import is_side

# Games that never say when a match is over play their halves between restarts.
_ROUNDS_THAT_MAKE_A_MATCH = 3
_DOUBLED_LINE_MS = 5000
_INTERMISSION_MS = 60_000
_SURRENDERED_TO = {"cts_surrender": "TERRORIST", "terrorists_surrender": "CT"}
# These games write the teams' scores only when the map ends, and before a restart.
_SCORES_AT_THE_END = ("cs16", "czero", "tfc", "opfor", "half-life")
_FREE_FOR_ALL = "free_for_all"


class Flow:
    def __init__(self, out: Recorder, memory: HalfLifeMemory, sides: Sides) -> None:
        self._out = out
        self._memory = memory
        self.sides = sides

    @property
    def _marks_matches(self) -> bool:
        return self._memory.game in ("csgo", "cs2")

    @property
    def live(self) -> bool:
        return self._memory.ended_ms is None and not self._memory.warmup

    def load_map(self, name: str, loading: bool) -> None:
        """A server writes `Loading map` and then `Started map`, but a file may begin between them."""
        memory = self._memory
        if loading or name != memory.map or memory.played or memory.ended_ms is not None:
            if not memory.crashed:
                self.end_with_the_map()
            self._start_afresh(name, new_match=not self._marks_matches)

    def break_off(self) -> None:
        """What follows is from another day, as when logs are pasted together."""
        if self._memory.played or self._out.roster.present:
            self._memory.map, self._memory.team_names = None, {}
            self._start_afresh(None, new_match=True)

    def _start_afresh(self, map_name: str | None, new_match: bool) -> None:
        memory = self._memory
        self._out.everyone_leaves()
        memory.keep_only(())
        if memory.mode != _FREE_FOR_ALL:
            memory.mode = None
        self.begin(map_name, new_match)
        if memory.game in ("csgo", "cs2", "tf2"):
            self.warm_up()

    def open_log(self) -> None:
        memory = self._memory
        memory.crashed = memory.rounds > 0 and not memory.log_closed
        memory.log_closed = False

    def close_log(self) -> None:
        self._memory.log_closed = True
        if not self._memory.round_open or self._memory.reported_ms is not None:
            self.end_with_the_map()

    def end_with_the_map(self) -> None:
        """CS: Source and some other games have no line for a result. Their match ends when the map does."""
        memory = self._memory
        if memory.reported_ms is not None:
            if len(memory.score) > 1 and self._out.at_ms - memory.reported_ms <= _INTERMISSION_MS:
                self.end(dict(memory.score), "map_change")
        elif memory.game == "css" and memory.rounds and any(memory.score.values()):
            just_played = memory.won_ms is not None and self._out.at_ms - memory.won_ms <= _INTERMISSION_MS
            if just_played or not self._is_deserted():
                self.end(dict(memory.score), "map_change")

    def _is_deserted(self) -> bool:
        """Whether all who played the last round have gone."""
        last_round_ms = max(self._memory.round_started_ms, self._memory.won_ms or 0)
        present = self._out.roster.present.values()
        return not any(is_side(each.team) and each.joined_at_ms <= last_round_ms for each in present)

    def begin(self, map_name: str | None = None, new_match: bool = False) -> None:
        """Starts the match again, or a new one if the last is over or was really played and left."""
        memory = self._memory
        moved_on = (
            new_match
            or (map_name is not None and memory.map not in (None, map_name))
            or (memory.rounds >= REAL_PLAY_ROUNDS and self._is_deserted())
        )
        memory.map = map_name or memory.map
        is_first = not (memory.started or memory.played)
        if is_first or memory.ended_ms is not None or (moved_on and memory.played and not memory.warmup):
            self._out.emit(MatchStarted(memory.map, memory.mode))
            self.sides.announce_names()
        else:
            self._out.emit(MatchRestarted(memory.map, memory.mode))
        # Without a plugin, no line repeats the class of someone who plays on.
        for player, role in memory.roles.items():
            if player in self._out.roster.present:
                self._out.emit(RoleTaken(player, role, inferred=True))
        memory.started = True
        memory.ended_ms = memory.won_ms = memory.swapped_ms = memory.reported_ms = None
        memory.played = memory.warmup = memory.round_open = memory.crashed = False
        memory.restart_pending = memory.restoring = memory.stage_won = False
        memory.rounds, memory.score = 0, {}
        memory.heal_everyone()

    def restart(self) -> None:
        self.begin(new_match=not self._marks_matches and self._memory.rounds >= _ROUNDS_THAT_MAKE_A_MATCH)

    def commence(self) -> None:
        if not self._marks_matches:
            self.restart()

    def expect_restart(self) -> None:
        self._memory.restart_pending, self._memory.round_open = True, False

    def warm_up(self) -> None:
        if self.live and not self._memory.rounds:
            self._memory.warmup = True
            self._out.emit(WarmupStarted())

    def end_warmup(self) -> None:
        if self._memory.warmup:
            self.begin()

    def describe(self, map_name: str | None, mode: str | None) -> None:
        memory = self._memory
        if (map_name, mode) != (memory.map, memory.mode):
            memory.map, memory.mode = map_name, mode
            self._out.emit(MatchDescribed(map_name, mode))

    def describe_at_the_end(self, map_name: str, mode: str) -> None:
        """The result line names the server's game type, also where a setting made everyone an enemy."""
        is_overridden = self._memory.mode == _FREE_FOR_ALL and mode not in FREE_FOR_ALL_MODES
        self.describe(map_name, _FREE_FOR_ALL if is_overridden else mode)

    def set_free_for_all(self, on: bool) -> None:
        if on or self._memory.mode == _FREE_FOR_ALL:
            self.describe(self._memory.map, _FREE_FOR_ALL if on else None)

    def prepare_round(self) -> None:
        self._memory.heal_everyone()
        if self._memory.ended_ms is None:
            self._out.emit(RoundPrepared())

    def start_round(self) -> None:
        memory = self._memory
        if memory.restart_pending:
            self.restart()
        elif memory.game == "tf2":
            # TF2 marks no match start: the first round after the wait for players is the real one.
            if memory.ended_ms is not None or not (memory.rounds or memory.stage_won):
                self.begin()
            elif memory.round_open:
                # A map's next stage, or a doubled line, goes on with the same round.
                if memory.stage_won or self._out.at_ms - memory.round_started_ms <= _DOUBLED_LINE_MS:
                    return
                self.restart()
        if memory.ended_ms is None:
            memory.round_open, memory.round_started_ms, memory.won_ms = True, self._out.at_ms, None
            memory.heal_everyone()
            self._out.emit(RoundStarted())

    def win_round(self, winner: str | None, reason: str | None, score: dict[str, int] | None = None) -> None:
        memory = self._memory
        # Over HTTP the last round's line can arrive after the result.
        if memory.ended_ms is not None and self._out.at_ms > memory.ended_ms:
            self.begin()
        if memory.restoring and score:
            self.reach_score({side: points - (side == winner) for side, points in score.items()})
        reason = reason and re.sub(r"^#?SFUI_Notice_", "", reason).lower()
        winner = _SURRENDERED_TO.get(reason or "", winner)
        self._out.emit(RoundEnded(winner, reason=reason, score=score))
        if winner and score and sum(score.values()) == sum(memory.score.values()):
            if reason in _SURRENDERED_TO:
                self._out.emit(RoundUnscored(reason))
            elif {each.team for each in self._out.roster.present.values() if is_side(each.team)} == {winner}:
                self._out.emit(RoundUnscored("no_opponents"))
        self.sides.end_round()
        memory.rounds += 1
        memory.played = True
        memory.warmup = memory.round_open = memory.stage_won = memory.claimed_since_win = False
        memory.won_ms, memory.won_by = self._out.at_ms, winner
        memory.awaits_round_end = True
        memory.score_before_round = memory.score
        memory.score = dict(score or memory.score)

    def draw_round(self, score: dict[str, int] | None) -> None:
        memory = self._memory
        if memory.restoring and score:
            self.reach_score(score)
        elif memory.round_open and self.live:
            self.win_round(None, "draw", score)

    def close_round(self) -> None:
        """A round that ends with no line for its winner still takes its place in the list."""
        if self._memory.round_open and self.live:
            self.win_round(None, "no_result")
        self._memory.awaits_round_end = False

    def reload(self, map_name: str | None) -> None:
        memory = self._memory
        if memory.ended_ms is not None:
            # A backup can be loaded after the result, which then no longer stands.
            self._out.emit(MatchRestarted(map_name))
        memory.restoring, memory.ended_ms = True, None
        memory.map = map_name or memory.map
        memory.round_open = memory.restart_pending = memory.warmup = False

    def reach_score(self, score: dict[str, int]) -> None:
        """The first score after a backup was loaded tells how far back it goes."""
        memory = self._memory
        if memory.restoring:
            memory.restoring, memory.rounds, memory.score = False, sum(score.values()), dict(score)
            self._out.emit(RoundsRolledBack(score, memory.map))
            memory.played = True
            self.sides.end_round()

    def team_score(self, team: str, kind: str, points: int) -> None:
        memory = self._memory
        if kind == "current score":
            self.close_round()
            memory.score, memory.claimed_since_win = memory.score | {team: points}, True
            self._out.emit(ScoreClaimed({team: points}))
        elif kind == "final score" or (memory.game in _SCORES_AT_THE_END and not memory.restart_pending):
            self.end(None, None)
            self._out.emit(ScoreClaimed({team: points}, final=True))
        elif conventions(memory.game, None).scoring is Scoring.UNSUPPORTED:
            # Other games also write this line during play, so it is a result only if the map ends next.
            same_report = memory.score if memory.reported_ms == self._out.at_ms else {}
            memory.score, memory.reported_ms = same_report | {team: points}, self._out.at_ms

    def end(self, score: dict[str, int] | None, reason: str | None) -> None:
        memory = self._memory
        if memory.ended_ms is not None:
            return
        if reason and "Time" in reason and self._clock_ended_the_round():
            self._out.emit(RoundUnscored("time_limit"))
        memory.ended_ms, memory.warmup, memory.round_open = self._out.at_ms, False, False
        self._out.emit(MatchEnded(score=score, reason=reason and reason.lower().replace(" ", "_")))
        if score is not None and memory.mode != _FREE_FOR_ALL:
            # The result line named this match's mode, which need not be the next one's.
            memory.mode = None

    def _clock_ended_the_round(self) -> bool:
        """When a TF2 map's time runs out, the server writes a `Round_Win` that scores nothing."""
        memory = self._memory
        if memory.won_ms is None:
            return False
        if memory.claimed_since_win:
            nobody_scored = sum(memory.score.values()) == sum(memory.score_before_round.values())
            return nobody_scored or memory.score.get(memory.won_by or "") == 0
        captured = memory.captured_ms is not None and memory.won_ms - memory.captured_ms <= 1000
        return not captured and self._out.at_ms - memory.won_ms <= 1000
