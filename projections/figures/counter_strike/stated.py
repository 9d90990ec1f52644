"""Figures that only the server can give exactly."""

from collections import Counter
from collections.abc import Iterable, Iterator
from operator import attrgetter

from matchlog.engine.events.matches import AccoladeGiven, FiguresClaimed
from matchlog.projections.figures.declaring import Credit
from matchlog.projections.figures.play import Play


def statements(play: Play, name: str) -> list[Credit]:
    """Each time that the server gave a player's total so far."""
    by_round = [
        Credit(act.event.player, act, int(act.event.details[name]))
        for act in play.of(FiguresClaimed)
        if name in act.event.details
    ]
    accolades = (act for act in play.of(AccoladeGiven) if act.event.figure == name)
    return [*by_round, *(Credit(act.event.player, act, act.event.value) for act in accolades)]


def as_stated(play: Play, name: str, recount: Iterable[Credit] = ()) -> Iterator[Credit]:
    """The recount, with a correction wherever the server states another total."""
    totals: Counter[int] = Counter()
    for credit in sorted([*recount, *statements(play, name)], key=attrgetter("act.version")):
        is_statement = isinstance(credit.act.event, FiguresClaimed | AccoladeGiven)
        amount = credit.amount - totals[credit.player] if is_statement else credit.amount
        if amount or credit.player not in totals:
            totals[credit.player] += amount
            yield Credit(credit.player, credit.act, amount, credit.other)
