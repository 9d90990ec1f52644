"""Who is in each slot. Slots are reused, and only some games give players an id."""

from matchlog.engine.events.roster import PlayerIdentified
from matchlog.games.id_tech3 import grammar
from matchlog.games.id_tech3.memory import IdTech3Memory
from matchlog.games.recorder import Recorder
from matchlog.projections.roster import Member


class Clients:
    def __init__(self, out: Recorder, memory: IdTech3Memory) -> None:
        self._out = out
        self._memory = memory

    def in_slot(self, slot: int) -> Member | None:
        number = self._memory.slots.get(slot)
        return None if number is None else self._out.roster.members[number]

    def seen(self, slot: int, name: str | None = None) -> Member:
        """For a log that starts after the player connected."""
        member = self.in_slot(slot)
        if member is None:
            member = self._seat(slot, name or f"Client {slot}", None, None, bot=False, inferred=True)
        return member

    def admit(self, slot: int, name: str, team: str | None, bot: bool) -> None:
        self.disconnect(slot)
        self._seat(slot, name, None, team, bot=bot, inferred=True)

    def describe(self, slot: int, userinfo: dict[str, str]) -> Member:
        """Joins, renames and team moves all show only as this line, which also repeats unchanged."""
        name = userinfo.get("n", userinfo.get("name", ""))
        guid = userinfo.get("id", userinfo.get("cl_guid", ""))
        account = guid.upper() if grammar.GUID.fullmatch(guid) else None
        team = grammar.TEAMS.get(userinfo.get("t", ""))
        member = self.in_slot(slot)
        if member and member.present and account and member.account not in (None, account):
            self.disconnect(slot)
        if member is None or not member.present:
            return self._seat(slot, name, account, team, bot="skill" in userinfo, inferred=False)
        if account and member.account is None and self._out.roster.find(account) is None:
            self._out.emit(PlayerIdentified(member.number, self._out.personal(account)))
        self._out.rename(member, name)
        if "t" in userinfo:
            self._out.move(member, team)
        return member

    def disconnect(self, slot: int) -> None:
        """The slot keeps its player for the rocket that is still in the air."""
        if (number := self._memory.carried.pop(slot, None)) is not None:
            self._out.leave(self._out.roster.members[number])
        elif member := self.in_slot(slot):
            self._out.leave(member)

    def start_game(self) -> None:
        """Everyone connects again on each map, with no disconnect before it."""
        self.drop_carried()
        present = self._out.roster.present
        self._memory.carried = {
            slot: number for slot, number in self._memory.slots.items() if number in present
        }
        self._memory.slots = {}

    def drop_carried(self) -> None:
        for number in self._memory.carried.values():
            self._out.leave(self._out.roster.members[number], "map_change")
        self._memory.carried = {}

    def speaker(self, line: str) -> tuple[Member | None, str]:
        """`name: text`, where both may hold a colon."""
        names = {member.name for member in self._out.roster.present.values() if member.name}
        name = max((name for name in names if line.startswith(f"{name}: ")), key=len, default="")
        member = self._out.present_named(name) if name else None
        return (member, line[len(name) + 2 :]) if member else (None, line)

    def _seat(
        self, slot: int, name: str, account: str | None, team: str | None, *, bot: bool, inferred: bool
    ) -> Member:
        out, memory = self._out, self._memory
        known = out.roster.find(account) if account else None
        before = out.roster.members.get(memory.carried.pop(slot, 0))
        if before and (before is known or (known is None and (before.name == name or inferred))):
            member = before
            if not inferred:
                out.rename(member, name)
                out.move(member, team)
        else:
            if before:
                out.leave(before, "map_change")
            if known and known.number in memory.carried.values():
                memory.carried = {
                    held: number for held, number in memory.carried.items() if number != known.number
                }
                out.leave(known, "map_change")
            if known and known.present:
                # Two copies of the game can share one key file, and so one id.
                known = account = None
            if account is None and name not in grammar.DEFAULT_NAMES:
                known = out.returning(name, bot)
            member = out.join(known, name, account=account, team=team, bot=bot, inferred=inferred)
        memory.slots = {held: number for held, number in memory.slots.items() if number != member.number}
        memory.slots[slot] = member.number
        return member
