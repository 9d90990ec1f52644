"""Frostbite's rcon, which also carries the game's events."""

import json
import time
from itertools import count

from matchlog.games.adapter import Console, Link, MoveRefused, PasswordRefused, Seat
from matchlog.games.frostbite.packets import (
    RESPONSE,
    Packet,
    hashed_password,
    player_rows,
    shown,
    take_packet,
)
from matchlog.games.wire import ANSWER_S, BadPacket, Stream, in_ascii, no_answer, team_word

_SEQUENCE = RESPONSE - 1
_LISTEN_S = 0.05
_MOVE_ERRORS = frozenset(
    """
    InvalidPlayerName InvalidTeamId InvalidSquadId InvalidForceKill PlayerNotDead SetTeamFailed SetSquadFailed
    UnknownCommand InvalidArguments
    """.split()
)


class FrostbiteConsole(Console):
    """Each event, and each answer about the game, becomes a line: JSON of the time and the words."""

    port = 47200
    max_chars = 127
    repeatable = True
    carries_events = True

    def __init__(self, link: Link) -> None:
        self._link = link
        self._numbers = count(1)
        self._stream = Stream(link, take_packet)
        try:
            self._log_in()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._stream.close()

    def listen(self) -> None:
        self._receive(None, time.monotonic() + _LISTEN_S)

    def players(self) -> list[Seat] | None:
        self._report("serverInfo")
        rows = player_rows(self._report("admin.listPlayers", "all"))
        if rows is None:
            return None
        return [
            Seat(row["name"], shown(row["name"]), row.get("guid") or None, row.get("teamId")) for row in rows
        ]

    def move(self, seat: Seat, team: str, squad: int | str) -> None:
        move = ("admin.movePlayer", seat.id, team_word(team), team_word(str(squad)))
        status = self._request(*move, "false")[0]
        if status == "PlayerNotDead":
            # Unlike a forced move's own kill, this one does not count against the player.
            self._request("admin.killPlayer", seat.id)
            status = self._request(*move, "true")[0]
        if status != "OK":
            raise MoveRefused(status if status in _MOVE_ERRORS else "refused")

    def say(self, text: str, seat: Seat | None) -> None:
        # Words travel with their lengths, so no text can become a command.
        self._request(
            "admin.say", in_ascii(text)[: self.max_chars], *(("player", seat.id) if seat else ("all",))
        )

    def _log_in(self) -> None:
        status, *salt = self._request("login.hashed")
        if status == "OK" and salt:
            status = self._request("login.hashed", hashed_password(salt[0], self._link.password))[0]
        if status in ("InvalidPasswordHash", "InvalidPassword", "PasswordNotSet"):
            raise PasswordRefused
        if status != "OK" or self._request("admin.eventsEnabled", "true")[0] != "OK":
            raise BadPacket
        if self._link.acts and self._request("vars.autoBalance")[1:] == ("true",):
            if self._request("vars.autoBalance", "false")[0] == "OK":
                self._link.note("Turned the server's own balancer off (vars.autoBalance).")
            else:
                self._link.note("The server's own balancer (vars.autoBalance) stays on, and will compete.")

    def _report(self, *words: str) -> tuple[str, ...]:
        status, *answer = self._request(*words)
        if status != "OK":
            return ()
        self._hear((words[0], *answer))
        return tuple(answer)

    def _request(self, *words: str) -> tuple[str, ...]:
        """One at a time, as the game's own tools do."""
        sequence = next(self._numbers) & _SEQUENCE
        self._stream.send(Packet(sequence, words).encode())
        if (answer := self._receive(sequence, time.monotonic() + ANSWER_S)) is None:
            raise no_answer()
        if answer[:1] == ("LogInRequired",):
            raise ConnectionResetError("it asks for the password again")
        return answer or ("",)

    def _receive(self, sequence: int | None, deadline: float) -> tuple[str, ...] | None:
        # Servers and their documents disagree on bit 31, so bit 30 alone tells an event from an answer.
        while packet := self._stream.receive(deadline):
            if not packet.header & RESPONSE:
                self._hear(packet.words)
                self._stream.send(Packet(packet.header | RESPONSE, ("OK",)).encode())
            elif packet.header & _SEQUENCE == sequence:
                return packet.words
        return None

    def _hear(self, words: tuple[str, ...]) -> None:
        self._link.heard(json.dumps([time.time_ns() // 10**6, list(map(shown, words))], ensure_ascii=False))
