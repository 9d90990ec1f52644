"""The circle schedule, in which everyone meets everyone once."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")


def circle(items: Sequence[_Item]) -> Iterator[list[tuple[_Item, _Item]]]:
    """The pairs of each round. In an odd field, one item sits out of each round."""
    ring = items if len(items) % 2 else items[:-1]
    size = len(ring)
    for round in range(size):
        pairs = []
        if len(items) > size:
            pairs.append((ring[round], items[-1]) if round % 2 else (items[-1], ring[round]))
        for step in range(1, size // 2 + 1):
            behind, ahead = ring[round - step], ring[(round + step) % size]
            pairs.append((behind, ahead) if step % 2 else (ahead, behind))
        yield pairs


def first_without_rematch(
    candidates: Iterable[Sequence[tuple[_Item, _Item]]], met: Mapping[_Item, Container[_Item]]
) -> Sequence[tuple[_Item, _Item]]:
    """The first pairing without a rematch, or else the first."""
    fallback: Sequence[tuple[_Item, _Item]] = ()
    for pairs in candidates:
        if not any(second in met[first] for first, second in pairs):
            return pairs
        fallback = fallback or pairs
    return fallback
