"""What the consoles share: cutting a TCP stream into packets, and making text safe to send."""

import re
import socket
import time
import unicodedata
from collections.abc import Callable
from typing import Generic, TypeVar

from matchlog.games.adapter import Link, MoveRefused

ANSWER_S = 10.0
# Each of these can end a command, a string or a line, or start a comment, a format or a variable.
_HARMLESS = str.maketrans({";": ",", '"': "'", "\\": "|", "%": "", "$": ""})
_COMMENT = re.compile(r"/(?=[/*])")

_Packet = TypeVar("_Packet")


class BadPacket(ConnectionError):
    def __init__(self) -> None:
        super().__init__("it does not speak this protocol")


class LoginDropped(ConnectionError):
    """Some servers answer a wrong password by hanging up."""

    def __init__(self) -> None:
        super().__init__("it hung up during the login")


class Stream(Generic[_Packet]):
    """`take` removes the first packet from a buffer, or gives None while it is incomplete."""

    def __init__(self, link: Link, take: Callable[[bytearray], _Packet | None]) -> None:
        self._socket = socket.create_connection((link.host, link.port), ANSWER_S)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._take = take
        self._buffer = bytearray()
        self.close = self._socket.close

    def send(self, data: bytes) -> None:
        self._socket.settimeout(ANSWER_S)
        self._socket.sendall(data)

    def receive(self, deadline: float) -> _Packet | None:
        """None once `time.monotonic` has passed the deadline."""
        while (packet := self._take(self._buffer)) is None:
            if (left_s := deadline - time.monotonic()) <= 0:
                return None
            self._socket.settimeout(left_s)
            try:
                data = self._socket.recv(1 << 16)
            except TimeoutError:
                return None
            if not data:
                raise ConnectionResetError("it closed the connection")
            self._buffer += data
        return packet


def no_answer() -> TimeoutError:
    return TimeoutError("it does not answer")


def in_ascii(text: str) -> str:
    letters = (each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return "".join(each if " " <= each <= "~" else "?" for each in letters)


def inert(text: str) -> str:
    """For the command line of a Quake engine and its heirs, which has no way to escape."""
    printable = "".join(each if each.isprintable() else " " for each in text)
    return _COMMENT.sub("/ ", printable.translate(_HARMLESS))


def team_word(team: str) -> str:
    """A team's name can come from a log line or from a chat command."""
    if not re.fullmatch(r"\w{1,40}", team, re.ASCII):
        raise MoveRefused("bad_team")
    return team
