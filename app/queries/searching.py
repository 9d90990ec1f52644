"""Finding matches in the index."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime

from matchlog.display.game_names import game_called
from matchlog.engine.errors import MatchlogError, quoted
from matchlog.engine.stored.tables import LAST, ViewTables
from matchlog.projections.accounts import canonical
from matchlog.queries.match_index import MATCHES, NO_GAME, IndexedMatch, keys_of
from matchlog.queries.timeline import plain_name

_TIME = re.compile(
    r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?)(?:[T ](\d\d?):(\d\d)(?::(\d\d))?)?)?)?", re.I | re.A
)
_LENGTHS = (4, 7, 10, 13, 16, 19)


@dataclass(frozen=True, kw_only=True)
class MatchFilter:
    """A match must fit all that is given."""

    text: str = ""
    game: str | None = None
    since: str | None = None
    until: str | None = None
    player: str | None = None
    competition: str | None = None
    """The listings turn it into `places`."""
    places: Collection[tuple[str, int]] | None = None
    """Pairs of a session and the number of a match in it."""


def find_matches(
    tables: ViewTables, wanted: MatchFilter, newest_first: bool = False
) -> Iterator[IndexedMatch]:
    """In the order of play, after those that have no date. The index is asked for the narrowest condition."""
    game = game_called(wanted.game)
    players = player_keys(wanted.player) if wanted.player else set()
    start, stop = _key_range(wanted)
    if wanted.text:
        tags = [("player", canonical(wanted.text))]
    elif wanted.places is not None:
        tags = [("session", session) for session, _ in wanted.places] or [("session", "")]
    elif players:
        tags = [("player", key) for key in players]
    else:
        tags = [("game", game)] if game else []
    texts = spellings(wanted.text)
    for match in tables.find(MATCHES, tags=tags, texts=texts, start=start, stop=stop, backwards=newest_first):
        if (
            game in (None, match.game or NO_GAME)
            and (not players or any(players.intersection(keys_of(each)) for each in match.players))
            and (wanted.places is None or any(place in wanted.places for place in match.places))
        ):
            yield match


def spellings(text: str) -> set[str]:
    """A time is shown with a space, and stored with a T."""
    return {text, re.sub(r"(?<=-\d\d) (?=\d)", "T", text)} if text else set()


def player_keys(typed: str) -> set[str]:
    return {canonical(typed.strip()), plain_name(typed)}


def _key_range(wanted: MatchFilter) -> tuple[str, str]:
    """Both ends count, so `until` a day takes in the whole of it."""
    if not (wanted.since or wanted.until):
        return "", LAST
    return iso_time(wanted.since) if wanted.since else "0", (
        iso_time(wanted.until) if wanted.until else ""
    ) + LAST


def iso_time(typed: str) -> str:
    """As much of an ISO 8601 time as was typed."""
    try:
        if found := _TIME.fullmatch(typed.strip()):
            parts = [int(part) for part in found.groups() if part]
            year, month, day, hour, minute, second = parts + [1, 1, 1, 0, 0, 0][len(parts) :]
            return datetime(year, month, day, hour, minute, second).isoformat()[: _LENGTHS[len(parts) - 1]]
    except ValueError:
        pass
    raise MatchlogError(
        "bad_parameter", f"{quoted(typed)} is not a date such as 2026-03, 2026-03-14 or 2026-03-14 20:30."
    )
