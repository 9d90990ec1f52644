"""Running a match, and ruling on one."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from matchlog.commands.fields import Account, Label, Points
from matchlog.commands.roster import known_player
from matchlog.engine.context import Context
from matchlog.engine.display import Display, Sentence
from matchlog.engine.errors import Refusal, quoted
from matchlog.engine.events import equipment, roles
from matchlog.engine.events.base import Event
from matchlog.engine.events.matches import (
    EVENTS,
    MatchEnded,
    MatchPaused,
    MatchRestarted,
    MatchResumed,
    MatchRuled,
    MatchStarted,
    RoundEnded,
    RoundsRolledBack,
    RoundStarted,
    ScoreReported,
)
from matchlog.engine.events.play import EVENTS as PLAY_EVENTS
from matchlog.engine.events.play import (
    DeathFeigned,
    KillAssisted,
    ObjectiveReached,
    PlayerDamaged,
    PlayerKilled,
)
from matchlog.engine.system import Command, System
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.matches.layout import matches_layout, scoreboard_layout
from matchlog.projections.matches.model import Match
from matchlog.projections.matches.report import Matches
from matchlog.projections.matches.team_score import sides_of
from matchlog.projections.roster import Roster
from matchlog.projections.scoreboard import Scoreboard
from matchlog.projections.superseded import Superseded


def _running(context: Context) -> Match:
    match = context.state[MatchHistory].live
    if match is None:
        raise Refusal("no_match", "No match is running: the last one has ended, so send start_match first.")
    return match


def _refuse_during_a_fight(context: Context) -> None:
    match = context.state[MatchHistory].live
    if match and match.is_fight:
        raise Refusal("fight_running", f"Fight {match.number} is still running, so settle or void it first.")


def _team_or_player(context: Context, match: Match, winner: str | None) -> tuple[str | None, int | None]:
    """An account is personal data, so a winner who is a player is stored by number."""
    member = context.state[Roster].find(winner) if winner else None
    if member is None or winner in sides_of(match):
        return winner, None
    return None, member.number


class Kill(Command, frozen=True, tag="kill"):
    """`killer` is null for a death by the world."""

    killer: Account | None
    victim: Account
    weapon: Label | None = None
    headshot: bool = False

    def decide(self, context: Context) -> list[Event]:
        killer = None if self.killer is None else known_player(context, self.killer).number
        return [PlayerKilled(killer, known_player(context, self.victim).number, self.weapon, self.headshot)]


class StartMatch(Command, frozen=True, tag="start_match"):
    map: Label | None = None
    mode: Label | None = None
    rounds: Annotated[int, Meta(ge=1, le=10**6)] | None = None
    rounds_played: Annotated[int, Meta(ge=0, le=10**6)] = 0

    def decide(self, context: Context) -> Iterator[Event]:
        _refuse_during_a_fight(context)
        yield MatchStarted(self.map, self.mode, self.rounds, self.rounds_played)


class EndMatch(Command, frozen=True, tag="end_match"):
    """`winner` and the keys of `score` are teams or players."""

    winner: Label | None = None
    score: dict[Label, Points] | None = None

    def decide(self, context: Context) -> Iterator[Event]:
        _refuse_during_a_fight(context)
        match = _running(context)
        if not (match.announced or match.has_content):
            raise Refusal("no_match", "No match is running, so send start_match first.")
        team_score = {}
        for holder, points in (self.score or {}).items():
            _, player = _team_or_player(context, match, holder)
            if player is None:
                team_score[holder] = points
            else:
                yield ScoreReported(player, points)
        yield MatchEnded(*_team_or_player(context, match, self.winner), team_score or None)


class StartRound(Command, frozen=True, tag="start_round"):
    def decide(self, context: Context) -> Iterator[Event]:
        _running(context)
        yield RoundStarted()


class EndRound(Command, frozen=True, tag="end_round"):
    winner: Label | None = None
    margin: Annotated[int, Meta(ge=0, le=10**12)] | None = None

    def decide(self, context: Context) -> Iterator[Event]:
        yield RoundEnded(*_team_or_player(context, _running(context), self.winner), margin=self.margin)


class ReportScore(Command, frozen=True, tag="report_score"):
    player: Account
    score: Points

    def decide(self, context: Context) -> Iterator[Event]:
        yield ScoreReported(known_player(context, self.player).number, self.score)


def _paused(match: Match) -> bool:
    return any(pause.until_ms is None for pause in match.attempt.pauses[-1:])


class Pause(Command, frozen=True, tag="pause"):
    """`team` and `player` say who asked for it."""

    team: Label | None = None
    player: Account | None = None

    def decide(self, context: Context) -> Iterator[Event]:
        player = None if self.player is None else known_player(context, self.player).number
        if not _paused(_running(context)):
            yield MatchPaused(team=self.team, player=player)


class Resume(Command, frozen=True, tag="resume"):
    def decide(self, context: Context) -> Iterator[Event]:
        if _paused(_running(context)):
            yield MatchResumed()


class Rule(Command, frozen=True, tag="rule"):
    """A referee's ruling. It is shown beside the recount, and changes no figure."""

    match: int
    by: Label
    reason: Annotated[str, Meta(min_length=1, max_length=4000)]
    winner: Label | None = None
    void: bool = False

    def decide(self, context: Context) -> Iterator[Event]:
        if context.state[Superseded].is_superseded:
            raise Refusal(
                "session_superseded", "This session's log was read again, so rule in the new session."
            )
        matches = context.state[MatchHistory].listed()
        if not 1 <= self.match <= len(matches):
            raise Refusal("unknown_match", f"There is no match {self.match}: the session has {len(matches)}.")
        if self.void and self.winner is not None:
            raise Refusal("contradictory_ruling", "A ruling names a winner or voids the match, not both.")
        team, player = self._winner_in(matches[self.match - 1], context.state[Roster])
        by, reason = context.personal(self.by), context.personal(self.reason)
        yield MatchRuled(self.match, by, reason, team, player, self.void)

    def _winner_in(self, match: Match, roster: Roster) -> tuple[str | None, int | None]:
        """The winner as a referee would type it: a side, a team's name, an account or a player's name."""
        if self.winner is None:
            return None, None
        sides, typed = sides_of(match), self.winner.casefold()
        if self.winner in sides:
            return self.winner, None
        if member := roster.find(self.winner):
            return None, member.number
        teams = [
            side for side in sides if typed in (side.casefold(), match.team_names.get(side, "").casefold())
        ]
        players = [player for player, entrant in match.entrants.items() if entrant.name.casefold() == typed]
        if len(teams) == 1:
            return teams[0], None
        if not teams and len(players) == 1:
            return None, players[0]
        # A match that nobody turned up for has no teams to check against.
        if not sides and not match.entrants:
            return self.winner, None
        choices = "".join(f"{quoted(match.team_names.get(side, side))}, " for side in sides)
        raise Refusal(
            "unknown_winner",
            f"{quoted(self.winner)} does not name one winner of match {self.match}: "
            f"give {choices}{'or ' if choices else ''}a player's account.",
        )


_WON = (", won by {winner}", ", won by {winning_player}", ": {score}")
_RULED = (
    ": void{void:if}",
    ": awarded to {winner}",
    ": awarded to {winning_player}",
    ", by {by}",
    ": {reason}",
)
SENTENCES = (
    Sentence(
        PlayerKilled,
        "{killer} killed {victim}",
        [" with {weapon}", " (headshot){headshot:if}"],
        when=lambda kill: kill["killer"] != kill["victim"],
    ),
    Sentence(PlayerKilled, "{victim} died", [" by {weapon}"]),
    Sentence(DeathFeigned, "{victim} feigned death, shot by {killer}", [" with {weapon}"], in_feed=False),
    Sentence(KillAssisted, "{player} helped to kill {victim}", in_feed=False),
    Sentence(PlayerDamaged, "{attacker} hurt {victim}", [" for {damage}", " with {weapon}"], in_feed=False),
    Sentence(equipment.PlayerBlinded, "{attacker} blinded {victim}", in_feed=False),
    Sentence(roles.PlayerHealed, "{healer} healed {patient} for {healing}", in_feed=False),
    Sentence(roles.ChargeUsed, "{player} used a charge", [" of {weapon}"]),
    Sentence(ObjectiveReached, "{objective:words}", [" by {players}", " for {team}"]),
    Sentence(MatchStarted, "A match started", [" on {map}", " ({mode})"]),
    Sentence(MatchRestarted, "The match restarted"),
    Sentence(MatchEnded, "The match ended", _WON),
    Sentence(MatchPaused, "The match is paused", [" by {player}"]),
    Sentence(MatchResumed, "The match goes on"),
    Sentence(MatchRuled, "Ruling on match {match}", _RULED),
    Sentence(RoundEnded, "The round ended", _WON),
    Sentence(RoundsRolledBack, "A round backup was loaded", [" at {score}"]),
)
SYSTEM = System(
    "matches",
    EVENTS + PLAY_EVENTS + roles.EVENTS + equipment.EVENTS,
    [Kill, StartMatch, EndMatch, StartRound, EndRound, ReportScore, Pause, Resume, Rule],
    [Scoreboard, Matches, Superseded],
    displays=[
        Display(Scoreboard, "Scoreboard", layout=scoreboard_layout, live_options={"figures": False}),
        Display(Matches, "Matches", layout=matches_layout),
    ],
    sentences=SENTENCES,
)
