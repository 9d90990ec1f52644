"""How good each player is, from the best source that the log has."""

from collections.abc import Collection, Iterable, Mapping
from math import fsum

from matchlog.engine.events.balancer import CareerRated, SkillReported
from matchlog.engine.state import Projection, State, handles
from matchlog.projections.balancer.records import Records
from matchlog.projections.balancer.setup import Setup
from matchlog.projections.ratings import Rating
from matchlog.projections.rotation.line import Rotation


def skill_gap(first: Iterable[float], second: Iterable[float]) -> float:
    """The difference between two teams' total skill, in percent of their mean total."""
    totals = fsum(first), fsum(second)
    return 200 * abs(totals[0] - totals[1]) / (totals[0] + totals[1]) if any(totals) else 0.0


class Skills(Projection):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._rotation = state[Rotation]
        self._setup = state[Setup]
        self._records = state[Records]
        self._careers: dict[int, Rating] = {}
        self._skills: dict[int, float] = {}
        self._ranks: dict[int, float] = {}

    @handles(SkillReported)
    def _report(self, event: SkillReported) -> None:
        if event.skill is not None:
            self._skills[event.player] = event.skill
        if event.rank is not None:
            self._ranks[event.player] = event.rank

    @handles(CareerRated)
    def _rate(self, event: CareerRated) -> None:
        if event.points is None or event.uncertainty is None:
            self._careers.pop(event.player, None)
        else:
            self._careers[event.player] = Rating(event.points, event.uncertainty)

    def source(self, players: Collection[int]) -> str:
        """Where skills come from. One source serves everybody, since the sources' scales differ."""
        if self._skills:
            return "reported"
        if 0 < len(players) <= 2 * len(self.careers(players)):
            return "career"
        return "rating" if self._rotation.fights else "kdr"

    def careers(self, players: Iterable[int]) -> dict[int, Rating]:
        """The ratings of those who have one."""
        ratings = self._careers if self._setup.settings.career_ratings else {}
        return {player: ratings[player] for player in players if player in ratings}

    def skills(self, players: Collection[int]) -> dict[int, float]:
        match self.source(players):
            case "reported":
                return _with_average(self._skills, players)
            case "career":
                careers = self.careers(players)
                return {each: max(careers.get(each, Rating()).points, 0) for each in players}
            case "rating":
                standings = self._rotation.standings
                ratings = {each: max(standings[each].rating, 0) for each in players if each in standings}
                return _with_average(ratings, players)
        return self._records.ratios(players, self._setup.settings.skill_from_every_kill)

    def ranks(self, players: Collection[int]) -> dict[int, float]:
        return _with_average(self._ranks, players) if self._ranks else self.skills(players)


def _with_average(values: Mapping[int, float], players: Collection[int]) -> dict[int, float]:
    """A value for each player. Someone who has none counts as average."""
    known = [values[player] for player in players if player in values]
    mean = fsum(known) / len(known) if known else 1.0
    return {player: float(values.get(player, mean)) for player in players}
