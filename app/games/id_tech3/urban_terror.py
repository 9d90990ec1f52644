"""Urban Terror's rounds, restarts and halves, which all begin with the same `InitRound` line.

With `g_swaproles`, each half ends with `Exit` and a team score of its own. The second half then has one
`InitRound` for the swap and one after its countdown. In match mode, play goes on until both teams are
ready, and two more such lines then start the half.
"""

from matchlog.engine.events.matches import (
    MatchDescribed,
    MatchEnded,
    MatchPaused,
    MatchResumed,
    RoundEnded,
    RoundStarted,
    ScoreClaimed,
    SidesSwapped,
)
from matchlog.engine.events.play import ObjectiveReached, ScoreReset, SecondHalfStarted
from matchlog.games.id_tech3 import grammar, titles
from matchlog.games.id_tech3.clients import Clients
from matchlog.games.id_tech3.flow import Flow
from matchlog.games.id_tech3.memory import IdTech3Memory, UrbanTerrorMemory
from matchlog.games.recorder import Recorder

_MODES_WITHOUT_TEAMS = ("ffa", "free_for_all", "last_man_standing")
# A round of these can end with no line, so a new one is no sign of a restart.
_MODES_WITH_SILENT_ROUNDS = ("last_man_standing", "freeze_tag")
_MODES_WITH_ROUNDS = ("team_survivor", "follow_the_leader", "bomb", *_MODES_WITH_SILENT_ROUNDS)
_COUNTDOWN_SLACK_S = 5
_DEFAULT_COUNTDOWN_S = 15


class UrbanTerror:
    def __init__(self, out: Recorder, memory: IdTech3Memory, clients: Clients, flow: Flow) -> None:
        self._out = out
        self._memory = memory
        self._clients = clients
        self._flow = flow

    @property
    def _map(self) -> UrbanTerrorMemory:
        return self._memory.urban_terror

    @property
    def is_in_break(self) -> bool:
        """Whether the second half waits for players. It then goes on with its scores as they were."""
        return self._memory.warmup and self._map.half == 2

    def load_map(self, settings: dict[str, str]) -> None:
        self._memory.urban_terror = UrbanTerrorMemory(half=1)
        self._note_settings(settings)

    def _note_settings(self, settings: dict[str, str]) -> None:
        memory, state = self._memory, self._map
        if "g_gametype" in settings:
            memory.mode = titles.mode_of("urbanterror", settings)
        memory.map = settings.get("mapname", "")[:200] or memory.map
        if "g_swaproles" in settings:
            has_teams = memory.mode not in _MODES_WITHOUT_TEAMS
            state.swaps = has_teams and grammar.number(settings, "g_swaproles") > 0
        if "g_matchmode" in settings:
            state.match_mode = grammar.number(settings, "g_matchmode") > 0
        state.round_limit_ms = grammar.number(settings, "g_roundtime") * 60_000 or state.round_limit_ms

    def warm_up(self) -> None:
        memory = self._memory
        if memory.exited or not memory.opened:
            return
        if self._map.half == 2:
            memory.warmup = True
            return
        if self._was_match:
            self._flow.start(is_new=True)
        self._flow.begin_warmup()

    @property
    def _was_match(self) -> bool:
        return self._flow.was_played and (self._map.teams_were_ready or not self._map.match_mode)

    def init_round(self, body: str) -> bool:
        memory, state = self._memory, self._map
        settings = grammar.info(body.partition(": ")[2])
        described = (memory.map, memory.mode)
        self._close_bomb_round()
        self._note_settings(settings)
        if memory.exited:
            self._follow_exit()
        else:
            if described != (memory.map, memory.mode):
                self._out.emit(MatchDescribed(memory.map, memory.mode))
            if self._is_restart:
                self._restart(grammar.number(settings, "g_warmup") or _DEFAULT_COUNTDOWN_S)
            state.counting_down = state.may_swap = False
        state.round_began_ms = self._out.at_ms
        state.round_decided = False
        state.bomb_winner = None
        self._out.emit(RoundStarted())
        return True

    @property
    def _is_restart(self) -> bool:
        memory, state = self._memory, self._map
        if memory.warmup or state.counting_down or state.may_swap or memory.mode not in _MODES_WITH_ROUNDS:
            return True
        if memory.mode == "bomb" and self._flow.has_no_clock:
            # The round's time may have run out.
            return False
        return not state.round_decided and memory.mode not in _MODES_WITH_SILENT_ROUNDS

    def _restart(self, countdown_s: int) -> None:
        memory, state = self._memory, self._map
        if state.half == 2:
            if state.counting_down or (state.match_mode and not memory.warmup):
                self._start_second_half()
            memory.warmup = False
        elif memory.opened:
            # Without the map's own start, the players' teams are unknown and nothing can be recounted.
            follows_countdown = (
                state.round_began_ms is not None
                and self._out.at_ms - state.round_began_ms <= (countdown_s + _COUNTDOWN_SLACK_S) * 1000
            )
            was_waiting = memory.warmup or state.may_swap
            if state.may_swap:
                self._out.emit(MatchResumed())
            self._flow.start(is_new=self._was_match)
            state.teams_were_ready = follows_countdown and not was_waiting

    def _follow_exit(self) -> None:
        memory, state = self._memory, self._map
        if not state.swaps or state.half == 2:
            self._flow.start(is_new=True)
            state.half = 1
            state.first_half = None
        elif state.match_mode:
            # If the time ran out before the teams were ready, the first half starts again.
            state.may_swap = True
            memory.exited = False
        else:
            self._swap()

    def note_team_change(self) -> None:
        if self._map.may_swap:
            self._swap()

    def _swap(self) -> None:
        out = self._out
        memory, state = self._memory, self._map
        if stated := memory.stated_score:
            state.first_half = {"red": stated["blue"], "blue": stated["red"]}
        self._start_second_half()
        if state.half == 1:
            out.emit(MatchResumed())
        else:
            out.emit(MatchDescribed(memory.map, memory.mode))
        out.emit(SidesSwapped(("red", "blue")))
        memory.forget_play()
        state.half = 2
        state.may_swap = False
        state.counting_down = True

    def _start_second_half(self) -> None:
        self._out.emit(SecondHalfStarted())
        if self._map.match_mode:
            for player in self._out.roster.present:
                self._out.emit(ScoreReset(player))

    def end(self, exit_line: str) -> None:
        self._close_bomb_round()
        state = self._map
        if not state.swaps or state.half == 2:
            self._flow.end(exit_line)
            return
        self._memory.exited = True
        if state.half == 1:
            self._out.emit(MatchPaused("halftime"))

    def claim_score(self, score: dict[str, int]) -> None:
        """The match's score is stated only if that of each half is in the log."""
        state = self._map
        if state.half == 2:
            if state.first_half:
                self._flow.claim_score({side: score[side] + state.first_half[side] for side in score})
        elif not state.swaps:
            self._flow.claim_score(score)
        elif state.half == 1:
            self._out.emit(ScoreClaimed(score))

    def shut_down(self) -> None:
        """A half whose number was unknown, and that no other follows, was the second."""
        state = self._map
        if self._memory.exited and state.swaps and state.half is None:
            self._out.emit(MatchEnded())
        self._memory.urban_terror = UrbanTerrorMemory()

    def round_winner(self, body: str) -> bool:
        if (found := grammar.ROUND_WINNER.fullmatch(body)) is None:
            return False
        winner = found[1].lower()
        if winner.isdigit():
            self._end_round(RoundEnded(winning_player=self._clients.seen(int(winner)).number))
        else:
            self._end_round(RoundEnded(reason="draw") if winner == "draw" else RoundEnded(winner))
        return True

    def bomb(self, body: str) -> bool:
        if found := grammar.BOMB.fullmatch(body):
            member = self._clients.seen(int(found[2]))
            self._out.emit(ObjectiveReached(f"bomb_{found[1]}", member.team, (member.number,)))
            self._map.bomb_winner = "red" if found[1] == "planted" else "blue"
        return found is not None

    def _close_bomb_round(self) -> None:
        """Before version 4.3.4, a round won by the bomb or by the clock has no line. Red always attacks."""
        memory, state = self._memory, self._map
        if state.round_decided or memory.warmup or memory.exited:
            return
        if state.bomb_winner:
            reason = "bomb_exploded" if state.bomb_winner == "red" else "bomb_defused"
            self._end_round(RoundEnded(state.bomb_winner, reason=reason))
        elif memory.mode == "bomb" and state.round_began_ms is not None:
            length_ms = self._out.at_ms - state.round_began_ms
            if 0 < state.round_limit_ms <= length_ms:
                self._end_round(RoundEnded("blue", reason="time"))

    def _end_round(self, ending: RoundEnded) -> None:
        self._out.emit(ending)
        self._map.round_decided = True
        self._map.counting_down = False
        self._memory.note_point()
