"""A fight as the audit shows it."""

from typing import Any

from msgspec.structs import asdict

from matchlog.engine.events.rotation import Candidate, CorrectionRequested, VoidRequested
from matchlog.engine.state import State
from matchlog.projections.roster import Roster
from matchlog.projections.rotation.fights import Fight, Result, after


def fight_report(fight: Fight, state: State) -> dict[str, Any]:
    roster, seated, result = state[Roster], fight.seated, fight.result
    before = fight.by_player(fight.before) if result else {}
    now = fight.by_player(after(fight.before, result)) if result else {}
    heroes = seated.heroes[0] + seated.heroes[1] if seated.heroes else (None,) * len(fight.fighters)
    picked = {candidate.player: candidate for candidate in seated.picked}

    def candidate(each: Candidate) -> dict[str, Any]:
        return asdict(each) | {"player": roster.key(each.player), "name": roster.member(each.player).label}

    def asked(request: CorrectionRequested | VoidRequested | None) -> dict[str, str | None]:
        return {field: state.text(getattr(request, field, None)) for field in ("by", "reason")}

    return {
        "fighters": [
            candidate(picked[player])
            | {"side": int(player in seated.sides[1]), "hero": hero}
            | {"rating_before": before[player].rating if result else None}
            | {"rating_after": now[player].rating if result else None}
            for player, hero in zip(fight.fighters, heroes, strict=True)
        ],
        "next_up": seated.next_up and candidate(seated.next_up),
        "kills": [
            {"at_ms": kill.at_ms, "killer": kill.killer and roster.key(kill.killer)}
            | {"victim": roster.key(kill.victim), "weapon": kill.weapon}
            for kill in fight.kills
        ],
        "result": _result(result),
        "first_result": _result(fight.first_result),
        "voided": fight.void_request and asked(fight.void_request),
        "corrections": [
            each.place._asdict()
            | asked(each.request)
            | {"from": _result(each.before), "to": _result(each.after)}
            for each in fight.corrections
        ],
    }


def _result(result: Result | None) -> dict[str, Any] | None:
    return None if result is None else result._asdict()
