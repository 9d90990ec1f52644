"""Settings that people keep in files."""

import tomllib
from pathlib import Path
from typing import Any

from matchlog.engine.errors import MatchlogError, quoted
from matchlog.text import read_text

MAX_SETTINGS_BYTES = 1 << 20


def read_settings(path: Path, system: str, systems: list[str]) -> dict[str, Any]:
    """A TOML file holds one system's settings, or a table for each of the `systems`."""
    try:
        document = tomllib.loads(read_text(path, MAX_SETTINGS_BYTES))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise MatchlogError("bad_settings_file", f"{path} is not TOML: {error}.") from error
    tables = {
        name.lower(): document.pop(name)
        for name, value in list(document.items())
        if name.lower() in systems and isinstance(value, dict)
    }
    if tables and document:
        stray = quoted(next(iter(document)))
        raise MatchlogError("bad_settings_file", f"{path} has tables for systems, so {stray} must go in one.")
    if tables and system not in tables:
        raise MatchlogError("bad_settings_file", f"{path} has no [{system}] table.")
    return tables[system] if tables else document
