"""Who may play for an entrant, and who played though they should not have."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from matchlog.engine.events.competition import OffRoster, RostersChecked
from matchlog.engine.state import Projection, State, handles
from matchlog.projections.accounts import canonical
from matchlog.projections.matches.model import Match
from matchlog.projections.matches.standing import name_in
from matchlog.projections.matches.views import Finding
from matchlog.projections.roster import Roster


def account_key(account: str) -> str:
    """What all spellings of an account have in common."""
    return canonical(" ".join(account.split())).casefold()


class Membership(NamedTuple):
    """An account's time on a roster: from the day `since`, and no longer on the day `until`."""

    account: str
    since: str | None = None
    until: str | None = None

    def holds_at(self, local_time: str | None) -> bool:
        """Any membership holds for a match that has no date."""
        return local_time is None or (self.since or "") <= local_time < (self.until or "9999-99")


def _rounds_text(rounds: Iterable[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(rounds), lambda at: at[1] - at[0])]
    if not runs:
        return ""
    spans = [str(run[0]) if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs]
    return f" in round{'s' if sum(map(len, runs)) > 1 else ''} {', '.join(spans)}"


class RosterChecks(Projection):
    """What competitions have found about the matches of this session."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self._checks: dict[int, dict[str, tuple[int, RostersChecked]]] = {}

    @handles(RostersChecked)
    def _note(self, event: RostersChecked) -> None:
        self._checks.setdefault(event.match, {})[event.competition] = self.state.version, event

    def found_by(self, competition: str, match: int) -> tuple[OffRoster, ...]:
        check = self._checks.get(match, {}).get(competition)
        return check[1].found if check else ()

    def findings(self, match: Match) -> Iterator[Finding]:
        for version, check in self._checks.get(match.number, {}).values():
            for found in check.found:
                yield Finding("not_on_roster", self._message(match, check, found), None, version, "high")

    def _message(self, match: Match, check: RostersChecked, found: OffRoster) -> str:
        name, account = name_in(match, self._roster, found.player), self._roster.key(found.player)
        who = name if name == account or account.startswith("#") else f"{name} ({account})"
        entrant, other = (
            self.state.text(each) or "an erased entrant" for each in (found.entrant, found.other)
        )
        why = "but was not on its roster"
        if found.other:
            why = f"and also for {other}" if found.played_for_other else f"but was on the roster of {other}"
        return f"In {check.competition}, {who} played for {entrant}{_rounds_text(found.rounds)}, {why}."
