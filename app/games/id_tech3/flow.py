"""Where id Tech 3 matches begin and end, and the results that the server states."""

from contextlib import suppress
from datetime import datetime

from matchlog.engine.events.matches import (
    FiguresClaimed,
    MatchEnded,
    MatchRestarted,
    MatchStarted,
    ScoreClaimed,
    WarmupStarted,
)
from matchlog.engine.events.session import DateNoted
from matchlog.games.id_tech3 import grammar, titles
from matchlog.games.id_tech3.clients import Clients
from matchlog.games.id_tech3.memory import IdTech3Memory
from matchlog.games.recorder import Recorder

_LONGEST_COUNTDOWN_MS = 60_000
_MOST_KILLS_IN_A_COUNTDOWN = 10


class Flow:
    def __init__(self, out: Recorder, memory: IdTech3Memory, clients: Clients) -> None:
        self._out = out
        self._memory = memory
        self._clients = clients

    @property
    def has_no_clock(self) -> bool:
        return self._memory.on_console and self._out.at_ms == self._memory.started_ms

    @property
    def was_played(self) -> bool:
        """Whether the play since the last start is more than a warm-up or a countdown."""
        memory = self._memory
        if memory.warmup:
            return False
        if memory.scored:
            return True
        if self.has_no_clock:
            return memory.kills > _MOST_KILLS_IN_A_COUNTDOWN
        return (
            memory.first_kill_ms is not None
            and self._out.at_ms - memory.first_kill_ms > _LONGEST_COUNTDOWN_MS
        )

    def load_map(self, game: str, settings: dict[str, str]) -> None:
        memory = self._memory
        map_name = settings.get("mapname", "")[:200] or None
        after_warmup = memory.opened and not memory.exited and self._was_warmup(map_name)
        self._clients.start_game()
        self._note_date(settings.get("g_timestamp", ""), "%Y-%m-%d %H:%M:%S")
        memory.map = map_name
        memory.mode = titles.mode_of(game, settings)
        memory.capture_limit = grammar.number(settings, "capturelimit")
        memory.started_ms = self._out.at_ms
        self.start(is_new=not after_warmup)

    def _was_warmup(self, next_map: str | None) -> bool:
        """Every duel follows a short game of its own, and only the first has a `Warmup:` line."""
        memory = self._memory
        may_precede_duel = memory.mode == "duel" and not memory.after_warmup and next_map == memory.map
        return memory.warmup or (may_precede_duel and not self.was_played)

    def start(self, is_new: bool) -> None:
        """Begins a new match, or the current one again without its play so far."""
        memory = self._memory
        self._out.emit((MatchStarted if is_new else MatchRestarted)(memory.map, memory.mode))
        memory.opened = True
        memory.after_warmup = not is_new
        memory.forget_play()

    def warm_up(self) -> None:
        """A server also falls back to warm-up when a player's leaving stops a match."""
        memory = self._memory
        if memory.exited:
            return
        is_live_duel = memory.mode == "duel" and memory.after_warmup and memory.first_kill_ms is not None
        if self.was_played or (is_live_duel and not memory.warmup):
            if memory.mode != "duel":
                return
            self.start(is_new=True)
        self.begin_warmup()

    def begin_warmup(self) -> None:
        self._memory.warmup = True
        self._out.emit(WarmupStarted())

    def go_live(self) -> None:
        if self._memory.warmup:
            self.start(is_new=False)

    def end(self, exit_line: str) -> None:
        self._memory.exited = True
        won, limit = grammar.TEAM_WIN.match(exit_line), grammar.LIMIT_HIT.match(exit_line)
        self._out.emit(
            MatchEnded(won[1].lower() if won else None, reason=limit[1].lower() if limit else None)
        )

    def claim_score(self, score: dict[str, int]) -> None:
        if titles.is_won_by_score(self._memory.game):
            self._out.emit(ScoreClaimed(score, final=True))

    def player_score(self, body: str) -> bool:
        if (found := grammar.PLAYER_SCORE.fullmatch(body)) is None:
            return False
        member = self._clients.seen(int(found[2]), found[3])
        if titles.is_won_by_score(self._memory.game):
            self._out.emit(FiguresClaimed(member.number, {"score": int(found[1])}))
        return True

    def server_time(self, body: str) -> bool:
        if found := grammar.SERVER_TIME.match(body):
            self._note_date(found[1], "%Y%m%d%H%M%S")
        return found is not None

    def _note_date(self, text: str, spelling: str) -> None:
        with suppress(ValueError):
            self._out.emit(DateNoted(datetime.strptime(text, spelling).isoformat()))
