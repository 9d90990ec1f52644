"""The form in which a view's rows are stored."""

from collections import Counter
from collections.abc import Iterable
from hashlib import sha256

import msgspec

from matchlog.engine.stored.views import Row

WORD = "word"
"""The tag under which a row's words are listed."""
# PostgreSQL limits the size of an index's entry.
_LONGEST_VALUE = 200


class Body(msgspec.Struct):
    data: msgspec.Raw
    tags: list[tuple[str, str]]


read_body = msgspec.json.Decoder(Body).decode


def as_stored(rows: Iterable[Row], source: str, into: dict[str, bytes]) -> None:
    """Adds each row's body under a key that no other row has."""
    taken = Counter[str]()
    for row in rows:
        tags = {(tag, short(value)) for tag, value in row.tags}
        tags.update((WORD, word.casefold()[:_LONGEST_VALUE]) for word in row.words if word)
        key = f"{short(row.key)}\t{source}\t{taken[row.key]:07}"
        taken[row.key] += 1
        into[key] = msgspec.json.encode({"data": row.data, "tags": sorted(tags)})


def short(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else text[:100] + sha256(text.encode()).hexdigest()


def checksum_of(key: str, body: bytes) -> str:
    return sha256(key.encode() + body).hexdigest()[:16]
