"""Unreal's text files, and the debug switches in SLV2.ini."""

import configparser
import io
import json
import os
from collections.abc import Iterator
from pathlib import Path

from matchlog.engine.errors import MatchlogError, quoted
from matchlog.importing.input_file import unreadable
from matchlog.settings.toml_and_cfg import MAX_SETTINGS_BYTES

_SECTION = "slv2.skynet"
_SWITCHES = ("bShowNodes", "bShowLinks", "bDebug")


def lines_of(path: Path, max_bytes: int) -> Iterator[str]:
    """A file's lines, stripped. Unreal writes UTF-16, or 8-bit text in a code page that it does not name."""
    try:
        with (
            path.open("rb") as file,
            io.TextIOWrapper(file, json.detect_encoding(file.peek(4)), "backslashreplace") as text,
        ):
            size, read = os.fstat(file.fileno()).st_size, 0
            # A pipe has no size, so what is read counts too.
            while size <= max_bytes and (line := text.readline(max_bytes + 1)):
                if (read := read + len(line)) > max_bytes:
                    break
                yield line.strip()
        if max(size, read) > max_bytes:
            raise MatchlogError("file_too_large", f"{path} is over the limit of {max_bytes >> 20} MiB.")
    except OSError as error:
        raise unreadable(str(path), error) from error


def read_switches(path: str | os.PathLike[str]) -> dict[str, bool]:
    """The three switches, as settings. One that is not in the file is false."""
    parser = configparser.ConfigParser(
        strict=False, allow_no_value=True, interpolation=None, inline_comment_prefixes=(";", "#", "//")
    )
    try:
        # Unreal ignores letter case, and whatever stands before the first section.
        parser.read_file(["[top]", *map(str.lower, lines_of(Path(path), MAX_SETTINGS_BYTES))])
    except configparser.Error as error:
        raise MatchlogError("bad_settings_file", f"{path} is not an INI file.") from error
    if parser.sections() == ["top"] and parser.options("top"):
        raise MatchlogError("bad_settings_file", f"{path} has no [SLV2.SkyNet] section, nor any other.")
    switches = {}
    for name in _SWITCHES:
        value = (parser.get(_SECTION, name, fallback="false") or "").strip('"')
        if value not in parser.BOOLEAN_STATES:
            raise MatchlogError("bad_settings_file", f"{path}: {name} is {quoted(value)}, not true or false.")
        switches[name] = parser.BOOLEAN_STATES[value]
    return switches
