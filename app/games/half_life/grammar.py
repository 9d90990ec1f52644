"""The shapes of Half-Life log lines."""

import re


def _compile(pattern: str) -> re.Pattern[str]:
    """In a pattern, PLAYER stands for a quoted player and @ for an optional position."""
    # The first choice is only a quicker way to match most of what the second does.
    player = r'"([^<"]{0,200}+<\d{1,10}+><[^>"]{0,40}+><[^>"]{0,30}+>|.{0,200}?<-?\d{1,10}><.{0,80}?>)"'
    position = r"(?: \[[-\d. ]{1,60}\])?"
    return re.compile(pattern.replace("PLAYER", player).replace("@", position), re.ASCII)


_DATE = r"(\d\d/\d\d/\d{4} - \d\d:\d\d):(\d\d)(?:\.(\d{3}))?(?::| -) ?"
STAMP = _compile(rf"[ \t\0]*(?:L )?{_DATE}")
GLUED_STAMP = _compile(rf"L {_DATE}")
TELLING = _compile(
    r'Log file started \(file "|(?:Loading|Started) map "|World triggered "|Team "\w+" (?:triggered|scored) '
    r"|PLAYER@ (?:connected|entered|joined|switched|killed|attacked|triggered|say|changed|spawned)"
)

# Names are free text, so the brackets are matched from the right.
TOKEN = _compile(r"(.*)<(-?\d{1,10})><(.*?)>(?:<([^<>]*)>)?")
PLAYER_VERB = _compile(r"PLAYER@ ([\w-]+) ?")
ANY_PLAYER = _compile(r"PLAYER")

KILL = _compile(r'PLAYER@ with "([^"]{0,80})"(.*)')
WEAPON = _compile(r'suicide with "([^"]{0,80})"')
ATTACK = _compile(r'PLAYER@ with "([^"]{0,80})" \(damage "(\d{1,9})"\).*?\(health "(-?\d{1,9})"\)')
ASSIST = _compile(r"killing PLAYER")
TRIGGER = _compile(r'"([^"]{1,80})"(?: against PLAYER)?')
TF2_DAMAGE = _compile(r' \(damage "(\d{1,9})"\)(?: \(realdamage "(\d{1,9})"\))?')
TF2_WEAPON = _compile(r'\(weapon "([^"]{0,80})"\)')
JOINED_TEAM = _compile(r'team "([^"]{0,40})"')
SWITCHED = _compile(r"from team <[^<>]{0,40}> to <([^<>]{0,40})>")
NEW_NAME = _compile(r'name to "(.*)"')
SAID = _compile(r'"(.*?)"?(?: \(dead\))? *')

LOG_STARTED = _compile(r'Log file started .*\(game "(?:[^"]*[/\\])?([^"/\\]*)"\) \(version "([^"]*)"\)')
STATS_FIELD = _compile(r'"(fields|player_\d+)" ?: "([^"]*)"')
COUNT = _compile(r"-?\d{1,9}")
ACCOLADE_KILLS = _compile(r"ACCOLADE, FINAL: \{kills\},\s(.*)<\d+>,\sVALUE: (\d{1,9})\.")

IGNORED = _compile(
    r"Log file closed|[Ss]erver cvars (?:start|end)|Server (?:shutdown|name is|say|is )|server_message: "
    r'|Started: |JSON_BEGIN\{|\}\}JSON_END|"\w+" ?: |Molotov projectile |Vote (?:started|cast|succ|fail)'
    r"|Your server (?:needs to be restarted|is out of date)|STEAMAUTH: |Bad Rcon: |Founded spawns "
    r"|Tournament mode started|(?:Blue|Red) Team: |Addip: |Removeid: |Removeip: |get5_event: "
    # A plugin's own line, such as `[META] ...`.
    r"|\W{0,3}\[[\w .^/+-]{1,40}\]"
)
IGNORED_VERBS = frozenset(
    {
        "picked",
        "dropped",
        "purchased",
        "money",
        "left",
        "threw",
        "blinded",
        "has",
        "spawned",
        "STEAM",
        "acquired",
    }
)
IGNORED_PLAYER_TRIGGERS = frozenset(
    """
    Got_The_Bomb Dropped_The_Bomb Spawned_With_The_Bomb Bomb_Begin_Plant Begin_Bomb_Defuse_With_Kit
    Begin_Bomb_Defuse_Without_Kit Touched_A_Hostage Became_VIP clantag weaponstats weaponstats2 latency time
    headshot round_mvp domination revenge healed chargeready chargedeployed chargeended empty_uber
    medic_death medic_death_ex first_heal_after_spawn lost_uber_advantage player_builtobject builtobject
    killedobject object_detonated player_carryobject player_dropobject player_upgradedobject
    player_extinguished milk_attack jarate_attack gas_attack airshot airshot_heal player_sapped_object
    amx_say amx_chat amx_psay amx_tsay
    """.split()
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
}


def team(text: str) -> str | None:
    lower = text.lower()
    return None if lower in ("", "unassigned", "unknown", "console") else _TEAMS.get(lower, text[:40])
