"""A fight as the audit shows it."""

from typing import Annotated

from msgspec import Struct, field
from msgspec.structs import asdict

from matchlog.engine.display import Column
from matchlog.engine.events.rotation import Candidate, CorrectionRequested, VoidRequested
from matchlog.engine.state import Json, State
from matchlog.engine.words import clock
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
    killer: str | None
    victim: str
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
