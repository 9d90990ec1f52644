"""The `rotation` view, and how people see it."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from msgspec import Struct
from msgspec.structs import asdict

from matchlog.engine.display import Banner, Block, Column, Table, Text, columns_of
from matchlog.engine.events.rotation import RotationSettings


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

    def side_in_words(self, side: Sequence[str], heroes: Sequence[int | str] = ()) -> str:
        def fighter(index: int, row: StandingRow) -> str:
            return f"{row.name} ({row.rating}{f', as {heroes[index]}' if heroes else ''})"

        return " and ".join(fighter(index, self.standings[key]) for index, key in enumerate(side))

    def fight_in_words(self) -> str:
        if self.fight is None:
            return "No fight is running."
        sides = map(self.side_in_words, self.fight, self.fight_heroes or ((), ()))
        return f"Fight {self.fight_number}: {' against '.join(sides)}"


class _PlaceInLine(StandingRow):
    place: Annotated[int | None, Column("Place")]
    status: Annotated[Text | None, Column("")]


def layout(view: RotationView) -> Iterator[Block]:
    places = {key: place for place, key in enumerate(view.line, 1)}
    statuses = dict.fromkeys(view.line) | dict.fromkeys(view.sitting_out, Text("sits out", "soft"))
    statuses |= {key: Text("left", "soft") for key in view.standings if key not in statuses}
    statuses |= {key: Text("fighting", "good") for side in view.fight or () for key in side if key in places}
    rows = [
        _PlaceInLine(places.get(key), status, **asdict(view.standings[key]))
        for key, status in statuses.items()
    ]
    yield Text(view.fight_in_words(), "strong")
    if view.fight:
        names = [" and ".join(view.standings[key].name for key in side) for side in view.fight]
        yield Banner(dict(zip("01", names, strict=True)))
    yield Table(
        "Line",
        rows,
        columns_of(
            _PlaceInLine,
            first=("place", "name"),
            last=("streak", "played", "status"),
            details=("wins", "losses", "draws"),
        ),
    )
