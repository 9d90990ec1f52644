"""What a match's page adds to its report: each round's kills and grenades, and where they fell."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import asdict

from matchlog.display.tables import Cell, filled_table
from matchlog.display.weapon_names import weapon_name
from matchlog.engine.events.equipment import GrenadeThrown
from matchlog.engine.events.play import PlayerKilled
from matchlog.engine.state import State
from matchlog.projections.figures.play import Act, Play
from matchlog.projections.figures.sheet import Sheet
from matchlog.projections.matches.kills import duels_among
from matchlog.projections.matches.layout import rounds_table
from matchlog.projections.matches.report import Matches
from matchlog.projections.matches.standing import name_in
from matchlog.projections.matches.views import RoundRow
from matchlog.projections.rotation.line import Rotation
from matchlog.projections.rotation.report import fight_report
from matchlog.queries.audit import AuditedMatch

_MAP_SIZE, _MAP_MARGIN = 800, 30
_Position = tuple[int, int, int]


class Person(NamedTuple):
    name: str
    account: str
    team: str | None
    """By the side that the team holds last, as everywhere in a report."""


class Deed(Struct):
    """A kill, or a grenade, which has no victim."""

    version: int
    line: int | None
    at_ms: int
    round: int
    actor: Person | None
    victim: Person | None
    how: str
    position: _Position | None
    origin: _Position | None


class ShownRound(Struct):
    """The play after the last round, and that of a match without rounds, has no `row`."""

    number: int
    row: RoundRow | None
    told: Mapping[str, Cell]
    """Its cells in the table of rounds, by their headings."""
    kills: list[Deed]
    grenades: list[Deed]


def place(event: Deed | RoundRow) -> str:
    """An event that was sent as a command has no line."""
    return f"line {event.line}" if event.line else f"event {event.version}"


def audited(state: State, number: int) -> tuple[AuditedMatch, Sheet | None]:
    report, sheet = state[Matches].one(number)
    fights = (each for each in state[Rotation].fights if each.place.version == report.start.version)
    fight = next((fight_report(each, state) for each in fights), None)
    kills = [act.event for act in _deaths(sheet.play)] if sheet else []
    duels = duels_among(kills, sheet.play.roster) if sheet else []
    return AuditedMatch(**asdict(report), strays_killed=[], fight=fight, duels=duels), sheet


def _deaths(play: Play) -> list[Act[PlayerKilled]]:
    return [act for act in play.of(PlayerKilled) if play.match.rules.is_death(act.event.cause)]


def rounds_of(match: AuditedMatch, sheet: Sheet | None) -> list[ShownRound]:
    by_round = defaultdict(list)
    for deed in _deeds(sheet.play) if sheet else ():
        by_round[deed.round].append(deed)
    rows = {row.number: row for row in match.rounds}
    columns = filled_table(rounds_table(match), {}).columns
    told = {
        row.number: {each.heading: each.cells[index] for each in columns}
        for index, row in enumerate(match.rounds)
    }
    return [
        ShownRound(
            number,
            rows.get(number),
            told=told.get(number, {}),
            kills=[each for each in by_round[number] if each.victim],
            grenades=[each for each in by_round[number] if not each.victim],
        )
        for number in sorted({*rows, *by_round})
    ]


def _deeds(play: Play) -> Iterator[Deed]:
    match = play.match
    swapped = {played.number: played.result.swapped for played in play.rounds if played.result}

    def person(act: Act[PlayerKilled | GrenadeThrown], player: int) -> Person:
        side = None if match.rules.free_for_all else act.sides.get(player)
        team = side and match.side_now(side, swapped.get(act.round, match.swapped))
        return Person(name_in(match, play.roster, player), play.roster.key(player), team)

    def when(act: Act[PlayerKilled | GrenadeThrown]) -> tuple[int, int | None, int, int]:
        return act.version, act.event.line, act.event.at_ms, act.round

    for act in _deaths(play):
        kill = act.event
        killer = None if kill.killer == kill.victim else kill.killer
        marks = {
            "headshot": kill.headshot,
            "team kill": killer is not None and not play.are_enemies(act, killer, kill.victim),
        }
        notes = [
            *(word for word, applies in marks.items() if applies),
            *(each.replace("_", " ") for each in kill.flags),
        ]
        yield Deed(
            *when(act),
            actor=None if killer is None else person(act, killer),
            victim=person(act, kill.victim),
            how=", ".join(filter(None, (kill.weapon and weapon_name(match.game, kill.weapon), *notes))),
            position=kill.victim_position,
            origin=None if killer is None else kill.killer_position,
        )
    for throw in play.of(GrenadeThrown):
        yield Deed(
            *when(throw),
            actor=person(throw, throw.event.player),
            victim=None,
            how=weapon_name(match.game, throw.event.grenade),
            position=throw.event.position,
            origin=None,
        )


class KillMap(NamedTuple):
    """The match from above, with north at the top."""

    width: int
    height: int
    deeds: list[Deed]
    """Grenades come first, so that kills are drawn over them."""
    points: Mapping[_Position | None, tuple[int, int]]


def kill_map(rounds: list[ShownRound]) -> KillMap | None:
    everything = [deed for each in rounds for deed in (*each.grenades, *each.kills)]
    deeds = sorted((each for each in everything if each.position), key=lambda each: bool(each.victim))
    positions = {position for each in deeds for position in (each.position, each.origin) if position}
    if len({position[:2] for position in positions}) < 2:
        return None
    xs, ys, _ = zip(*positions, strict=True)
    west, east, south, north = min(xs), max(xs), min(ys), max(ys)
    longest: int = max(east - west, north - south)

    def scaled(distance: int) -> int:
        return _MAP_MARGIN + distance * _MAP_SIZE // longest

    return KillMap(
        width=scaled(east - west) + _MAP_MARGIN,
        height=scaled(north - south) + _MAP_MARGIN,
        deeds=deeds,
        points={each: (scaled(each[0] - west), scaled(north - each[1])) for each in positions},
    )
