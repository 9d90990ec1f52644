"""Joining, leaving and changing team."""

from collections.abc import Iterator

from matchlog.commands.fields import Account, Label, Name, Squad
from matchlog.engine.context import Context
from matchlog.engine.display import Sentence
from matchlog.engine.errors import Refusal, quoted
from matchlog.engine.events.base import Event, Personal
from matchlog.engine.events.roster import (
    EVENTS,
    ChatSent,
    PlayerIdentified,
    PlayerJoined,
    PlayerLeft,
    PlayerMoved,
    PlayerRenamed,
)
from matchlog.engine.system import Command, System
from matchlog.projections.roster import DISPLAY, Member, Roster, RosterListing

MAX_PRESENT = 20_000


def known_player(context: Context, account: str) -> Member:
    """Someone who has left is still known: a game can report a last kill after the leave."""
    member = context.state[Roster].find(account)
    if member is None:
        raise Refusal("unknown_player", f"The player {quoted(account)} has not joined this session.")
    return member


class Join(Command, frozen=True, tag="join"):
    player: Account
    name: Name | None = None
    team: Label | None = None
    squad: Squad | None = None
    clan: Name | None = None
    bot: bool = False

    def decide(self, context: Context) -> Iterator[Event]:
        roster = context.state[Roster]
        member = roster.find(self.player)
        if member is None and self.player.startswith("#") and self.player[1:].isdigit():
            raise Refusal(
                "reserved_account", f"{quoted(self.player)} is reserved for players who have no account."
            )
        known = member or Member(roster.next_number)
        name = context.personal(self.name) if self.name and self.name != known.name else None
        clan = context.personal(self.clan) if self.clan not in (None, known.clan) else None
        if member is None or not member.present:
            if len(roster.present) >= MAX_PRESENT:
                raise Refusal("session_full", f"A session holds at most {MAX_PRESENT:,} players at once.")
            account = None if member else context.personal(self.player)
            yield PlayerJoined(known.number, account, name, self.team, self.squad, clan, self.bot)
            return
        if name:
            yield PlayerRenamed(member.number, name)
        if clan or (self.bot and not member.bot):
            yield PlayerIdentified(member.number, clan=clan, bot=self.bot)
        yield from _moved(member, self.team or member.team, self.squad)


class Leave(Command, frozen=True, tag="leave"):
    player: Account

    def decide(self, context: Context) -> Iterator[Event]:
        member = known_player(context, self.player)
        if member.present:
            yield PlayerLeft(member.number)


class Move(Command, frozen=True, tag="move"):
    """The game reports a change of team. `by` is the admin who made it, if one did."""

    player: Account
    team: Label | None
    squad: Squad | None = None
    by: Label | None = None

    def decide(self, context: Context) -> Iterator[Event]:
        member = known_player(context, self.player)
        if not member.present:
            raise Refusal(
                "player_absent", f"The player {quoted(self.player)} has left, so cannot change team."
            )
        return _moved(member, self.team, self.squad, context.personal(self.by) if self.by else None)


def _moved(
    member: Member, team: str | None, squad: int | str | None, by: Personal | None = None
) -> Iterator[Event]:
    """Squads belong to teams, so a change of team without one leaves the player in none."""
    if team != member.team or squad not in (None, member.squad):
        yield PlayerMoved(member.number, team, squad, by=by)


SENTENCES = (
    Sentence(PlayerJoined, "{player} joined", [" {team}"]),
    Sentence(PlayerLeft, "{player} left", [" ({reason})"]),
    Sentence(PlayerMoved, "{player} moved to {team}", [", squad {squad}"]),
    Sentence(PlayerMoved, "{player} moved", [", squad {squad}"]),
    Sentence(ChatSent, "{player}: {text}"),
    Sentence(ChatSent, "{text}"),
)
SYSTEM = System(
    "roster", EVENTS, [Join, Leave, Move], [Roster, RosterListing], displays=[DISPLAY], sentences=SENTENCES
)
