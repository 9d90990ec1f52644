"""Carrying the balancer's orders to the game, one at a time, and keeping the roster true."""

import textwrap
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple

from matchlog.engine.events.balancer import MoveFailed
from matchlog.games.adapter import Console, MoveRefused, Seat
from matchlog.projections.balancer.orders import Order, Orders
from matchlog.watching.feed import Note
from matchlog.watching.recording import Recording
from matchlog.watching.remote import Remote
from matchlog.watching.roll_call import Standing, correct, differences, paired, standing

ROLL_CALL_S = 15.0
# A list can overtake the log, which gets this long to tell the same itself.
GRACE_S = 2.0
MAX_WAITING_LINES = 200
_LIST_KEEPS_S = 1.0
_REPLY_KEEPS_S = 120.0


class _Line(NamedTuple):
    text: str
    player: int | None
    until: float


class Acting:
    """Moves go first, then warnings, then replies. Each is looked at again just before it is sent."""

    def __init__(self, recording: Recording, remote: Remote, acts: bool, whispers: bool, note: Note) -> None:
        self._recording, self.remote, self._note = recording, remote, note
        self._acts, self._whispers = acts, whispers
        self._moves: deque[tuple[int, str]] = deque()
        self._warnings: deque[_Line] = deque()
        self._replies: deque[_Line] = deque()
        self._running: tuple[Future[Any], Callable[[Any], None], Callable[[], None]] | None = None
        self._listed: tuple[float, list[Seat] | None] = (0.0, None)
        self._roll_call: tuple[float, list[Seat], Standing] | None = None
        self._next_roll_call: tuple[int | None, float] = (None, 0.0)

    def take(self, events: list[dict[str, Any]]) -> None:
        for event in events if self._acts else ():
            match event["type"]:
                case "move_ordered":
                    self._moves.append((event["version"], event["player"]))
                case "warning_ordered":
                    self._warnings.clear()
                    for player in event.get("players", [None]):
                        self._queue(self._warnings, event["message"], player, event["seconds_left"] + 1)
                case "warning_cancelled" | "balance_planned":
                    self._warnings.clear()
                # Settings name the admins, so they are not for everyone's ears.
                case "reply_ordered" if event["player"] and (self._whispers or event["code"] != "values"):
                    self._queue(self._replies, event["message"], event["player"], _REPLY_KEEPS_S)

    def step(self) -> None:
        if self.remote.failure:
            raise self.remote.failure
        if self._running and self._running[0].done():
            (future, then, otherwise), self._running = self._running, None
            otherwise() if future.exception() else then(future.result())
        if not self._recording.live:
            return
        if self._roll_call and time.monotonic() >= self._roll_call[0]:
            (_, seats, before), self._roll_call = self._roll_call, None
            self._check_roster(seats, before)
        if self._running is None and self.remote.connection:
            self._send_next()

    def _queue(self, lines: deque[_Line], message: str, account: str | None, keeps_s: float) -> None:
        member = self._recording.out.roster.find(account) if account else None
        # Without whispers, the console puts the player's name in front.
        width = self.remote.kind.max_chars - (0 if self._whispers or not member else 34)
        for line in message.split("\n") if member or not account else ():
            for part in textwrap.wrap(line, width):
                if len(lines) < MAX_WAITING_LINES:
                    lines.append(_Line(part, member.number if member else None, time.monotonic() + keeps_s))

    def _send_next(self) -> None:
        now = time.monotonic()
        while self._moves and self._open_order(*self._moves[0]) is None:
            self._moves.popleft()
        lines = self._warnings or self._replies
        while lines and lines[0].until < now:
            lines.popleft()
        order = self._open_order(*self._moves[0]) if self._moves else None
        connection, due = self._next_roll_call
        is_due = connection != self.remote.connection or (now >= due and not self._warnings)
        list_age_s = now - self._listed[0]
        if is_due or (order and list_age_s > _LIST_KEEPS_S):
            self._ask_for_list()
        elif order:
            self._move(order)
        elif lines and lines[0].player and list_age_s > _LIST_KEEPS_S and not self._seat(lines[0].player):
            self._ask_for_list()
        elif lines:
            line = lines.popleft()
            if (seat := self._seat(line.player) if line.player else None) or not line.player:
                self._send(lambda console: console.say(line.text, seat))

    def _send(
        self,
        job: Callable[[Console], Any],
        then: Callable[[Any], None] = lambda result: None,
        otherwise: Callable[[], None] = lambda: None,
    ) -> None:
        self._running = (self.remote.submit(job), then, otherwise)

    def _open_order(self, version: int, account: str) -> Order | None:
        out = self._recording.out
        member = out.roster.find(account)
        orders = out.draft.state[Orders].open.get(member.number, ()) if member else ()
        return next((each for each in orders if each.version == version and each.status == "pending"), None)

    def _seat(self, player: int) -> Seat | None:
        recording, seats = self._recording, self._listed[1]
        if recording.source is None or seats is None:
            return None
        return paired(recording.out.roster.present.values(), seats, recording.reader.seated()).get(player)

    def _move(self, order: Order) -> None:
        move, waiting = order.move, self._moves.popleft()
        seat = self._seat(move.player)
        if seat is None and self._listed[1] is None and self._recording.source:
            # With no list that we can read, the log's word must do.
            member, seated = self._recording.out.roster.member(move.player), self._recording.reader.seated()
            ids = [each for each, player in seated.items() if player == move.player]
            seat = Seat(ids[0], member.label, member.account) if ids else None

        def send(console: Console) -> str | None:
            assert seat
            try:
                console.move(seat, move.team, move.squad)
            except MoveRefused as refusal:
                return str(refusal)[:200] or "refused"
            return None

        def answered(error: str | None) -> None:
            # The log can be faster than the answer.
            if error and self._open_order(*waiting):
                self._recording.add_facts(lambda reader: reader.out.emit(MoveFailed(move.player, error)))
            # The list shows a move whose event never comes.
            self._next_roll_call = (
                self._next_roll_call[0],
                min(self._next_roll_call[1], time.monotonic() + GRACE_S),
            )

        if seat is None:
            answered("not_on_server")
        elif self.remote.kind.repeatable:
            self._send(send, answered, lambda: self._moves.appendleft(waiting))
        else:
            self._send(send, answered)

    def _ask_for_list(self) -> None:
        before = standing(self._recording.out.roster)
        self._next_roll_call = (self.remote.connection, time.monotonic() + ROLL_CALL_S)

        def listed(seats: list[Seat] | None) -> None:
            self._listed = (time.monotonic(), seats)
            if seats is not None and not self.remote.kind.carries_events and self._roll_call is None:
                self._roll_call = (time.monotonic() + GRACE_S, seats, before)

        self._send(lambda console: console.players(), listed)

    def _check_roster(self, seats: list[Seat], before: Standing) -> None:
        recording = self._recording
        if recording.source and (found := differences(recording.reader, seats, before)):
            recording.add_facts(lambda reader: correct(reader, differences(reader, seats, before)))
            count = f"{len(found)} player{'' if len(found) == 1 else 's'}"
            self._note(f"The server's list differs from its log for {count}, so the roster follows the list.")
