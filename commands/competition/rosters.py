"""Setting who may play for an entrant, and from when."""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta, Struct

from matchlog.commands.competition.calendar import local_time_of
from matchlog.commands.competition.lookup import known_competition, known_entrant
from matchlog.commands.fields import Account, Label
from matchlog.engine.context import Context
from matchlog.engine.errors import Refusal, quoted
from matchlog.engine.events.base import Event
from matchlog.engine.events.competition import RosterPlace, RosterSet
from matchlog.engine.system import Command
from matchlog.projections.accounts import canonical
from matchlog.projections.competition.rosters import Membership, account_key

MAX_ROSTER = 500


class Dated(Struct, frozen=True, forbid_unknown_fields=True):
    account: Account
    since: Label | None = None
    until: Label | None = None


def _membership(given: str | Dated) -> Membership:
    dated = Dated(given) if isinstance(given, str) else given
    if not (account := canonical(dated.account.strip())):
        raise Refusal("bad_account", "An account cannot be blank.")
    since, until = (day and local_time_of(day) for day in (dated.since, dated.until))
    if since and until and until <= since:
        raise Refusal("bad_date", f"{quoted(account)} must join before leaving, not on {since} and {until}.")
    return Membership(account, since, until)


def _ended(roster: list[Membership], day: str, keys: set[str]) -> list[Membership]:
    """The roster without these accounts from `day` on."""
    return [
        each._replace(until=min(day, each.until or day)) if account_key(each.account) in keys else each
        for each in roster
        if account_key(each.account) not in keys or (each.since or "") < day
    ]


class SetRoster(Command, frozen=True, tag="set_roster"):
    """Replaces an entrant's roster, or changes it `since` a day. Who joins then leaves other rosters."""

    competition: Label
    entrant: Label
    accounts: Annotated[tuple[Account | Dated, ...], Meta(max_length=MAX_ROSTER)]
    since: Label | None = None

    def decide(self, context: Context) -> Iterator[Event]:
        competition = known_competition(context.state, self.competition)
        entrant = known_entrant(competition, self.entrant)
        given = list(dict.fromkeys(map(_membership, self.accounts)))
        rosters = {entrant: given}
        if self.since:
            day = local_time_of(self.since)
            before = competition.rosters.get(entrant, [])
            present = {account_key(each.account) for each in before if each.holds_at(day)}
            keys = {account_key(each.account) for each in given}
            joining = [
                each._replace(since=each.since or day)
                for each in given
                if account_key(each.account) not in present
            ]
            rosters = {
                other: _ended(roster, day, keys - present) for other, roster in competition.rosters.items()
            }
            rosters[entrant] = _ended(before, day, present - keys) + joining
        for owner, roster in rosters.items():
            if roster != competition.rosters.get(owner, []):
                places = (
                    RosterPlace(context.personal(each.account), each.since, each.until) for each in roster
                )
                yield RosterSet(self.competition, owner, tuple(places))
