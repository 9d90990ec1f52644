"""The two hashes of the format: the chain's links, and salted digests of text."""

import re
import secrets
from hashlib import sha256

from matchlog.engine.records import PersonalRow

# Quotes inside a JSON string are escaped, so no text can imitate this.
_PERSONAL = re.compile(rb'\{"\$personal":"([0-9a-f]{64})"\}')


def link(previous: str, version: int, body: bytes) -> str:
    return sha256(b"%s\n%d\n%s" % (previous.encode(), version, body)).hexdigest()


def new_salt() -> str:
    return secrets.token_hex(16)


def salted(salt: str, text: str) -> str:
    return sha256(f"{salt}\n{text}".encode()).hexdigest()


def conceal(text: str) -> PersonalRow:
    salt = new_salt()
    return PersonalRow(salted(salt, text), salt, text)


def personal_digests(body: bytes) -> list[str]:
    return [digest.decode() for digest in _PERSONAL.findall(body)]
