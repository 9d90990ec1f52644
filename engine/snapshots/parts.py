"""What a snapshot is made of: a root, and parts that are named by their digests and shared with others.

A value is packed as itself if it is a scalar, and otherwise as a node: a list that begins with a tag.
"""

import zlib
from functools import cache
from hashlib import sha256
from typing import Any, NamedTuple

import msgspec
from msgspec import Raw, Struct

SCALARS = frozenset({type(None), bool, int, float, str, bytes})
MAX_PART_BYTES = 64 << 20


class Root(Struct):
    version: int
    hash: str
    at_ms: int
    projections: dict[str, Raw]
    """The node of each one's attributes, by the name of its class."""
    shared: list[str]
    """The parts with the objects that are held in several places. An object keeps its address for good."""
    inner: list[str]
    """The parts of containers inside other objects. A packed page may need one, so each stays for good."""
    parts: list[str]
    bytes_unpaged: int
    """How much each restore must unpack, and each next snapshot must pack again."""


class Snapshot(NamedTuple):
    root: Root
    parts: dict[str, bytes]


def compressed(value: object) -> bytes:
    data = msgspec.msgpack.encode(value)
    if len(data) > MAX_PART_BYTES:
        raise ValueError("the part is too large")
    return zlib.compress(data, 1)


def expanded(body: bytes, kind: Any = Any) -> Any:
    stream = zlib.decompressobj()
    data = stream.decompress(body, MAX_PART_BYTES + 1)
    if not stream.eof:
        raise ValueError("the part is cut off or too large")
    return msgspec.msgpack.decode(data, type=kind)


def digest_of(body: bytes) -> str:
    return sha256(body).hexdigest()[:20]


@cache
def blank(kind: type[Struct]) -> Struct:
    """A Struct to copy and fill, since its `__post_init__` must not run again on what it has made."""
    return kind(**dict.fromkeys(kind.__struct_fields__))
