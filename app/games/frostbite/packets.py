"""Frostbite's rcon packets, and the blocks inside them."""

import struct
from collections.abc import Sequence
from hashlib import md5
from typing import NamedTuple

from matchlog.games.wire import BadPacket

MAX_PACKET_BYTES = 16384
RESPONSE = 1 << 30


class Packet(NamedTuple):
    """`header` is the sequence number, with bit 30 for a response and bit 31 for who began the exchange."""

    header: int
    words: tuple[str, ...]

    def encode(self) -> bytes:
        # A name goes back to the server as the bytes that it came in, UTF-8 or not.
        words = [word.encode(errors="surrogateescape") for word in self.words]
        body = b"".join(struct.pack("<I", len(word)) + word + b"\0" for word in words)
        return struct.pack("<III", self.header, len(body) + 12, len(words)) + body


def take_packet(buffer: bytearray) -> Packet | None:
    if len(buffer) < 12:
        return None
    header, size, count = struct.unpack_from("<III", buffer)
    if not 12 + 5 * count <= size <= MAX_PACKET_BYTES:
        raise BadPacket
    if len(buffer) < size:
        return None
    words, start = [], 12
    for _ in range(count):
        end = start + 4 + int.from_bytes(buffer[start : start + 4], "little")
        if end >= size or buffer[end]:
            raise BadPacket
        words.append(buffer[start + 4 : end].decode(errors="surrogateescape"))
        start = end + 1
    if start != size:
        raise BadPacket
    del buffer[:size]
    return Packet(header, tuple(words))


def hashed_password(salt: str, password: str) -> str:
    try:
        return md5(bytes.fromhex(salt) + password.encode(), usedforsecurity=False).hexdigest().upper()
    except ValueError as error:
        raise BadPacket from error


def shown(word: str) -> str:
    """As in a log file, bytes that are not text stay visible."""
    return word.encode(errors="surrogateescape").decode(errors="backslashreplace")


def number(word: str) -> int | None:
    """Tickets come with decimals."""
    whole = word.partition(".")[0]
    return int(whole) if whole.isascii() and whole.removeprefix("-").isdigit() and len(whole) < 10 else None


def player_rows(block: Sequence[str]) -> list[dict[str, str]] | None:
    """None for a block that does not add up. Servers differ in their columns."""
    width = (number(block[0]) or 0) if block else 0
    if not 0 < width < len(block) - 1:
        return None
    columns, cells = block[1 : 1 + width], block[2 + width :]
    if "name" not in columns or number(block[1 + width]) != len(cells) / width:
        return None
    return [dict(zip(columns, cells[at : at + width], strict=True)) for at in range(0, len(cells), width)]


def team_scores(block: Sequence[str]) -> tuple[dict[str, int], int] | None:
    """Each team's score, and the target."""
    count = number(block[0]) if block else None
    if count is None or not 0 <= count <= 16:
        return None
    values = [value for word in block[1 : count + 2] if (value := number(word)) is not None]
    if len(values) != count + 1:
        return None
    return {str(team): score for team, score in enumerate(values[:-1], 1)}, values[-1]
