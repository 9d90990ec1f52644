"""Flag captures in Quake 3, whose log has no line for them: only that a player touched a flag.

The game lets a player touch their own flag in two cases: to return it when it lies dropped,
and to capture while it stands at its base.
"""

from matchlog.engine.events.play import ObjectiveReached
from matchlog.games.id_tech3.memory import Flag
from matchlog.games.recorder import Recorder
from matchlog.projections.roster import Member

_RETURNS_AFTER_MS = 30_000
# A flag is not dropped by a `kill` command, nor into a pit, so it goes straight home.
_DEATHS_THAT_RETURN = ("MOD_SUICIDE", "MOD_TRIGGER_HURT")


def touch(out: Recorder, flags: dict[str, Flag], member: Member, colour: str) -> None:
    if member.team != colour:
        flags[colour] = Flag(member.number)
        out.emit(ObjectiveReached("flag_taken", member.team, (member.number,)))
        return
    own = flags.pop(colour, None)
    lies_dropped = own and own.carrier is None and out.at_ms - own.dropped_at_ms <= _RETURNS_AFTER_MS
    carried = [other for other, flag in flags.items() if flag.carrier == member.number]
    if carried and not lies_dropped:
        del flags[carried[0]]
        out.emit(ObjectiveReached("flag_captured", member.team, (member.number,), capture=True))
    else:
        out.emit(ObjectiveReached("flag_returned", member.team, (member.number,)))


def drop(out: Recorder, flags: dict[str, Flag], player: int, cause: str | None) -> None:
    for colour, flag in list(flags.items()):
        if flag.carrier == player:
            if cause in _DEATHS_THAT_RETURN:
                del flags[colour]
            else:
                flags[colour] = Flag(None, out.at_ms)
