"""Text for people, wherever it is shown. Players' text stays text."""

import re

# Control characters, line separators, and the marks that reverse the direction of text.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_COLOUR_CODE = re.compile(r"\^\d")
_COLOURED_GAMES = ("quake3", "openarena", "urbanterror")


def safe(text: object) -> str:
    if (spelt := str(text)).isprintable():
        return spelt
    return _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), spelt)


def as_cell(text: str) -> str:
    """A spreadsheet would run a name that begins like a formula."""
    return f"'{safe(text)}" if text.lstrip().startswith(("=", "+", "-", "@")) else safe(text)


def without_colours(name: str) -> str:
    return _COLOUR_CODE.sub("", name)


def plain(text: str, game: str | None) -> str:
    """Names as the game's own screen shows them."""
    return without_colours(text) if game in _COLOURED_GAMES else text
