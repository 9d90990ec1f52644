"""Flag captures in Quake 3, whose log has no line for them: only that a player touched a flag.

The game lets a player touch their own flag in two cases: to return it when it lies dropped, and
to capture while it stands at its base. A dropped flag can also slide into a pit and go home
unlogged, so a carrier's touch soon after a drop is in doubt until a later line settles it.
"""

from matchlog.engine.events.play import ObjectiveReached
from matchlog.games.id_tech3.memory import Flag, IdTech3Memory, Touch
from matchlog.games.recorder import Recorder
from matchlog.projections.roster import Member

_RETURNS_AFTER_MS = 30_000
# A flag is not dropped by a `kill` command, nor into a pit, so it goes straight home.
_DEATHS_THAT_RETURN = ("MOD_SUICIDE", "MOD_TRIGGER_HURT")


class Flags:
    def __init__(self, out: Recorder, memory: IdTech3Memory) -> None:
        self._out = out
        self._memory = memory

    def touch(self, member: Member, colour: str) -> None:
        out, flags = self._out, self._memory.flags
        if member.team != colour:
            # Nobody can take a flag from its carrier, so it had gone back to its base.
            if (flag := flags.get(colour)) and flag.doubt:
                self._capture(flag.doubt)
            flags[colour] = Flag(member.number)
            out.emit(ObjectiveReached("flag_taken", member.team, (member.number,)))
            return
        own = flags.pop(colour, None)
        touch = Touch(member.number, colour, out.line)
        carried = next((other for other, flag in flags.items() if flag.carrier == member.number), None)
        self._memory.last_touch = touch
        if carried is None:
            out.emit(ObjectiveReached("flag_returned", colour, (member.number,)))
        elif own and own.carrier is None and out.at_ms - own.dropped_at_ms <= _RETURNS_AFTER_MS:
            flags[carried].doubt = touch
            out.emit(ObjectiveReached("flag_touched", colour, (member.number,)))
        else:
            del flags[carried]
            self._capture(touch)

    def drop(self, player: int, cause: str | None) -> None:
        memory = self._memory
        for colour, flag in list(memory.flags.items()):
            if flag.carrier == player:
                if flag.doubt:
                    memory.doubts.append(flag.doubt)
                if cause in _DEATHS_THAT_RETURN:
                    del memory.flags[colour]
                else:
                    memory.flags[colour] = Flag(None, self._out.at_ms)

    def reach_limit(self) -> None:
        """The last touch brought its team to the capture limit, which can leave one reading of its doubts."""
        memory = self._memory
        if memory.last_touch is None:
            return
        team = memory.last_touch.team
        for flag in memory.flags.values():
            if flag.doubt == memory.last_touch:
                self._capture(memory.last_touch)
        doubts = [touch for touch in memory.doubts if touch.team == team]
        if memory.captures.get(team, 0) + len(doubts) == memory.capture_limit:
            for touch in doubts:
                self._capture(touch)

    def _capture(self, touch: Touch) -> None:
        self._memory.captures[touch.team] = self._memory.captures.get(touch.team, 0) + 1
        self._out.emit(ObjectiveReached("flag_captured", touch.team, (touch.player,), True), touch.line)
