"""The path of each page. It suits any host and any file system, whatever a name holds."""

import re
from collections.abc import Iterable
from hashlib import sha256

from matchlog.engine.stored.rows import short
from matchlog.queries.match_index import place_tag

FOLDERS = ("assets", "matches", "evidence", "older", "players", "leaderboards", "teams", "competitions")
_LONGEST_SLUG = 40


def _digest(name: str) -> str:
    """Of the name as the index holds it, so that a page can be found among the index's own values."""
    return sha256(short(name).encode(errors="replace")).hexdigest()[:12]


def _stem(name: str, digest: str | None = None) -> str:
    slug = "-".join(re.findall("[a-z0-9]+", name.lower()))[:_LONGEST_SLUG]
    return f"{slug}-{digest or _digest(name)}".lstrip("-")


def digest_in(stem: str) -> str:
    return stem.rpartition("-")[2]


def name_behind(stem: str, names: Iterable[str]) -> str | None:
    digest = digest_in(stem)
    return next((name for name in names if _digest(name) == digest), None)


def _match_stem(session: str, number: int) -> str:
    return _stem(f"{session} {number}", place_tag(session, number))


def match(session: str, number: int) -> str:
    return f"matches/{_match_stem(session, number)}.html"


def evidence(session: str, number: int) -> str:
    return f"evidence/{_match_stem(session, number)}.js"


def older(page: int) -> str:
    return f"older/{page}.html"


def player(account: str) -> str | None:
    """A player without an account has only a number within one session."""
    return None if account.startswith("#") else f"players/{_stem(account)}.html"


def leaderboard(game: str) -> str:
    return f"leaderboards/{_stem(game)}.html"


def team(name: str) -> str | None:
    """An erased entrant has only a number too."""
    return None if re.fullmatch(r"#\d+", name) else f"teams/{_stem(name)}.html"


def competition_name(session: str, name: str) -> str:
    return f"{name}\n{session}"


def competition(session: str, name: str) -> str:
    return f"competitions/{_stem(competition_name(session, name))}.html"
