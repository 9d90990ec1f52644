"""Seeds and ratings as spreadsheets write them."""

import re
from collections.abc import Container, Iterable

from matchlog.cli.tournament.selected import name_key
from matchlog.engine.errors import quoted

_NUMBER = re.compile(r"[-+]?\d{1,12}(\.\d+)?(e[-+]?0?\d)?", re.ASCII)
_COULD_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}", re.ASCII)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?", re.ASCII)


def decimal_marks_in(cells: Iterable[str]) -> set[str]:
    """The marks that a column uses where they cannot be for thousands, as in 25.5 or 0,987."""
    return {
        mark
        for cell in cells
        if not _COULD_BE_THOUSANDS.fullmatch(cell)
        for mark in re.findall(r"^[-+]?\d{1,3}([.,])\d+$", cell)
    }


def number_in(cell: str, kind: str, line: int, decimal_marks: Container[str] = ()) -> float | None:
    text = name_key(cell).replace(" ", "").removeprefix("#")
    if text in ("", "-", "n/a", "na", "nan", "unrated", "unseeded"):
        return None
    unclear = _COULD_BE_THOUSANDS.fullmatch(text)
    if unclear and unclear[1] not in decimal_marks:
        raise ValueError(
            f"the {kind} {quoted(cell)} on line {line} could be in thousands or have decimals, "
            "so write it with no separator or fewer decimals"
        )
    if not unclear and (grouped := _GROUPED.fullmatch(text)):
        text = text.replace(grouped[1], "")
    if not _NUMBER.fullmatch(text := text.replace(",", ".")):
        raise ValueError(f"the {kind} {quoted(cell)} on line {line} is not a plain number")
    return float(text)
