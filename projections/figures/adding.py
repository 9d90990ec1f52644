"""A player's figures over many matches: counts are added up, and rates are worked out anew from them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from matchlog.engine.state import Json
from matchlog.projections.figures.catalogue import figures_in
from matchlog.projections.figures.declaring import Count, Figure, Rate, Split


class Part(NamedTuple):
    """The counts of one or more matches of a game, without those that their logs could not support."""

    game: str | None
    counts: Json


@cache
def _in_a_career(game: str | None) -> dict[str, Figure]:
    """Of the splits, only those that a rate is made of."""
    figures = figures_in(game)
    needed = {part for figure in figures.values() if isinstance(figure, Rate) for part in figure.parts}
    return {
        name: figure
        for name, figure in figures.items()
        if figure.listed and figure.in_careers and (name in needed or not isinstance(figure, Split))
    }


def for_a_career(game: str | None, figures: Json) -> Json:
    return {name: figures.get(name) for name in _in_a_career(game)}


def part_of(game: str | None, figures: Json) -> Part:
    counted = (name for name, figure in _in_a_career(game).items() if not isinstance(figure, Rate))
    return Part(game, {name: value for name in counted if (value := figures.get(name)) is not None})


def merged(parts: Iterable[Part]) -> list[Part]:
    """Only parts with the same counts are added, so that a rate can leave out matches that lack one."""
    alike: dict[tuple[str | None, tuple[str, ...]], list[Json]] = defaultdict(list)
    for part in parts:
        alike[part.game, tuple(sorted(part.counts))].append(part.counts)
    return [
        Part(game, {name: _total(figures_in(game), name, counts) for name in names})
        for (game, names), counts in alike.items()
    ]


def career_figures(parts: Sequence[Part]) -> Json | None:
    """Across games that count differently, it has only the figures that are common to all games."""
    if not parts:
        return None
    game = parts[0].game
    if any(figures_in(part.game) != figures_in(game) for part in parts):
        game = None
    counts = [part.counts for part in parts]
    return {name: _total(figures_in(game), name, counts) for name in _in_a_career(game)}


def _total(figures: Mapping[str, Figure], name: str, matches: Sequence[Json]) -> Any:
    figure = figures[name]
    if isinstance(figure, Rate):
        whole = [match for match in matches if _supports(figures, name, match)]
        return figure.of({part: _total(figures, part, whole) for part in figure.parts})
    values = [value for match in matches if (value := match.get(name)) is not None]
    if not values:
        return None
    if isinstance(figure, Count):
        return figure.combine(values)
    assert isinstance(figure, Split)
    by_key: dict[str, list[Json]] = defaultdict(list)
    for value in values:
        for key, part in value.items():
            by_key[key].append(figure.by_name(part))
    if isinstance(figure.of, str):
        return {key: _total(figures, figure.of, by_key[key]) for key in sorted(by_key)}
    return {key: {each: _total(figures, each, by_key[key]) for each in figure.of} for key in sorted(by_key)}


def _supports(figures: Mapping[str, Figure], name: str, match: Json) -> bool:
    if isinstance(figure := figures[name], Rate):
        return all(_supports(figures, part, match) for part in figure.parts)
    return match.get(name) is not None
