"""The shapes of id Tech 3 lines, and the numbers in them."""

import re

# From 1000 minutes the space after the clock is lost. A stump before it is left by a crash,
# or by a line that OpenArena forgets to end.
STAMP = re.compile(r"(?:[ \0,]*| *\d+ +)(\d{1,7}):([0-5]\d) ?", re.ASCII)
GLUED_START = re.compile(r"(?<=\D)\d{1,7}:[0-5]\d ?(?:-{20}|InitGame: )", re.ASCII)
TELLING = re.compile(r"InitGame: \\|Kill: \d+ \d+ \d+: |Client(?:Connect|UserinfoChanged|Begin): \d")

SLOT = re.compile(r"\w+: (\d{1,4}) *", re.ASCII)
USERINFO = re.compile(r"\w+: (\d{1,4}) (.*)", re.ASCII)
KILL = re.compile(r"Kill: (-?\d{1,4}) (\d{1,4}) \d+: (.*) by ([\w<> ]{1,80}?) *", re.ASCII)
HIT = re.compile(r"Hit: (\d{1,4}) (\d{1,4}) \d+ \d+: .* in the (.*?) *", re.ASCII)
ASSIST = re.compile(r"Assist: (\d{1,4}) \d+ (\d{1,4}): .*", re.ASCII)
TEAM_SCORE = re.compile(r"red:(-?\d{1,9}) +blue:(-?\d{1,9}) *", re.ASCII)
PLAYER_SCORE = re.compile(r"score: (-?\d{1,9}) +ping: -?\d+ +client: (\d{1,4})(?: (.*))?", re.ASCII)
NUMBERS = re.compile(r"\w+:((?: -?\d{1,9})+): ?(.*)", re.ASCII)
FLAG_TOUCH = re.compile(r"Item: (\d{1,4}) team_CTF_(red|blue)flag *", re.ASCII)
BOMB = re.compile(r"Bomb was (planted|defused) by (\d{1,4})\W*", re.ASCII)
SURVIVOR = re.compile(r"SurvivorWinner: (Red|Blue|Draw|\d{1,4}) *", re.ASCII | re.IGNORECASE)
GUID = re.compile(r"[0-9A-Fa-f]{32}")

IGNORED = re.compile(
    r"-{3}|(?:ShutdownGame|Award|Challenge|PlayerScore|TeamScore|Info|ClientSpawn|Radio|Callvote|Vote"
    r"|VotePassed|VoteFailed|AccountValidated|AccountRejected|AccountKick|AccountBan|InitAuth|FlagCaptureTime"
    r"|Flag Return|Hotpotato|Freeze|ThawOut\w+|Melted|ClientJumpRun\w+|Client\w+Position|ClientGoto"
    r"|vsay|vtell|vsayteam|chat|OBELISK|HARVESTER|LMS|DD|DOM|Teamkill|Sniper):"
    r"|Session data |Bombholder is |Bomb (?:was tossed|has been collected)|Pop!|Playerstore"
)

TEAMS = {"1": "red", "2": "blue", "3": "spectator"}
WORLD_SLOTS = (1022, -1)
DEFAULT_NAMES = frozenset({"UnnamedPlayer", "New_UrT_Player", "Player", ""})

_QUAKE_MODES = {
    0: "ffa",
    1: "duel",
    2: "ffa",
    3: "tdm",
    4: "ctf",
    5: "one_flag",
    6: "overload",
    7: "harvester",
}
MODES = {
    "quake3": _QUAKE_MODES,
    "openarena": _QUAKE_MODES
    | {
        8: "elimination",
        9: "ctf_elimination",
        10: "last_man_standing",
        11: "double_domination",
        12: "domination",
    },
    "urbanterror": {
        0: "ffa",
        1: "last_man_standing",
        2: "ffa",
        3: "tdm",
        4: "team_survivor",
        5: "follow_the_leader",
        6: "capture_and_hold",
        7: "ctf",
        8: "bomb",
        9: "free_for_all",
        10: "freeze_tag",
        11: "free_for_all",
    },
}


def info(text: str) -> dict[str, str]:
    """`\\key\\value...`, in which a value can be empty."""
    parts = text.removeprefix("\\").split("\\")
    return {key.lower(): value for key, value in zip(parts[::2], parts[1::2], strict=False)}


def number(settings: dict[str, str], name: str) -> int:
    """A value can be odd, as in `= 0`."""
    found = re.search("[0-9]{1,9}", settings.get(name, ""))
    return int(found[0]) if found else 0


def game_of(settings: dict[str, str]) -> str | None:
    """None where the settings do not tell."""
    label = " ".join(settings.get(key, "") for key in ("gamename", "version", "com_gamename")).lower()
    if "urt" in label or "q3ut" in label or settings.get("mapname", "").startswith("ut4_"):
        return "urbanterror"
    if "baseoa" in label or "+oa" in label or "elimflags" in settings:
        return "openarena"
    return "quake3" if "baseq3" in label else None
