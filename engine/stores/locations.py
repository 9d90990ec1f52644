"""Where a log is: a file's path or a PostgreSQL URL. No message here repeats a URL, for its password."""

import os
import re

from matchlog.engine.errors import MatchlogError

Location = str | os.PathLike[str] | None

_NOT_A_PATH = re.compile(r"://|^\s*postgres(ql)?:|\bpassword\s*=", re.IGNORECASE)
# Stricter than libpq, which takes the rest of a password with a bare @ or / for the host, and prints it.
_URL = re.compile(
    r"(?P<scheme>postgres(?:ql)?://)(?:(?P<user>[^:@/?]*)(?::(?:(?!password=)[^@/])*)?@)?"
    r"(?P<place>(?:\[[^]@]*]|:\d*(?=[,/?]|$)|[^[:@?])*)(?:\?[^@]*)?"
)


def bad_url() -> MatchlogError:
    return MatchlogError(
        "bad_url",
        "The database URL is malformed: write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
        "with %40 for an @, %2F for a / and %25 for a % inside a part.",
    )


def no_log(name: str) -> MatchlogError:
    return MatchlogError("missing_file", f"There is no log at {name}.")


def printable(location: str | os.PathLike[str]) -> str:
    """A path as it is, and a URL without its password and parameters."""
    text = os.fspath(location)
    if not _NOT_A_PATH.search(text):
        return text
    if not text.startswith(("postgresql:", "postgres:")):
        raise MatchlogError("unsupported_store", "A log must be a SQLite file or a postgresql:// URL.")
    if (url := _URL.fullmatch(text)) is None:
        raise bad_url()
    return f"{url['scheme']}{url['user'] + '@' if url['user'] else ''}{url['place']}"
