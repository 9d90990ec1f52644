"""Who is in each slot. Slots are reused, and only some games give players an id."""

from matchlog.engine.events.play import ScoreReset
from matchlog.engine.events.roster import PlayerIdentified
from matchlog.games.id_tech3 import grammar, titles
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

    def name_in(self, slot: int) -> str | None:
        """None while no line has given the name."""
        member = self.in_slot(slot)
        return member.name if member and member.name != _stand_in_name(slot) else None

    def seen(self, slot: int, name: str | None = None) -> Member:
        """The player in a slot, who may have connected before the log starts."""
        member = self.in_slot(slot)
        if member is None:
            return self._seat(slot, name or _stand_in_name(slot), None, None, bot=False, inferred=True)
        if name and member.name == _stand_in_name(slot):
            self._out.rename(member, name)
        return member

    def connect(self, slot: int) -> None:
        """Some games write no line with the newcomer's name, so the slot must not keep its last player."""
        if (member := self.in_slot(slot)) and not member.present:
            del self._memory.slots[slot]

    def change_team(self, body: str) -> bool:
        if found := grammar.TEAM_CHANGE.fullmatch(body):
            self._out.move(self.seen(int(found[1])), None if found[2] == "FREE" else found[2].lower())
        return found is not None

    def userinfo(self, body: str) -> bool:
        if (found := grammar.USERINFO.fullmatch(body)) is None:
            return False
        slot, text = int(found[1]), found[2]
        is_servers = body.startswith("ClientUserinfoChanged")
        userinfo = grammar.userinfo(text) if is_servers else self._as_typed(slot, text)
        if "n" in userinfo:
            self._describe(slot, userinfo)
        return "n" in userinfo

    def _as_typed(self, slot: int, text: str) -> dict[str, str]:
        """Urban Terror first logs what the client sent. Its own line follows, with no spaces in the name."""
        sent = grammar.info(text)
        if "name" not in sent:
            return {}
        known = self.in_slot(slot)
        userinfo = {
            "n": known.name if known and known.present and known.name else sent["name"].replace(" ", "")
        }
        if text.lower().count("\\cl_guid\\") == 1:
            userinfo["id"] = sent.get("cl_guid", "")
        if "skill" in sent and not sent.get("cl_guid"):
            userinfo["skill"] = sent["skill"]
        return userinfo

    def admit(self, slot: int, name: str, team: str | None, bot: bool) -> None:
        self.disconnect(slot)
        self._seat(slot, name, None, team, bot=bot, inferred=True)

    def _describe(self, slot: int, userinfo: dict[str, str]) -> None:
        """Joins, renames and team moves all show only as this line, which also repeats unchanged."""
        name = userinfo["n"]
        guid = userinfo.get("id", userinfo.get("cl_guid", ""))
        account = guid.upper() if grammar.GUID.fullmatch(guid) else None
        team = titles.team_of(self._memory.game, userinfo.get("t", ""))
        member = self.in_slot(slot)
        if member and member.present and account and member.account not in (None, account):
            self.disconnect(slot)
        if member is None or not member.present:
            member = self._seat(slot, name, account, team, bot="skill" in userinfo, inferred=False)
            if self._memory.game == "urbanterror" and self._memory.first_kill_ms is not None:
                # A score there outlasts a change of team, but not a new connection.
                self._out.emit(ScoreReset(member.number))
            return
        if account and member.account is None and self._out.roster.find(account) is None:
            self._out.emit(PlayerIdentified(member.number, self._out.personal(account)))
        self._out.rename(member, name)
        if "t" in userinfo:
            self._out.move(member, team)

    def disconnect(self, slot: int) -> None:
        """The slot keeps its player for the rocket that is still in the air."""
        if (number := self._memory.carried.pop(slot, None)) is not None:
            self._out.leave(self._out.roster.members[number], "map_change")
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
                known = None
                account = None
            if account is None and name not in grammar.DEFAULT_NAMES:
                known = out.returning(name, bot)
            member = out.join(known, name, account=account, team=team, bot=bot, inferred=inferred)
        memory.slots = {held: number for held, number in memory.slots.items() if number != member.number}
        memory.slots[slot] = member.number
        return member


def _stand_in_name(slot: int) -> str:
    return f"Client {slot}"
