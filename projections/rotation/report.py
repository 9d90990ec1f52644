"""A fight as the audit shows it."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Struct, field
from msgspec.structs import asdict, replace

from matchlog.engine.display import Block, Column, Table, Text, columns_of
from matchlog.engine.events.rotation import Candidate, CorrectionRequested, VoidRequested
from matchlog.engine.state import Json, State
from matchlog.engine.words import clock
from matchlog.projections.matches.views import PlayerRow
from matchlog.projections.roster import Roster
from matchlog.projections.rotation.fights import Fight, Result, after


class CandidateRow(Struct):
    player: str
    played: Annotated[int, Column("Played")]
    place: Annotated[int, Column("Place")]
    rating: int
    name: Annotated[str, Column("Player")]


class FighterRow(CandidateRow):
    side: Annotated[int, Column("Side")]
    hero: Annotated[int | str | None, Column("Hero")]
    rating_before: int | None
    rating_after: int | None


class FightKill(Struct):
    at_ms: Annotated[int, Column("Time", clock)]
    killer: Annotated[str | None, Column("Killer")]
    victim: Annotated[str, Column("Victim")]
    weapon: Annotated[str | None, Column("Weapon")]


class Request(Struct):
    by: str | None
    reason: str | None


class CorrectionRow(Struct):
    version: int
    at_ms: int
    line: int | None
    by: str | None
    reason: str | None
    before: Result = field(name="from")
    after: Result = field(name="to")


class FightReport(Struct):
    fighters: list[FighterRow]
    next_up: CandidateRow | None
    kills: list[FightKill]
    result: Result | None
    first_result: Result | None
    voided: Request | None
    corrections: list[CorrectionRow]


def fight_report(fight: Fight, state: State) -> FightReport:
    roster, seated, result = state[Roster], fight.seated, fight.result
    before = fight.by_player(fight.before) if result else {}
    now = fight.by_player(after(fight.before, result)) if result else {}
    heroes = seated.heroes[0] + seated.heroes[1] if seated.heroes else (None,) * len(fight.fighters)
    picked = {candidate.player: candidate for candidate in seated.picked}

    def candidate(each: Candidate) -> Json:
        return asdict(each) | {"player": roster.key(each.player), "name": roster.member(each.player).label}

    def asked(request: CorrectionRequested | VoidRequested | None) -> Json:
        return {name: state.text(getattr(request, name, None)) for name in ("by", "reason")}

    return FightReport(
        fighters=[
            FighterRow(
                **candidate(picked[player]),
                side=int(player in seated.sides[1]),
                hero=hero,
                rating_before=before[player].rating if result else None,
                rating_after=now[player].rating if result else None,
            )
            for player, hero in zip(fight.fighters, heroes, strict=True)
        ],
        next_up=CandidateRow(**candidate(seated.next_up)) if seated.next_up else None,
        kills=[
            FightKill(
                kill.at_ms,
                roster.key(kill.killer) if kill.killer else None,
                roster.key(kill.victim),
                kill.weapon,
            )
            for kill in fight.kills
        ],
        result=result,
        first_result=fight.first_result,
        voided=Request(**asked(fight.void_request)) if fight.void_request else None,
        corrections=[
            CorrectionRow(**each.place._asdict(), **asked(each.request), before=each.before, after=each.after)
            for each in fight.corrections
        ],
    )


def fight_layout(fight: FightReport, players: list[PlayerRow]) -> Iterator[Block]:
    result, waiting = fight.result, fight.next_up
    sides = [" and ".join(each.name for each in fight.fighters if each.side == side) for side in (0, 1)]
    told = result.in_words(sides) if result else "still running"
    yield Text(f"{told}{_by_whom_and_why(fight.voided)}", "strong", "Result")
    for each in fight.corrections:
        change = f"from {each.before.in_words(sides)} to {each.after.in_words(sides)}"
        yield Text(f"at {clock(each.at_ms)} {change}{_by_whom_and_why(each)}", "warning", "Changed")
    last_given = fight.corrections[-1].after if fight.corrections else fight.first_result
    if result and last_given and result.change != last_given.change:
        yield Text(
            f"from {last_given.change} points by a correction to an earlier fight", "warning", "Changed"
        )
    rest = "nobody else waited"
    if waiting:
        rest = f"next was {waiting.name} (played {waiting.played}, place {waiting.place})"
    yield Text(f"by fewest played, then place in line; {rest}", label="Picked")

    figures = {player.account: player for player in players}
    columns = [
        *columns_of(FighterRow, first=("side", "name", "hero")),
        Column(
            "Rating", value=lambda row: f"{row.rating_before} -> {row.rating_after}" if result else row.rating
        ),
        Column("Kills", value=lambda row: figures[row.player].kills),
        Column("Deaths", value=lambda row: figures[row.player].deaths),
        Column("", value=lambda row: "left" if figures[row.player].left else None),
    ]
    yield Table("Fighters", fight.fighters, columns)
    names = {None: "the world"} | {each.player: each.name for each in fight.fighters}
    kills = [
        replace(kill, killer=names.get(kill.killer, kill.killer), victim=names[kill.victim])
        for kill in fight.kills
    ]
    yield Table("Kills", kills)


def _by_whom_and_why(request: Request | CorrectionRow | None) -> str:
    if request is None:
        return ""
    return (f", by {request.by}" if request.by else "") + (f": {request.reason}" if request.reason else "")
