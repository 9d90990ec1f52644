"""The shapes of Half-Life log lines."""

import re


def _compile(pattern: str) -> re.Pattern[str]:
    """In a pattern, @ stands for an optional position. PLAYER is the word that `readings.py` leaves."""
    return re.compile(pattern.replace("@", r"(?: \[[-\d. ]{1,60}\])?"), re.ASCII)


_DATE = r"(\d\d/\d\d/\d{4} - \d\d:\d\d):(\d\d)(?:\.(\d{3}))?(?::| -) ?"
STAMP = _compile(rf"[ \t\0]*(?:L )?{_DATE}")
GLUED_STAMP = _compile(rf"L {_DATE}")
DATE = _compile(r"\d\d/\d\d/\d{4} - \d\d:\d\d:\d\d")
# What a terminal or a packet adds would hide how a line ends.
TRAILING_CODES = _compile(r"(?:\x1b\[[0-9;?]{0,20}[A-Za-z]|[\0\t\r]){1,8}$")
TELLING = _compile(
    r'Log file started \(file "|(?:Loading|Started) map "|World triggered "|Team "\w+" (?:triggered|scored) '
    r'|".{0,200}<-?\d{1,10}><[^"]{0,200}>"@ '
    r"(?:connected|entered|joined|switched|killed|attacked|triggered|say|changed|spawned)"
)

KILL = _compile(r'PLAYER@ with "([^"]{0,80})"(.*)')
WEAPON = _compile(r'suicide with "([^"]{0,80})"')
ATTACK = _compile(
    r'PLAYER@ with "([^"]{0,80})" \(damage "(\d{1,9})"\)'
    r'(?: \(damage_armor "\d++"\) |.*?)\(health "(-?\d{1,9})"\)'
    r'(?: \(armor "-?\d{1,9}"\) \(hitgroup "([\w ]{1,20})"\))?'
)
# Some games leave out the health, so the damage that was taken is not known.
UNCOUNTED_ATTACK = _compile(r'other |PLAYER with "[^"]{0,80}" \(damage "\d{1,9}"\)$')
TRIGGER = _compile(r'"([^"]{1,80})"(?: against PLAYER)?')
JOINED_TEAM = _compile(r'team "([^"]{0,40})"')
SWITCHED = _compile(r"from team <([^<>]{0,40})> to <([^<>]{0,40})>")
NEW_NAME = _compile(r'name to "(.*)"')
NOTES = _compile(r'(?:\([\w ]{1,40} "[^"]{0,200}"\) ?)+')

IGNORED = _compile(
    r"[Ss]erver cvars (?:start|end)|Server (?:shutdown|name is|say|is |logging)"
    r'|Started: |JSON_BEGIN\{|\}\}JSON_END|"\w+" ?: |\w+ projectile |Vote |Kick Vote |Founded spawns '
    r"|Your server (?:needs to be restarted|is out of date|will be restarted)|Bad Rcon: "
    r"|Tournament mode started|(?:Blue|Red) Team: |Addip: |Removeid: |Removeip: |Gamerules: "
    r'|Dropped .{0,200} from server|Player ".{0,300}" scored '
    r"|-{3,} ?Mapchange to |//|\s*path_goal |passtime_ball |Panacea check|Printing for client: "
    # A plugin's or a subsystem's own line, such as `[META] ...`, `STEAMAUTH: ...` or `get5_event: ...`.
    r"|\W{0,3}\[[^\]\"]{1,60}\]|<\w{1,30}> |(?!server_cvar)(?:[A-Z][A-Z\d]{2,30}|[A-Za-z\d]{1,30}_\w{1,40}): "
)
# The server writes these with no stamp, as the rest of the line before.
CONTINUATION = _compile(r'"\)$|(?:Blue|Red) Team: ')
IGNORED_VERBS = frozenset(
    """
    picked dropped has spawned STEAM acquired selected charged tell
    """.split()
)
# With no quote in a name and no bracket after the last one, such a line has no other reading.
PRICE_OR_IGNORED = _compile(
    r'"[^"]{1,200}+(?<=>)"(?:'
    r" money change \d++-(\d{1,9}) = \S++ \(tracked\) \(purchase: \w++\)"
    r'|(?! spawned as | picked up item "medkit_)'
    rf"(?: (?:{'|'.join(sorted(IGNORED_VERBS))}|sv_throw_\w++)"
    r'| money change \d++\+\d++ = \S++(?! \S++ \(acquire)|@ killed other "\w{1,80}+<\d{1,9}+>"@ with) [^>]*+)'
)
OBJECTIVES = {
    "Planted_The_Bomb": "bomb_planted",
    "Defused_The_Bomb": "bomb_defused",
    "Rescued_A_Hostage": "hostage_rescued",
    "Killed_A_Hostage": "hostage_killed",
    "Assassinated_The_VIP": "vip_killed",
    "Escaped_As_VIP": "vip_escaped",
    "captureblocked": "capture_blocked",
}
TF2_FLAG = _compile(r'\(event "(picked up|captured|dropped|defended)"\)')
TF2_FLAG_OBJECTIVES = {
    "picked up": "flag_taken",
    "captured": "flag_captured",
    "dropped": "flag_dropped",
    "defended": "flag_defended",
}

_TEAMS = {
    "red": "Red",
    "blue": "Blue",
    "blu": "Blue",
    "ct": "CT",
    "terrorist": "TERRORIST",
    "spectator": "Spectator",
    "#team_spectators": "Spectator",
}


def team(text: str) -> str | None:
    lower = text.lower()
    # Half-Life's deathmatch repeats the userid in place of a team.
    if lower.removeprefix("#team_") in ("", "unassigned", "unknown", "console") or text.isdigit():
        return None
    return _TEAMS.get(lower, text[:40])
