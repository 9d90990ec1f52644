"""The objectives that count in a match."""

from collections.abc import Iterator

from matchlog.engine.events.play import ObjectiveReached
from matchlog.projections.figures.declaring import Credit
from matchlog.projections.figures.play import Act, Play
from matchlog.projections.matches.figures import is_late_capture


def objectives(play: Play, objective: str) -> list[Act[ObjectiveReached]]:
    """Includes the capture that wins a round, which TF2 can log after the win."""
    counted = {act.version for act in play.of(ObjectiveReached)}
    results = {played.number: played.result for played in play.rounds}
    return [
        act
        for act in play.with_breaks(ObjectiveReached)
        if act.event.objective == objective
        and (act.version in counted or is_late_capture(act.event, results.get(act.round)))
    ]


def credits_for(play: Play, objective: str) -> Iterator[Credit]:
    return (Credit(player, act) for act in objectives(play, objective) for player in act.event.players)
