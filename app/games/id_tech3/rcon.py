"""Rcon over UDP, for Quake 3 engines."""

import re
import socket
import time

from matchlog.games.adapter import Console, Link, MoveRefused, PasswordRefused, Seat
from matchlog.games.wire import in_ascii, inert, no_answer

_HEADER = b"\xff\xff\xff\xff"
_PRINT = _HEADER + b"print\n"
_ANSWER_S = 2.0
# A reply has no end marker.
_SILENCE_S = 0.1
_MAX_DATAGRAMS = 64
# The server drops all beyond 10 at once and then 1 a second, and counts other tools at this address too.
_BURST, _INTERVAL_S = 8, 1.1

_REFUSED = re.compile(r"(?:Bad rcon ?password|No rcon ?password set|Invalid password)", re.IGNORECASE)
# Colour codes shift the columns. Older engines have lastmsg and qport around the address.
_ROW = re.compile(
    r" *(\d{1,3}) +-?\d{1,10} +(\d{1,4}|CON|CNCT|ZMBI?) (.{0,200}?)(?: *\^7| ) *(?:\d{1,10} )?"
    r"(bot|loopback|\[[\w:.%]+\]:\d+|[\d.]+:-?\d+|[\d.]{7,15})(?: +-?\d{1,10}){1,2} *",
    re.ASCII,
)
_MAX_ROW_CHARS = 300
_VALUE = re.compile(r'"\w+" is: ?"([^"]*?)(?:\^7)?"')


def parse_status(text: str) -> list[Seat] | None:
    """None unless every row is understood, since a missing player would be taken to have left."""
    _, rule, rows = text.partition("-----\n")
    found = [_ROW.fullmatch(row[:_MAX_ROW_CHARS]) for row in rows.split("\n") if row]
    if not (rule and rows.endswith("\n") and all(found)) or not text.endswith("\n\n"):
        return None
    return [
        Seat(str(int(row[1])), row[3].rstrip(), bot=row[4] == "bot")
        for row in found
        if row and not row[2].startswith("ZMB")
    ]


class IdTech3Console(Console):
    port = 27960
    max_chars = 140
    repeatable = True

    def __init__(self, link: Link) -> None:
        if re.search(r'[\s";]', link.password):
            raise PasswordRefused("a Quake 3 engine takes none with a space, a quote or a semicolon")
        self._link = link
        self._free_at = 0.0
        if self._value("g_logSync") == "0":
            link.note("The server buffers its log, so lines come late: set g_logSync 1.")
        self._lists_teams = self._value("g_redTeamClientNumbers") is not None

    def players(self) -> list[Seat] | None:
        seats = parse_status(self._command("status"))
        if not seats or not self._lists_teams:
            return seats
        teams = {slot: team for team in ("red", "blue") for slot in self._slots(team)}
        # The lists keep slots that were given up, and are empty in a mode without teams.
        others = "spectator" if any(seat.id in teams for seat in seats) else None
        return [seat._replace(team=teams.get(seat.id, others)) for seat in seats]

    def move(self, seat: Seat, team: str, squad: int | str) -> None:
        # The server does not reject a team that it does not know.
        if team not in ("red", "blue"):
            raise MoveRefused("bad_team")
        answer = self._command(f"forceteam {int(seat.id)} {team}")
        if re.match(r"Client \d+ is not connected|Bad client slot", answer):
            raise MoveRefused("not_on_server")
        # A bot that was added to a team goes back to it, with no error.
        if self._lists_teams and seat.id not in self._slots(team):
            raise MoveRefused("no_effect")

    def say(self, text: str, seat: Seat | None) -> None:
        words = inert(in_ascii(text))[: self.max_chars]
        self._command(f'tell {int(seat.id)} "{words}"' if seat else f'say "{words}"')

    def _slots(self, team: str) -> list[str]:
        if (slots := self._value(f"g_{team}TeamClientNumbers")) is None:
            raise no_answer()
        return slots.split(",")

    def _value(self, name: str) -> str | None:
        found = _VALUE.match(self._command(name))
        return found[1] if found else None

    def _command(self, command: str) -> str:
        link, now = self._link, time.monotonic()
        self._free_at = max(self._free_at, now) + _INTERVAL_S
        time.sleep(max(0, self._free_at - now - _BURST * _INTERVAL_S))
        found = socket.getaddrinfo(link.host, link.port, type=socket.SOCK_DGRAM)
        # Most of these servers have no IPv6, and UDP cannot try one address after another.
        family, kind, _, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        # With no request ids, only a new socket keeps a late reply from passing for the next one.
        with socket.socket(family, kind) as server:
            server.connect(address)
            server.send(_HEADER + f"rcon {link.password} {command}".encode())
            answer = _answer(server)
        if _REFUSED.match(answer):
            raise PasswordRefused
        return answer


def _answer(server: socket.socket) -> str:
    parts: list[bytes] = []
    server.settimeout(_ANSWER_S)
    for _ in range(_MAX_DATAGRAMS):
        try:
            datagram = server.recv(1 << 16)
        except TimeoutError:
            break
        if datagram.startswith(_PRINT):
            parts.append(datagram[len(_PRINT) :])
            server.settimeout(_SILENCE_S)
    if not parts:
        raise no_answer()
    return b"".join(parts).decode(errors="backslashreplace")
