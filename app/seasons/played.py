"""A recorded match, as a competition needs it."""

from functools import cached_property
from typing import NamedTuple

from matchlog.commands.competition.corrections import PlaceMatch
from matchlog.commands.competition.results import FromMatch
from matchlog.display.formats import plain, without_colours
from matchlog.engine.errors import MatchlogError, quoted
from matchlog.engine.registry import Registry
from matchlog.engine.replay import Replay
from matchlog.engine.state import State
from matchlog.engine.store import Store
from matchlog.projections.competition.rosters import RosterChecks, account_key
from matchlog.projections.matches.appearances import Appearances
from matchlog.projections.matches.copies import Copy, trace_of
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.matches.model import Match
from matchlog.projections.matches.standing import award_of, standing
from matchlog.projections.matches.views import PlayerRow, Standing
from matchlog.projections.roster import Roster


def label_key(name: str) -> str:
    return account_key(without_colours(name))


def squads_of(match: Standing) -> dict[str, list[PlayerRow]]:
    """The players by side. Whoever played for both teams is in both."""
    scored = match.score or match.server_score or {}
    teams = sorted({*scored, *(player.team for player in match.players if player.team)})
    if not teams:
        return {player.account: [player] for player in match.players}
    return {
        team: [
            each for each in match.players if team in (each.team, *(part.team for part in each.by_team or ()))
        ]
        for team in teams
    }


class NeedsARuling(MatchlogError):
    def __init__(self, why: str) -> None:
        super().__init__("unusable_match", f"{why}, so it needs a ruling.")


class Outcome(NamedTuple):
    """`winner` and the keys of `score` are sides. No winner is a draw, unless the match is `void`."""

    winner: str | None = None
    score: dict[str, int] | None = None
    void: bool = False


class PlayedMatch:
    """A match of `session`, as that stood at `state.version`. A side is a team, or else a single player."""

    def __init__(self, session: str, match: Match, state: State) -> None:
        self.session = session
        self.match = match
        self.state = state
        self.number = match.number
        self.local_time = match.local_time
        self.title = f"match {match.number} of {quoted(session)}"
        self.standing = standing(match, state[Roster])
        self.squads = squads_of(self.standing)
        self.award = award_of(match, state[Roster])

    def names_of(self, side: str) -> list[str]:
        """What a side can be called, the most telling first."""
        names = [name] if (name := (self.standing.team_names or {}).get(side)) else []
        if len(squad := self.squads[side]) == 1:
            names += [plain(squad[0].name, self.standing.game), squad[0].account]
        # A fight's sides are only numbered.
        return names if self.match.is_fight and names else [*names, side]

    @property
    def has_result(self) -> bool:
        return bool(self.standing.complete or self.award)

    @cached_property
    def copy(self) -> Copy:
        return Copy(self.standing, trace_of(self.match, self.state))

    def outcome(self) -> Outcome:
        """By the last ruling, or else by the audit's verdict."""
        if self.award is None:
            return self.outcome_as_played()
        return Outcome(void=True) if self.award.void else self._won_by(self.award.winner)

    def outcome_as_played(self) -> Outcome:
        played = self.standing
        if played.end_reason == "void":
            return Outcome(void=True)
        if not played.complete:
            raise NeedsARuling(f"There is no ending in the log of {self.title}")
        if played.verdict == "disputed":
            raise NeedsARuling(f"The recount and the server disagree on {self.title}")
        if played.winner is None and played.verdict == "claimed" and not played.is_draw:
            raise NeedsARuling(f"The log does not tell who won {self.title}")
        return self._won_by(played.winner)

    def placing(self, competition: str, game: int, entrants: dict[str, str]) -> PlaceMatch:
        """The command that gives the outcome to a game. `entrants` has the name of each side's entrant."""
        winner, score, void = self.outcome()
        first = entrants[next(iter(self.squads))]
        return PlaceMatch(
            competition,
            game,
            FromMatch(self.session, self.number, self.state.version, first),
            winner=winner and entrants[winner],
            score={entrants[side]: points for side, points in score.items()} if score else None,
            void=void,
            local_time=self.local_time,
            ruled=self.award is not None,
        )

    def is_copy_of(self, other: "PlayedMatch") -> bool:
        """Whether the two are one match. Either log may lack a part of it."""
        if self.session == other.session:
            return self.number == other.number
        return self.copy.is_same_match(other.copy)

    def _won_by(self, winner: str | None) -> Outcome:
        """A ruling that overturns the score leaves none."""
        played = self.standing
        if winner is not None and winner not in self.squads:
            winner = next((each.team for each in played.players if each.account == winner), None)
            if winner is None:
                raise MatchlogError("unusable_match", f"The winner of {self.title} is neither of its sides.")
        # The recount of a claimed match covers only a part of it.
        points = played.server_score if played.verdict == "claimed" else played.score
        points = points or {each.account: each.score for each in played.players if each.score is not None}
        if not points.keys() >= self.squads.keys():
            return Outcome(winner)
        score = {side: points[side] for side in self.squads}
        ahead = [side for side in score if score[side] == max(score.values())]
        return Outcome(winner, score if len(ahead) == 2 or ahead == [winner] else None)


class MatchReader:
    """Replays each session once for each version that is asked for."""

    def __init__(self, store: Store, registry: Registry) -> None:
        self.store = store
        self.registry = registry
        self._read: dict[tuple[str, int], list[PlayedMatch]] = {}

    def matches(self, session: str, version: int | None = None) -> list[PlayedMatch]:
        latest = self.store.existing_head(session).version
        version = min(version or latest, latest)
        if (session, version) not in self._read:
            replay = Replay(self.store, self.registry, session, [Appearances, RosterChecks])
            replay.advance(version)
            listed = replay.state[MatchHistory].listed()
            self._read[session, version] = [PlayedMatch(session, each, replay.state) for each in listed]
        return self._read[session, version]

    def match(self, session: str, number: int, version: int | None = None) -> PlayedMatch:
        matches = self.matches(session, version)
        if not 1 <= number <= len(matches):
            raise MatchlogError(
                "unknown_match", f"There is no match {number} in {quoted(session)}, which has {len(matches)}."
            )
        return matches[number - 1]
