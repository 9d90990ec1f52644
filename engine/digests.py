"""The two hashes of the format: the chain's links, and salted digests of text."""

import re
import secrets
from collections.abc import Callable
from hashlib import sha256
from itertools import count

from matchlog.engine.records import PersonalRow

# Quotes inside a JSON string are escaped, so no text can imitate this.
_PERSONAL = re.compile(rb'\{"\$personal":"([0-9a-f]{64})"\}')


def link(previous: str, version: int, body: bytes) -> str:
    return sha256(b"%s\n%d\n%s" % (previous.encode(), version, body)).hexdigest()


def links(previous: str, first_version: int, bodies: list[str]) -> list[str]:
    """`link` for each body in turn."""
    return [
        previous := sha256(f"{previous}\n{version}\n{body}".encode()).hexdigest()
        for version, body in enumerate(bodies, first_version)
    ]


def salts(seed: str | None) -> Callable[[], str]:
    """Salts from a seed can be guessed, so they are only for tests, where they make heads repeatable."""
    if seed is None:
        return lambda: secrets.token_hex(16)
    numbers = count()
    return lambda: salted(seed, str(next(numbers)))[:32]


def salted(salt: str, text: str) -> str:
    return sha256(f"{salt}\n{text}".encode()).hexdigest()


def conceal(text: str, salt: str) -> PersonalRow:
    return PersonalRow(salted(salt, text), salt, text)


def without_digests(body: bytes) -> bytes:
    """What two readings of one line share, though their salts differ."""
    return _PERSONAL.sub(b"{}", body)


def personal_digests(body: bytes) -> list[str]:
    return [digest.decode() for digest in _PERSONAL.findall(body)]
