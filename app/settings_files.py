"""Settings that people keep in files."""

import io
import json
import os
import re
import tomllib
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from matchlog.commands.performance.variables import PREFIX, VARIABLES, variable
from matchlog.engine.errors import MatchlogError, Refusal, quoted
from matchlog.text import read_text

MAX_SETTINGS_BYTES = 1 << 20
MAX_CFG_FILES = 32

# As in the console, a quote that is never closed runs to the end of the line.
_CFG_TOKEN = re.compile(r'//.*|;|"[^"]*"?|(?:(?!//)[^\s";=])+')
_CFG_SETTERS = ("sm_cvar", "set", "seta")
_SPELLINGS = [*VARIABLES, *(PREFIX + name for name in VARIABLES)]


def read_settings(path: Path, system: str, systems: list[str]) -> dict[str, Any]:
    if ".cfg" not in map(str.lower, path.suffixes) or path.suffix.lower() == ".toml":
        return _read_toml(path, system, systems)
    if system != "performance":
        raise MatchlogError(
            "bad_settings_file", f"{path} is a Source .cfg file, but the {system} settings go in TOML."
        )
    if settings := dict(_read_cfg(path, path.parent, [])):
        return settings
    raise MatchlogError("bad_settings_file", f"{path} sets none of the {PREFIX} variables.")


def _read_toml(path: Path, system: str, systems: list[str]) -> dict[str, Any]:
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


def _read_cfg(path: Path, folder: Path, opened: list[Path]) -> Iterator[tuple[str, Any]]:
    """Our variables, in the order in which the game would set them. `exec` looks in `folder`."""
    opened.append(path)
    if len(opened) > MAX_CFG_FILES:
        raise MatchlogError(
            "bad_settings_file", f"{opened[0]} runs more than the limit of {MAX_CFG_FILES} files with exec."
        )
    for number, line in enumerate(_cfg_lines(path), 1):
        for name, *values in _cfg_commands(line):
            if name.lower() == "exec" and values:
                for other in _executed(folder, values[0]):
                    yield from _read_cfg(other, folder, opened)
            elif _is_meant_for_us(name.lower()):
                try:
                    yield variable(name, " ".join(values))
                except Refusal as refusal:
                    raise MatchlogError(
                        refusal.code, f"{path}, line {number}: {refusal.message}"
                    ) from refusal


def _cfg_lines(path: Path) -> list[str]:
    """Comments and other variables can be in any code page. Ours are ASCII, so nothing is lost."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SETTINGS_BYTES + 1)
    except OSError as error:
        raise MatchlogError("unreadable_file", f"{path} cannot be read: {error.strerror}.") from error
    if len(data) > MAX_SETTINGS_BYTES:
        raise MatchlogError(
            "file_too_large", f"{path} is larger than the limit of {MAX_SETTINGS_BYTES:,} bytes."
        )
    return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), "replace").readlines()


def _cfg_commands(line: str) -> list[list[str]]:
    commands: list[list[str]] = [[]]
    for token in _CFG_TOKEN.findall(line):
        if token == ";":
            commands.append([])
        elif not token.startswith("//") and (commands[-1] or token.lower() not in _CFG_SETTERS):
            commands[-1].append(token.strip('"').strip())
    return [words for words in commands if words]


def _executed(folder: Path, name: str) -> list[Path]:
    """The game passes over a file that is missing or outside its folder."""
    relative = Path(name.replace("\\", "/") + ("" if name.lower().endswith(".cfg") else ".cfg"))
    inside = not relative.is_absolute() and ".." not in relative.parts
    return [folder / relative] if inside and os.path.isfile(folder / relative) else []  # noqa: PTH113


def _is_meant_for_us(name: str) -> bool:
    """A slip of the keys must be refused, and not passed over as some other mod's variable."""
    if PREFIX in name or name in VARIABLES:
        return True
    alike = [spelling for spelling in _SPELLINGS if abs(len(spelling) - len(name)) <= 1]
    return bool(get_close_matches(name, alike, n=1, cutoff=0.92))
