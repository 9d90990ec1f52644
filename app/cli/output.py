"""Printing. Nothing in a player's text can steer the terminal."""

import json
import sys
from typing import Any

import click

from matchlog.wording import safe


def say(text: str) -> None:
    click.echo(safe(text))


def complain(message: str) -> None:
    click.echo(safe(message), err=True)


def print_json(document: Any) -> None:
    json.dump(document, sys.stdout, indent=2)
    click.echo()
