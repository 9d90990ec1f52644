"""Writing a file so that a failure leaves any earlier one as it was."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from matchlog.engine.errors import MatchlogError

_SQLITE_HEADER = b"SQLite format 3\0"


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Gives a path to write to, which takes the target's place when the block ends."""
    partial = target.parent / f".{target.name}.{os.getpid()}.partial"
    try:
        yield partial
        with partial.open("ab") as file:
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise MatchlogError("cannot_write", f"{target} cannot be written: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def refuse_a_database(target: Path) -> None:
    """A slip of the keys must not put a page in the place of the log."""
    with suppress(OSError), target.open("rb") as file:
        if file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER:
            raise MatchlogError("cannot_write", f"{target} is a database, so it will not be overwritten.")
