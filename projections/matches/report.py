"""The `matches` view: each match as the audit shows it."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import asdict

from matchlog.engine.state import Json, Projection, State, plain_data
from matchlog.projections.competition.rosters import RosterChecks
from matchlog.projections.figures.counter_strike.comparing import mismatches
from matchlog.projections.figures.counter_strike.economy import economies
from matchlog.projections.figures.sheet import READ_AGAIN, TOO_LONG, Sheet, are_wanted, is_too_long
from matchlog.projections.figures.teams import match_figures
from matchlog.projections.matches.findings import by_weight, findings_of
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.matches.incidents import own_changes, standing_swaps
from matchlog.projections.matches.model import Match
from matchlog.projections.matches.standing import name_in, players_in, standing
from matchlog.projections.matches.team_score import progress
from matchlog.projections.matches.unread import UnreadLines
from matchlog.projections.matches.views import (
    AdminRow,
    ChangeRow,
    Finding,
    Located,
    MatchesView,
    MatchReport,
    NotCounted,
    PauseRow,
    RoundRow,
    RulingRow,
)
from matchlog.projections.roster import Roster


class Matches(Projection):
    name = "matches"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self._history = state[MatchHistory]
        self._unread = state[UnreadLines]
        self._roster_checks = state[RosterChecks]

    def in_use(self) -> bool:
        """Every match in full is what `audit` prints."""
        return False

    def view(self, figures: bool | None = None) -> MatchesView:
        """Unless `figures` says otherwise, they are counted for the matches from a server's log."""
        return MatchesView(self._history.game, list(self._reports(figures)), self._findings_without_a_match())

    def streamed(self) -> dict[str, Any]:
        """The view with its matches as an iterator, so that it can be printed without being held."""
        view: dict[str, Any] = plain_data(
            MatchesView(self._history.game, [], self._findings_without_a_match())
        )
        return view | {"matches": map(plain_data, self._reports())}

    def _findings_without_a_match(self) -> list[Finding]:
        return [] if self._history.listed() else self._unread.findings()

    def one(self, number: int) -> tuple[MatchReport, Sheet | None]:
        """A match with its figures, and the sheet that has their evidence unless the match is too long."""
        matches = self._history.listed()
        report = self._report_among(matches, number)
        return report, _add_figures(report, matches[number - 1], self.state)

    def _reports(self, figures: bool | None = None) -> Iterator[MatchReport]:
        matches = self._history.listed()
        for number, match in enumerate(matches, 1):
            report = self._report_among(matches, number)
            if are_wanted(match, figures):
                _add_figures(report, match, self.state)
            yield report

    def _report_among(self, matches: Sequence[Match], number: int) -> MatchReport:
        """An unread line goes with the match in or after which it stands."""
        match = matches[number - 1]
        after = None if number == 1 else match.attempt.start.line or sys.maxsize
        until = matches[number].attempt.start.line if number < len(matches) else None
        return self._report(match, findings_of(match, self._roster) + self._unread.findings(after, until))

    def _report(self, match: Match, findings: list[Finding]) -> MatchReport:
        thrown_away = [earlier.attempt for _, earlier in match.abandoned]
        return MatchReport(
            **asdict(standing(match, self._roster)),
            local_time=match.local_time,
            start=Located(*match.attempt.start),
            end=Located(*match.end) if match.ending and match.end else None,
            not_counted=NotCounted(
                kills=sum(tally.killed for each in thrown_away for tally in each.tallies.values()),
                rounds=sum(len(each.rounds) for each in thrown_away),
            ),
            rounds=list(self._rounds(match)),
            side_swaps=[Located(*place) for place in standing_swaps(match)],
            changes=list(self._changes(match)),
            pauses=list(self._pauses(match)),
            admin_actions=list(self._admin_actions(match)),
            rulings=list(self._rulings(match)),
            figures_note=None,
            findings=by_weight([*findings, *self._roster_checks.findings(match)]),
            figures=None,
        )

    def _rounds(self, match: Match) -> Iterator[RoundRow]:
        for played, number, _ in progress(match):
            final_side = played.winner and match.side_now(played.winner, played.swapped)
            yield RoundRow(
                *played.end,
                number=number,
                winner=self._winner(played.winner, played.winning_player),
                winner_name=match.team_names.get(final_side or ""),
                winner_final_side=final_side,
                reason=played.reason,
                scored=played.scored and (played.winner or played.winning_player) is not None,
                duration_ms=played.end.at_ms - played.start.at_ms if played.start else None,
                server_score=dict(played.claim) or None,
            )

    def _changes(self, match: Match) -> Iterator[ChangeRow]:
        absent = match.bystanders.difference(players_in(match))
        for change in own_changes(match):
            if change.player not in absent:
                yield ChangeRow(
                    *change.place,
                    **self._who(match, change.player),
                    change=change.kind,
                    before=change.before,
                    after=change.after,
                    reason=change.reason,
                )

    def _pauses(self, match: Match) -> Iterator[PauseRow]:
        for pause in match.attempt.pauses:
            yield PauseRow(
                *pause.place,
                **self._who(match, pause.event.player),
                kind=pause.event.kind,
                team=pause.event.team,
                duration_ms=None if pause.until_ms is None else pause.until_ms - pause.place.at_ms,
            )

    def _admin_actions(self, match: Match) -> Iterator[AdminRow]:
        for place, event in match.attempt.admin:
            yield AdminRow(
                *place,
                **self._who(match, event.player),
                action=event.action,
                value=event.value,
                by=None if event.by is None else name_in(match, self._roster, event.by),
            )

    def _rulings(self, match: Match) -> Iterator[RulingRow]:
        for place, event in match.rulings:
            yield RulingRow(
                *place,
                by=self.state.text(event.by),
                reason=self.state.text(event.reason),
                winner=self._winner(event.winner, event.winning_player),
                void=event.void,
            )

    def _winner(self, team: str | None, player: int | None) -> str | None:
        return team if player is None else self._roster.key(player)

    def _who(self, match: Match, player: int | None) -> Json:
        if player is None:
            return {"name": None, "account": None}
        return {"name": name_in(match, self._roster, player), "account": self._roster.key(player)}


def _add_figures(report: MatchReport, match: Match, state: State) -> Sheet | None:
    if is_too_long(match, state):
        report.figures_note = TOO_LONG
        return None
    sheet = Sheet(match, state)
    sheet.fill_in(report.players)
    report.figures = match_figures(sheet.play, report.players)
    report.figures_note = READ_AGAIN if sheet.lacks_detail else None
    report.findings = by_weight([*report.findings, *mismatches(sheet)])
    by_round = economies(sheet.play)
    for row in report.rounds:
        row.economy = by_round.get(row.number)
    return sheet
