"""The `competition` and `trophies` views."""

from math import fsum
from typing import Any

from matchlog.engine.events.competition import CHANGES, Change, CompetitionCreated, EntrantsRegistered
from matchlog.engine.state import Projection, State, handles
from matchlog.projections.competition.model import Competition
from matchlog.projections.competition.placing import placed
from matchlog.projections.competition.report import Report


class Competitions(Projection):
    name = "competition"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.by_name: dict[str, Competition] = {}

    @handles(CompetitionCreated)
    def _create(self, event: CompetitionCreated) -> None:
        self.by_name[event.competition] = Competition(event)

    @handles(*CHANGES)
    def _change(self, event: Change) -> None:
        competition = self.by_name[event.competition]
        if isinstance(event, EntrantsRegistered):
            for entrant, name in event.names.items():
                competition.register(entrant, self.state.text(name))
        else:
            competition.fold(event, self.state.version)

    def in_use(self) -> bool:
        return bool(self.by_name)

    def view(self, competition: str | None = None) -> dict[str, Any]:
        return {
            name: Report(each, self.state).view()
            for name, each in self.by_name.items()
            if competition in (None, name)
        }


class Trophies(Projection):
    name = "trophies"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._competitions = state[Competitions]

    def in_use(self) -> bool:
        return False

    def view(self) -> dict[str, Any]:
        """By entrant, from the competitions that are over. An erased entrant has no name to keep them by."""
        won: dict[str, list[dict[str, Any]]] = {}
        for name, competition in self._competitions.by_name.items():
            for entrant, place, prize, _ in placed(competition) if competition.over else ():
                if (who := competition.names[entrant]) != f"#{entrant}":
                    won.setdefault(who, []).append({"competition": name, "place": place, "prize": prize})
        return {
            entrant: {"trophies": trophies, "earnings": fsum(each["prize"] for each in trophies)}
            for entrant, trophies in won.items()
        }
