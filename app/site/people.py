"""The tables and the chart of players, teams and leaderboards."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Any, NamedTuple

from matchlog.display.formats import plain
from matchlog.display.game_names import game_name
from matchlog.engine.display import Column, Subject, Table, Text, Tone, columns_of
from matchlog.engine.state import Json
from matchlog.projections.accounts import canonical
from matchlog.projections.competition.views import RosterRow
from matchlog.projections.figures.catalogue import figures_by_topic, figures_in
from matchlog.projections.figures.declaring import Figure, Rate
from matchlog.projections.figures.layout import explained
from matchlog.queries.match_index import NO_GAME
from matchlog.seasons.played import squads_of
from matchlog.site.contents import ListedMatch

_LEADERS = 5
_TONES: dict[str, Tone] = {"win": "good", "loss": "bad", "draw": "plain"}
_PLAYER = Column("Player", value=itemgetter("name"), subject=lambda row: Subject("player", row["account"]))


def _field(heading: str, name: str, format: Callable[[Any], object] | None = None) -> Column:
    return Column(heading, format, value=lambda row: row.get(name), numeric=True)


def spelt(figure: Figure, value: object) -> object:
    return f"{value:.{figure.digits}f}" if isinstance(value, float) else value


def _figure(figure: Figure) -> Column:
    return Column(
        figure.heading or figure.name,
        lambda value: spelt(figure, value),
        value=lambda row: (row["figures"] or {}).get(figure.name),
        numeric=figure.is_number,
    )


def title_of(game: str) -> str:
    return "Matches sent as commands" if game == NO_GAME else game_name(game)


def _measures(game: str) -> list[Column]:
    """A game's own `rating` is a figure of a match, so the rating of skill has another heading."""
    headlines = (each for each in figures_in(game).values() if each.headline and isinstance(each, Rate))
    return [
        _field("Skill", "rating", round),
        _field("Won", "wins"),
        _field("Kills", "kills"),
        _field("K/D", "kdr"),
        *(_figure(each) for each in headlines if each.is_number and each.heading != "K/D"),
    ]


def ranking(game: str, careers: list[Json], limit: int | None = None) -> Table:
    """Those without a rated match come last, with no place."""
    rows = sorted(careers, key=lambda row: (not row["rated_matches"], -row["rating"]))
    rows = [row | {"place": place} for place, row in enumerate(rows, 1)]
    rows = [
        row if row["rated_matches"] else row | dict.fromkeys(("place", "rating", "uncertainty"))
        for row in rows
    ]
    skill, won, *others = _measures(game)
    columns = [_field("#", "place"), _PLAYER, skill, replace(_field("±", "uncertainty", round), detail=True)]
    columns += [_field("Matches", "matches"), won, _field("Lost", "losses"), *others]
    return Table("", rows[:limit], columns)


def leaders(game: str, careers: list[Json]) -> Iterator[Table]:
    for column in _measures(game)[1:]:
        value: Any = column.value
        best = sorted((row for row in careers if value(row)), key=value, reverse=True)
        yield Table(column.heading, best[:_LEADERS], [_PLAYER, _field("Matches", "matches"), column])


def career_figures(game: str, career: Json) -> Iterator[tuple[str, list[tuple[Figure, object]]]]:
    """By topic, without the topics in which the player has nothing."""
    values, headed = career["figures"] or {}, explained(game)
    for topic, figures in figures_by_topic(game):
        known = [each for each in figures if each in headed and values.get(each.name) is not None]
        if any(values[each.name] for each in known):
            yield topic.title, [(each, spelt(each, values[each.name])) for each in known]


def history_table(career: Json) -> Table:
    def result(row: Json) -> Text:
        return Text(row["result"], _TONES[row["result"]]) if row["result"] else Text(row["verdict"], "soft")

    columns = [
        Column(
            "Match",
            value=lambda row: row["map"] or f"{row['session']}, match {row['number']}",
            subject=lambda row: Subject("match", row["session"], row["number"]),
        ),
        Column("Result", value=result),
        _field("K", "kills"),
        _field("D", "deaths"),
        _field("Skill", "rating", round),
        _field("Change", "change", "{:+.0f}".format),
        Column("Date", lambda time: time[:16].replace("T", " "), value=itemgetter("time")),
    ]
    return Table("Matches", career["history"][::-1], columns)


class Chart(NamedTuple):
    """Points are in percent of the chart's width and height."""

    points: list[tuple[float, float, Json]]
    scale: list[tuple[float, int]]


def rating_chart(career: Json) -> Chart | None:
    """It starts from the rating before the first match shown, which has no row."""
    rated = [row for row in career["history"] if row["rating"] is not None]
    if not rated:
        return None
    ratings = [rated[0]["rating"] - rated[0]["change"], *(row["rating"] for row in rated)]
    step = 50 * (1 + int(max(ratings) - min(ratings)) // 200)
    lowest, highest = int(min(ratings) // step * step), int(max(ratings) // step * step + step)

    def height(rating: float) -> float:
        return round(100 * (highest - rating) / (highest - lowest), 1)

    rows: list[Json] = [{}, *rated]
    points = [
        (round(100 * index / len(rated), 1), height(rating), row)
        for index, (rating, row) in enumerate(zip(ratings, rows, strict=True))
    ]
    return Chart(points, [(height(mark), mark) for mark in range(lowest, highest + 1, step)])


def side_of(team: str, listed: ListedMatch) -> str | None:
    return next((side for side, name in (listed.match.team_names or {}).items() if name == team), None)


def line_up(team: str, matches: Sequence[ListedMatch]) -> Table:
    """Who played for the team, each under their latest name."""
    names: dict[str, str] = {}
    sums: dict[str, Counter[str]] = {}
    for listed in matches:
        match, side = listed.match, side_of(team, listed)
        for player in squads_of(match).get(side or "", ()) if match.counted else ():
            part = next((each for each in player.by_team or () if each.team == side), player)
            if not player.account.startswith("#"):
                names.setdefault(player.account, plain(player.name, match.game))
                sums.setdefault(player.account, Counter()).update(
                    matches=1, kills=part.kills, deaths=part.deaths
                )
    rows: list[Json] = [{"account": account, "name": names[account], **own} for account, own in sums.items()]
    rows.sort(key=lambda row: (-row["matches"], -row["kills"]))
    columns = [_PLAYER, _field("Matches", "matches"), _field("Kills", "kills"), _field("Deaths", "deaths")]
    return Table("Players", rows, columns)


def roster(rows: Sequence[RosterRow], played: Table) -> Table:
    """Only those who have played for the team have a name and a page."""
    names = {row["account"]: row["name"] for row in played.rows}

    def subject(row: RosterRow) -> Subject | None:
        return Subject("player", row.account) if canonical(row.account) in names else None

    name = Column("Player", value=lambda row: names.get(canonical(row.account)), subject=subject)
    return Table("Roster", rows, [name, *columns_of(RosterRow)])
