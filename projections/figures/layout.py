"""A match's figures as tables, for the terminal and the audit's page."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any, NamedTuple

from matchlog.engine.display import Column, Subject, Table
from matchlog.engine.state import Json
from matchlog.projections.figures.catalogue import figures_by_topic, figures_in
from matchlog.projections.figures.common import BASICS
from matchlog.projections.figures.declaring import Count, Figure, Split
from matchlog.projections.matches import words
from matchlog.projections.matches.views import MatchReport, PlayerRow, RoundRow, Standing

_MOST_KEYS_AS_COLUMNS = 9


class _Row(NamedTuple):
    player: PlayerRow
    figures: Json
    within: tuple[str, ...] = ()
    """The name of a split, and the key in it that the figures are of."""


def _column(figure: Figure, *, blank_zero: bool = False) -> Column:
    def spelt(value: Any) -> object:
        if blank_zero and value == 0:
            return None
        return f"{value:.{figure.digits}f}" if isinstance(value, float) else value

    heading = figure.heading or figure.name.replace("_", " ").capitalize()
    return Column(
        heading,
        spelt,
        value=partial(_figure_of, figure.name),
        numeric=figure.is_number,
        subject=partial(_evidence_of, [figure.name]),
    )


def _evidence_of(figure: list[str], row: _Row | PlayerRow) -> Subject:
    if isinstance(row, PlayerRow):
        return Subject("figure", row.account, figure)
    return Subject("figure", row.player.account, [*figure, *row.within])


def headline_columns(match: Standing) -> list[Column]:
    """The few figures that stand in the scoreboard."""
    counted = [player.figures for player in match.players if player.figures]
    return [
        _column(figure, blank_zero=isinstance(figure, Count))
        for name, figure in figures_in(match.game).items()
        if figure.headline and any(figures.get(name) for figures in counted)
    ]


def _table(match: Standing, title: str, rows: list[_Row], columns: list[Column]) -> Table:
    team = Column("Team", lambda side: words.team_name(match, side), value=lambda row: row.player.team)
    name = Column(
        "Player", value=lambda row: row.player.name, subject=lambda row: Subject("player", row.player.account)
    )
    return Table(title, rows, [team, name, *columns], side=lambda row: row.player.team)


def topic_tables(match: Standing) -> Iterator[Table]:
    """A player who has nothing in a table is left out of it, as most are from that of the medics."""
    for topic, figures in figures_by_topic(match.game):
        shown = [figure for figure in figures if figure in explained(match.game)]
        rows = [
            _Row(player, player.figures)
            for player in match.players
            if player.figures and any(player.figures.get(figure.name) for figure in shown)
        ]
        account = Column("Account", value=lambda row: _account(row.player))
        columns = [*map(_column, shown), *([account] if topic is BASICS else [])]
        yield _table(match, topic.title, rows, columns)


def _account(player: PlayerRow) -> str | None:
    return None if player.account == player.name or player.account.startswith("#") else player.account


@cache
def explained(game: str | None) -> list[Figure]:
    """The figures that have a column in a topic's table."""
    return [each for each in figures_in(game).values() if each.heading and not isinstance(each, Split)]


def splits_in(game: str | None) -> dict[str, Split]:
    return {name: figure for name, figure in figures_in(game).items() if isinstance(figure, Split)}


def split_table(match: Standing, split: Split) -> Table:
    is_flat = isinstance(split.of, str)
    title = split.name.replace("_", " ").capitalize() if is_flat else f"By {(split.heading or '').lower()}"
    names = {player.account: player.name for player in match.players}
    found = [(player, parts) for player in match.players if (parts := (player.figures or {}).get(split.name))]
    keys = sorted({key for _, parts in found for key in parts})
    if is_flat and len(keys) <= _MOST_KEYS_AS_COLUMNS and names.keys().isdisjoint(keys):
        columns = [
            Column(
                key,
                value=partial(_figure_of, key),
                subject=partial(_evidence_of, [*split.parts, split.name, key]),
            )
            for key in keys
        ]
        return _table(match, title, [_Row(player, parts) for player, parts in found], columns)
    rows = [
        _Row(player, figures, (split.name, key))
        for player, parts in found
        for key, part in parts.items()
        if any((figures := split.by_name(part)).values())
    ]
    key_column = Column(split.heading or "", lambda key: names.get(key, key), value=lambda row: row.within[1])
    columns = [_column(figures_in(match.game)[name]) for name in split.parts]
    return _table(match, title, rows, [key_column, *columns])


def _figure_of(name: str, row: _Row | PlayerRow) -> object:
    return (row.figures or {}).get(name)


def economy_table(match: MatchReport) -> Table:
    rows = [row for row in match.rounds if row.economy]
    columns = [
        Column("Round", value=lambda row: row.number, subject=lambda row: Subject("round", row.number)),
        Column("Won by", value=lambda row: row.winner),
    ]
    for side in sorted({side for row in rows for side in row.economy or ()}):
        headings = {"buy": side, "equipment": "Equipment", "spent": "Spent"}
        columns += [Column(text, value=partial(_economy_of, side, field)) for field, text in headings.items()]
    return Table("Economy", rows, columns)


def _economy_of(side: str, field: str, row: RoundRow) -> object:
    return getattr((row.economy or {}).get(side), field, None)
