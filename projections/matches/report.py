"""The `matches` view: each match as the audit shows it."""

import sys
from collections.abc import Iterator
from typing import Any

from matchlog.engine.state import Projection, State
from matchlog.projections.matches.findings import findings_of, name_in
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.matches.incidents import own_changes
from matchlog.projections.matches.model import Match, Place
from matchlog.projections.matches.unread import UnreadLines
from matchlog.projections.roster import Roster
from matchlog.projections.scoreboard import standing


class Matches(Projection):
    name = "matches"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self._history = state[MatchHistory]
        self._unread = state[UnreadLines]

    def in_use(self) -> bool:
        """Every match in full is what `audit` prints."""
        return False

    def view(self) -> dict[str, Any]:
        view = self._streamed()
        return view | {"matches": list(view["matches"])}

    def _streamed(self) -> dict[str, Any]:
        findings = [] if self._history.listed() else self._unread.findings()
        return {"game": self._history.game, "matches": self._reports(), "findings": findings}

    def _reports(self) -> Iterator[dict[str, Any]]:
        """An unread line goes with the match in or after which it stands."""
        matches, after = self._history.listed(), None
        for match, following in zip(matches, [*matches[1:], None], strict=False):
            until = following.attempt.start.line if following else None
            findings = findings_of(match, self._roster) + self._unread.findings(after, until)
            yield self._report(match) | {"findings": findings}
            after = sys.maxsize if until is None else until

    def _report(self, match: Match) -> dict[str, Any]:
        attempt = match.attempt
        return standing(match, self._roster) | {
            "local_time": match.local_time,
            "start": _where(attempt.start),
            "end": _where(match.end) if match.ending and match.end else None,
            "not_counted": {
                "kills": sum(t.killed for _, each in match.abandoned for t in each.tallies.values()),
                "rounds": sum(len(each.rounds) for _, each in match.abandoned),
            },
            "rounds": self._rounds(match),
            "side_swaps": [_where(place) for place in attempt.swaps],
            "changes": [
                _where(change.place)
                | self._who(match, change.player)
                | {"change": change.kind, "from": change.before, "to": change.after, "reason": change.reason}
                for change in own_changes(match)
            ],
            "pauses": [
                _where(pause.place)
                | {"kind": pause.event.kind, "team": pause.event.team}
                | self._who(match, pause.event.player)
                | {"duration_ms": None if pause.until_ms is None else pause.until_ms - pause.place.at_ms}
                for pause in attempt.pauses
            ],
            "admin_actions": [
                _where(place)
                | {"action": event.action, "value": event.value}
                | self._who(match, event.player)
                | {"by": self._who(match, event.by)["name"]}
                for place, event in attempt.admin
            ],
            "rulings": [
                _where(place)
                | {"by": self.state.text(event.by), "reason": self.state.text(event.reason)}
                | {"winner": self._winner(event.winner, event.winning_player), "void": event.void}
                for place, event in match.rulings
            ],
        }

    def _rounds(self, match: Match) -> list[dict[str, Any]]:
        return [
            _where(played.end)
            | {
                "number": number,
                "winner": self._winner(played.winner, played.winning_player),
                "winner_name": match.team_names.get(match.side_now(played.winner or "", played.swapped)),
                "winner_final_side": played.winner and match.side_now(played.winner, played.swapped),
                "reason": played.reason,
                "scored": played.scored and (played.winner or played.winning_player) is not None,
                "duration_ms": played.end.at_ms - played.start.at_ms if played.start else None,
                "server_score": dict(played.claim) or None,
            }
            for number, played in enumerate(match.attempt.rounds, match.attempt.rounds_missing + 1)
        ]

    def _winner(self, team: str | None, player: int | None) -> str | None:
        return team if player is None else self._roster.key(player)

    def _who(self, match: Match, player: int | None) -> dict[str, str | None]:
        if player is None:
            return {"name": None, "account": None}
        return {"name": name_in(match, self._roster, player), "account": self._roster.key(player)}


def _where(place: Place) -> dict[str, Any]:
    return {"version": place.version, "at_ms": place.at_ms, "line": place.line}
