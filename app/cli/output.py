"""Printing. Players' text stays text: nothing in it can steer the terminal."""

import json
import re
import sys
from typing import Any

import click

from matchlog.timeline import without_colours

# Control characters, line separators, and the marks that reverse the direction of text.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_COLOURED_GAMES = ("quake3", "openarena", "urbanterror")


def safe(text: object) -> str:
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def plain(text: str, game: str | None) -> str:
    """Names as the game's own screen shows them."""
    return without_colours(text) if game in _COLOURED_GAMES else text


def clock(ms: int) -> str:
    minutes, seconds = divmod(ms // 1000, 60)
    return f"{minutes}:{seconds:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def say(text: str) -> None:
    click.echo(safe(text))


def complain(message: str) -> None:
    click.echo(safe(message), err=True)


def print_json(document: Any) -> None:
    json.dump(document, sys.stdout, indent=2)
    click.echo()
