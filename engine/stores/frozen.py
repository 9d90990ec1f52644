"""Reading a SQLite file that we may not write to, or whose folder we may not write to.

In WAL mode even a reader makes a -wal and a -shm file. That fails in a read-only folder. Elsewhere they
would stay behind, read-only or another user's, and keep the owner from writing.
"""

import os
from pathlib import Path
from typing import NamedTuple


class Frozen(NamedTuple):
    """A file that no program has open, to be read with no lock and no new file."""

    path: Path
    seen: tuple[int, int] | None

    @classmethod
    def of(cls, path: Path) -> "Frozen | None":
        """None where SQLite can open the file in its usual way."""
        path = Path(os.path.realpath(path))
        effective = os.access in os.supports_effective_ids
        is_ours = all(os.access(each, os.W_OK, effective_ids=effective) for each in (path, path.parent))
        frozen = cls(path, _last_write(path))
        return None if is_ours or frozen.seen is None or frozen.has_writer() else frozen

    @property
    def uri(self) -> str:
        """A -wal file that was copied with the log holds its newest events, and `immutable` would skip it."""
        no_locks = "win32-none" if os.name == "nt" else "unix-none"
        how = f"mode=ro&vfs={no_locks}" if Path(f"{self.path}-wal").exists() else "immutable=1"
        return f"{self.path.as_uri()}?{how}"

    def has_writer(self) -> bool:
        return all(Path(f"{self.path}-{part}").exists() for part in ("shm", "wal"))

    def has_changed(self) -> bool:
        return _last_write(self.path) != self.seen


def _last_write(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
