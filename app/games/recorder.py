"""Where a reader puts what it finds."""

import re

from msgspec.structs import force_setattr

from matchlog.engine.digests import conceal
from matchlog.engine.draft import Draft
from matchlog.engine.events.base import Event, Personal
from matchlog.engine.events.roster import ChatSent, PlayerJoined, PlayerLeft, PlayerMoved, PlayerRenamed
from matchlog.projections.roster import Member, Roster

# No server holds this many, so the longest-standing player must have left without a line.
MAX_PRESENT = 512

_ADDRESS = re.compile(r"(?<![\d.])\d{1,3}(?:\.\d{1,3}){3}(?::\d{1,5})?(?!\d)")
# Players paste `connect ...; password ...`, and admins log in to plugins through chat.
_SECRET = re.compile(
    r"(?i)(^\s*[!./@\\](?:sm_)?(?:rcon|login|auth|register|pw|pass)\b|password\b(?=[ :=])).+"
)


class Recorder:
    """Stamps each event with the line being read and its time, and keeps the roster up to date."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.roster = draft.state[Roster]
        self.text = draft.state.text
        self.line = 0
        self.at_ms = draft.last_ms
        self.now_ms = 0
        """The present as `watch` reckons it, for lines that have no time."""

    def emit(self, event: Event, line: int | None = None) -> None:
        """`line` is for an event whose meaning only a later line has told."""
        force_setattr(event, "at_ms", self.at_ms)
        force_setattr(event, "line", line or self.line)
        self.draft.add(event)

    def personal(self, text: str) -> Personal:
        row = conceal(text, self.draft.store.new_salt())
        self.draft.keep(row)
        return Personal(row.digest)

    def join(
        self,
        returning: Member | None,
        name: str,
        *,
        account: str | None = None,
        team: str | None = None,
        bot: bool = False,
        inferred: bool = False,
    ) -> Member:
        if len(self.roster.present) >= MAX_PRESENT:
            self.leave(next(iter(self.roster.present.values())))
        number = returning.number if returning else self.roster.next_number
        new_account = self.personal(account) if account and not returning else None
        new_name = None if returning and returning.name == name else self.personal(name)
        self.emit(PlayerJoined(number, new_account, new_name, team, bot=bot, inferred=inferred))
        return self.roster.members[number]

    def returning(self, name: str, bot: bool) -> Member | None:
        """Someone with no account who left under this name. Nothing better says that they are back."""
        for member in reversed(self.roster.ever_named(name)):
            if not member.present and member.account is None and (member.name, member.bot) == (name, bot):
                return member
        return None

    def present_named(self, name: str) -> Member | None:
        named = [member for member in self.roster.present.values() if member.name == name]
        return named[0] if len(named) == 1 else None

    def leave(self, member: Member, reason: str | None = None) -> None:
        if member.present:
            self.emit(PlayerLeft(member.number, reason))

    def everyone_leaves(self) -> None:
        for member in list(self.roster.present.values()):
            self.leave(member, "map_change")

    def rename(self, member: Member, name: str) -> None:
        if name != member.name:
            self.emit(PlayerRenamed(member.number, self.personal(name)))

    def move(self, member: Member, team: str | None, inferred: bool = False) -> bool:
        if team == member.team:
            return False
        self.emit(PlayerMoved(member.number, team, inferred=inferred))
        return True

    def chat(self, member: Member | None, text: str, audience: str, certain: bool = True) -> None:
        """Chat is not `certain` if someone else could have made its line, and then it commands nothing."""
        text = _SECRET.sub(r"\1 [hidden]", _ADDRESS.sub("[address]", text))
        chat = ChatSent(member.number if member else None, self.personal(text), audience)
        self.emit(chat)
        if member and certain:
            self.obey(chat, member.number)

    def obey(self, chat: ChatSent, player: int) -> None:
        """Only a recorder of live play runs the commands in chat."""
