"""The figures of a TF2 match as a whole: its length, its rounds and its teams."""

from collections import Counter
from collections.abc import Iterable, Sequence

from matchlog.engine.events.play import ObjectiveReached
from matchlog.engine.state import Json
from matchlog.projections.figures.objectives import objectives
from matchlog.projections.figures.play import Act, Play
from matchlog.projections.figures.playing_time import length_of, spans
from matchlog.projections.figures.team_fortress import GAMES
from matchlog.projections.matches.views import PlayerRow

_SUMMED = ("kills", "damage", "healing", "ubers", "drops")


def match_figures(play: Play, players: Sequence[PlayerRow]) -> Json | None:
    """As on logs.tf, all of a player's figures go to the team that they were in last."""
    if play.match.game not in GAMES:
        return None
    captures = objectives(play, "point_captured")
    # A round that began before the log may have had an earlier capture.
    whole_rounds = {played.number for played in play.rounds if played.start}
    firsts = {act.round: act for act in reversed(captures) if act.round in whole_rounds}
    rounds = [
        {
            "number": span.start.round,
            "seconds": length_of(play, span),
            "first_capture": first.event.team if (first := firsts.get(span.start.round)) else None,
        }
        for span in spans(play)
    ]
    captured, captured_first = _by_last_side(play, captures), _by_last_side(play, firsts.values())
    teams = {
        side: {name: _sum(name, players, side) for name in _SUMMED}
        | {"captures": captured[side], "first_captures": captured_first[side]}
        for side in play.match.rules.sides
    }
    return {"seconds": sum(length_of(play, span) for span in spans(play)), "rounds": rounds, "teams": teams}


def _sum(name: str, players: Sequence[PlayerRow], side: str) -> int | None:
    known = [(row.team, value) for row in players if (value := (row.figures or {}).get(name)) is not None]
    return sum(value for team, value in known if team == side) if known else None


def _by_last_side(play: Play, captures: Iterable[Act[ObjectiveReached]]) -> Counter[str]:
    match = play.match
    swapped = {played.number: played.result.swapped for played in play.rounds if played.result}
    return Counter(
        match.side_now(act.event.team, swapped.get(act.round, match.swapped))
        for act in captures
        if act.event.team
    )
