"""Printing. Nothing in a player's text can steer the terminal."""

import json
import sys
from collections.abc import Iterator
from typing import Any

import click
from msgspec import UNSET, Struct, structs, to_builtins

from matchlog.display.formats import safe

_STREAMED_DEPTH = 3


def say(text: str) -> None:
    click.echo(safe(text))


def complain(message: str) -> None:
    click.echo(safe(message), err=True)


def print_json(document: Any) -> None:
    json.dump(document, sys.stdout, indent=2, default=to_builtins)
    click.echo()


def stream_json(document: Any) -> None:
    """An iterator in it is printed as a list, an item on each line."""
    sys.stdout.writelines(_pieces(document))
    click.echo()


def _pieces(value: Any, depth: int = 0) -> Iterator[str]:
    if isinstance(value, Struct) and depth < _STREAMED_DEPTH:
        fields = zip(value.__struct_encode_fields__, structs.astuple(value), strict=True)
        value = {name: part for name, part in fields if part is not UNSET}
    if isinstance(value, Iterator):
        yield "["
        yield from (
            f"{',' if index else ''}\n{json.dumps(item, default=to_builtins)}"
            for index, item in enumerate(value)
        )
        yield "]"
    elif isinstance(value, dict) and depth < _STREAMED_DEPTH:
        yield "{"
        for index, (key, part) in enumerate(value.items()):
            yield f"{',' if index else ''}\n{'  ' * (depth + 1)}{json.dumps(str(key))}: "
            yield from _pieces(part, depth + 1)
        yield "}"
    else:
        yield json.dumps(value, default=to_builtins)
