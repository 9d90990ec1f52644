"""Who a `name<userid><id><team>` is. One player can show several ids, and userids are reused."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from matchlog.engine.events.roster import PlayerIdentified
from matchlog.games.half_life import grammar
from matchlog.games.half_life.memory import HalfLifeMemory
from matchlog.games.half_life.sides import Sides
from matchlog.games.recorder import MAX_PRESENT, Recorder
from matchlog.projections.accounts import steam_account
from matchlog.projections.roster import Member

# A grenade can land, and a death be logged, after its player has left.
_LATE_LINE_MS = 30_000
_LEAVE_REASONS = {"banned": "banned", "kick": "kicked", "timed": "timed_out"}


class Token(NamedTuple):
    name: str
    userid: int
    id: str
    account: str | None
    team: str | None


@lru_cache(maxsize=4096)
def parse(text: str) -> Token:
    found = grammar.TOKEN.fullmatch(text)
    assert found, "the patterns that cut out a player accept only what this one does"
    return Token(found[1], int(found[2]), found[3], steam_account(found[3]), grammar.team(found[4] or ""))


class Players:
    def __init__(
        self, out: Recorder, memory: HalfLifeMemory, sides: Sides, hint: Callable[[Token], None]
    ) -> None:
        self._out = out
        self._memory = memory
        self._sides = sides
        self._hint = hint

    def acting(self, text: str) -> Member:
        """A player in a line of play, who is taken to be present and in the team shown."""
        token = parse(text)
        member = self._out.roster.present.get(self._memory.userids.get(token.userid, 0))
        if (
            member
            and member.name == token.name
            and member.account == token.account
            and member.team == token.team
        ):
            return member
        member = self._find(token)
        left_at_ms = member.left_at_ms if member and token.userid in self._memory.userids else None
        if member and left_at_ms is not None and self._out.at_ms - left_at_ms <= _LATE_LINE_MS:
            return member
        member = self._present(token, member, token.team, inferred=True)
        if token.team is not None:
            self._move(member, token.team, inferred=True)
        return member

    def named(self, text: str) -> Member | None:
        """A player whom a line only mentions. A kicked bot is mentioned under a LAN id."""
        token = parse(text)
        by_userid = self._out.roster.members.get(self._memory.userids.get(token.userid, 0))
        return by_userid if by_userid and by_userid.name == token.name else self._find(token)

    def arrive(self, text: str, connecting: bool) -> None:
        token = parse(text)
        # The account follows in a moment, and says whether this is someone known.
        if not (connecting and token.id == "STEAM_ID_PENDING"):
            self._present(token, self._find(token, connecting), None, inferred=False)

    def admit(self, token: Token) -> None:
        self._present(token, self._find(token, connecting=True), None, inferred=True)

    def leave(self, text: str, said: str) -> None:
        token = parse(text)
        member = self._find(token)
        if member is None and token.team is not None:
            member = self._present(token, None, token.team, inferred=True)
        if member:
            # The reason is free text, which can hold an address.
            reason = next((code for word, code in _LEAVE_REASONS.items() if word in said.lower()), None)
            self._out.leave(member, reason)
            self._sides.forget(member)

    def switch(self, text: str, team: str | None) -> None:
        token = parse(text)
        member = self._find(token)
        if team is not None or (member and member.present):
            self._hint(token._replace(team=team))
            self._move(self._present(token, member, token.team, inferred=True), team, inferred=False)

    def _move(self, member: Member, team: str | None, inferred: bool) -> None:
        if self._out.move(member, team, inferred):
            self._sides.note(member, inferred)

    def _find(self, token: Token, connecting: bool = False) -> Member | None:
        roster, bot = self._out.roster, token.id == "BOT"
        holder = roster.members.get(self._memory.userids.get(token.userid, 0))
        if token.account:
            pending = holder and holder.account is None and not holder.bot and holder.name == token.name
            return roster.find(token.account) or (holder if pending else None)
        if holder and token.id == "<none>" and holder.name == token.name:
            return holder
        if (
            holder
            and holder.bot == bot
            and (holder.name == token.name or (holder.present and not connecting))
        ):
            return holder
        has_own_userid = token.userid >= 0 and token.id in ("BOT", "STEAM_ID_LAN", "VALVE_ID_LAN")
        namesake = None if has_own_userid else self._out.present_named(token.name)
        return namesake or self._out.returning(token.name, bot)

    def _present(self, token: Token, member: Member | None, team: str | None, inferred: bool) -> Member:
        out, userids = self._out, self._memory.userids
        self._hint(token)
        holder = out.roster.present.get(userids.get(token.userid, 0))
        if holder and holder is not member and not inferred:
            out.leave(holder)
        if member is None or not member.present:
            bot = token.id in ("BOT", "<none>")
            member = out.join(
                member, token.name, account=token.account, team=team, bot=bot, inferred=inferred
            )
            self._sides.note(member, inferred)
        if token.account and member.account is None:
            out.emit(PlayerIdentified(member.number, out.personal(token.account)))
        out.rename(member, token.name)
        if token.userid >= 0 and userids.get(token.userid) != member.number:
            self._assign(token.userid, member)
        return member

    def _assign(self, userid: int, member: Member) -> None:
        memory = self._memory
        memory.userids = {held: number for held, number in memory.userids.items() if number != member.number}
        if len(memory.userids) > 2 * MAX_PRESENT:
            memory.keep_only(self._out.roster.present)
        memory.userids[userid] = member.number
