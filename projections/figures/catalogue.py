"""Which figures each game has."""

from collections.abc import Mapping
from functools import cache

from matchlog.projections.figures import common, flags, medics, streaks, team_fortress
from matchlog.projections.figures.counter_strike import arms, economy, impact
from matchlog.projections.figures.declaring import Figure, Topic

TOPICS: tuple[Topic, ...] = (
    common.BASICS,
    impact.IMPACT,
    impact.DUELS,
    impact.CLUTCHES,
    arms.KINDS,
    arms.UTILITY,
    economy.MONEY,
    team_fortress.CLASSES,
    team_fortress.COMBAT,
    team_fortress.PLAY,
    team_fortress.BUILDINGS,
    medics.HEALING,
    medics.CHARGES,
    medics.TIMES,
    flags.FLAGS,
    streaks.STREAKS,
)


def topics_of(game: str | None) -> list[Topic]:
    return [topic for topic in TOPICS if topic.games is None or game in topic.games]


@cache
def figures_in(game: str | None) -> Mapping[str, Figure]:
    """By name. A game's own figure replaces the common one of that name."""
    return {figure.name: figure for topic in topics_of(game) for figure in topic.figures}


def figures_by_topic(game: str | None) -> list[tuple[Topic, list[Figure]]]:
    """A figure that replaces a common one stands in that one's place."""
    unplaced = dict(figures_in(game))
    return [
        (topic, [unplaced.pop(each.name) for each in topic.figures if each.name in unplaced])
        for topic in topics_of(game)
    ]
