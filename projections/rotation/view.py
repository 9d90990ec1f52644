"""The `rotation` view, and how people see it."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from msgspec import Struct
from msgspec.structs import asdict

from matchlog.engine.display import Banner, Block, Column, Table, Text, columns_of
from matchlog.engine.events.rotation import RotationSettings
from matchlog.engine.words import counted

NO_ROTATION = (
    "There are no standings, since the rotation is off and this session has no finished duel. "
    "Import a log of a duel server, or open a ring with `matchlog rotation start`."
)
NOBODY_IN_LINE = (
    "Nobody is in the line. Players enter it when they join, but bots only with the setting `bots`, "
    "and spectators only with `spectators`."
)


class StandingRow(Struct, kw_only=True):
    played: Annotated[int, Column("Played")]
    rating: Annotated[int, Column("Rating")]
    wins: Annotated[int, Column("Wins")]
    losses: Annotated[int, Column("Losses")]
    streak: Annotated[int, Column("Streak")]
    draws: Annotated[int, Column("Draws")]
    name: Annotated[str, Column("Player")]
    heroes: list[int]
    extra: dict[str, Any]


class RotationView(Struct):
    line: list[str]
    fight: list[list[str]] | None
    fight_number: int | None
    fight_heroes: tuple[tuple[int | str, ...], tuple[int | str, ...]] | None
    last_fight: list[list[str]] | None
    sitting_out: list[str]
    standings: dict[str, StandingRow]
    settings: RotationSettings | None
    next_fight: list[list[str]] | None
    """Whom the next fight would seat. The result of a running fight can still change the sides."""
    spectators: list[str]
    duels_counted: int
    duels_to_rule: list[int]

    def side_in_words(self, side: Sequence[str], heroes: Sequence[int | str] = ()) -> str:
        def fighter(index: int, row: StandingRow) -> str:
            return f"{row.name} ({row.rating}{f', as {heroes[index]}' if heroes else ''})"

        return " and ".join(fighter(index, self.standings[key]) for index, key in enumerate(side))

    def fight_in_words(self) -> str:
        if self.fight is None:
            return "No fight is running."
        sides = map(self.side_in_words, self.fight, self.fight_heroes or ((), ()))
        return f"Fight {self.fight_number}: {' against '.join(sides)}"

    def next_in_words(self, size: int) -> str:
        if self.next_fight is None:
            return f"Waiting for players: {len(self.line)} of {2 * size}."
        return f"Next: {' against '.join(map(self.side_in_words, self.next_fight))}"


def rulings_needed(matches: Sequence[int]) -> Iterator[Block]:
    if matches:
        numbers = ", ".join(map(str, matches))
        yield Text(
            f"Not counted, for lack of a sure result: match {numbers}. `matchlog rule` gives one.", "warning"
        )


class _PlaceInLine(StandingRow):
    place: Annotated[int | None, Column("Place")]
    status: Annotated[Text | None, Column("")]


def layout(view: RotationView) -> Iterator[Block]:
    if view.settings:
        yield Text(view.fight_in_words(), "strong")
        yield Text(view.next_in_words(view.settings.size))
    if view.fight:
        names = [" and ".join(view.standings[key].name for key in side) for side in view.fight]
        yield Banner(dict(zip("01", names, strict=True)))
    if view.duels_counted:
        yield Text(f"The standings include {counted(view.duels_counted, 'duel')} that the game ran itself.")
    yield from rulings_needed(view.duels_to_rule)
    yield _standings_table(view)


def _standings_table(view: RotationView) -> Table:
    places = {key: place for place, key in enumerate(view.line, 1)}
    statuses = dict.fromkeys(view.line) | dict.fromkeys(view.sitting_out, Text("sits out", "soft"))
    statuses |= dict.fromkeys(view.spectators, Text("spectates", "soft"))
    # A duellist of the game's own need never have been in the line.
    absent = None if view.duels_counted else Text("left", "soft")
    statuses |= {key: absent for key in view.standings if key not in statuses}
    statuses |= {key: Text("fighting", "good") for side in view.fight or () for key in side if key in places}
    rows = [
        _PlaceInLine(places.get(key), status, **asdict(view.standings[key]))
        for key, status in statuses.items()
    ]
    return Table(
        "Line" if view.settings else "Standings",
        rows,
        columns_of(
            _PlaceInLine,
            first=("place", "name"),
            last=("streak", "played", "status"),
            details=("wins", "losses", "draws"),
        ),
        empty=NOBODY_IN_LINE if view.settings else NO_ROTATION,
    )
