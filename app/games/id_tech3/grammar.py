"""The shapes of id Tech 3 lines, and the numbers in them.

Players' text comes after a line's slot numbers, so every pattern is tied to the start or the end of a line.
"""

import re

# From 1000 minutes the space after the clock is lost. A stump before it is left by a crash,
# or by a line that OpenArena forgets to end. The mod OSP writes seconds and tenths instead.
STAMP = re.compile(
    r"(?:[ \0,]*+| *+\d++ ++)"
    r"(?:(?P<minutes>\d{1,7}):(?P<seconds>[0-5]\d) ?|(?P<whole>\d{1,8})\.(?P<tenths>\d) )",
    re.ASCII,
)
# What a crash leaves of a line before the next run's start. It must stop short of any player's text.
STUMP = re.compile(
    r"(?:[A-Za-z]*|(?:Kill|Client\w+):(?: -?\d+){0,3}|Item: \d+ \w*) *+"
    r"(?=\d{1,7}:[0-5]\d ?InitGame: \\)",
    re.ASCII,
)
TELLING = re.compile(
    r"Init(?:Game|Round): \\|Kill: \d+ \d+ \d+: |Client(?:Connect|UserinfoChanged|Begin): \d"
    r"|Exit: \w{1,40}limit hit\."
)
CALL_OF_DUTY = re.compile(
    r" *+(?:\d++(?::\d\d)? ?)?"
    r"(?:InitGame: .*\\(?:gamename\\(?:Call of Duty|CoD|main\\|IW\d)|shortversion\\)|[JKDQ];[\w-]*+;-?\d++;)"
)

SLOT = re.compile(r"\w+: (\d{1,4}) *(?:\[.*)?", re.ASCII)
USERINFO = re.compile(r"\w+: (\d{1,4}) (.*)", re.ASCII)
_NAME_AND_REST = re.compile(r"\\?n\\(.*)(\\t\\\d(?:\\.*)?)", re.ASCII | re.DOTALL)
TEAM_CHANGE = re.compile(r"\w+: +(\d{1,4}) (?:.* )?(FREE|RED|BLUE|SPECTATOR)", re.ASCII)
# OSP adds the victim's weapon, and CPMA the arena too.
KILL = re.compile(
    r"Kill: (?P<killer>-?\d{1,4}) (?P<victim>\d{1,4}) \d+: (?P<names>.*) "
    r"by (?P<means>\w{1,80}|<bad obituary>)(?: \d{1,4})?(?: in arena \d{1,4})?",
    re.ASCII,
)
HIT = re.compile(r"Hit: (\d{1,4}) (\d{1,4}) \d+ \d+: .* in the (.*)", re.ASCII | re.DOTALL)
ASSIST = re.compile(r"Assist: (\d{1,4}) \d+ (\d{1,4}): .*", re.ASCII)
LIMIT_HIT = re.compile(r"Exit: (\w{1,40}limit) hit", re.ASCII)
TEAM_WIN = re.compile(r"Exit: (Aliens|Humans) win", re.ASCII)
TEAM_SCORE = re.compile(r"red:(-?\d{1,9}) +blue:(-?\d{1,9}) *", re.ASCII)
PLAYER_SCORE = re.compile(r"score: (-?\d{1,9}) +ping: -?\d+ +client: (\d{1,4})(?: (.*))?", re.ASCII)
SERVER_TIME = re.compile(r"ServerTime:\s+(\d{14})", re.ASCII)
NUMBERS = re.compile(r"\w+:((?: -?\d{1,9})+): ?(.*)", re.ASCII)
FLAG_TOUCH = re.compile(r"Item: (\d{1,4}) team_CTF_(red|blue)flag *", re.ASCII)
BOMB = re.compile(r"Bomb was (planted|defused) by (\d{1,4})\W*", re.ASCII)
ROUND_WINNER = re.compile(r"\w+Winner: (Red|Blue|Draw|\d{1,4})(?: Reached the Flag)? *", re.ASCII | re.I)
CHAT_WITH_SLOT = re.compile(r"(\d{1,4}) (.*)", re.ASCII)
GUID = re.compile(r"[0-9A-Fa-f]{32}")

IGNORED = re.compile(
    r"-{3}|(?:Award|Challenge|TeamScore|Info|ClientSpawn|ClientMelted|Radio|Callvote|Vote"
    r"|VotePassed|VoteFailed|AccountValidated|AccountRejected|AccountKick|AccountBan|InitAuth|FlagCaptureTime"
    r"|Flag Return|Hotpotato|Freeze|ThawOut\w+|Melted|ClientJumpRun\w+|Client\w+Position|ClientGoto"
    r"|vsay|vtell|vsayteam|chat|OBELISK|HARVESTER|LMS|DD|DOM|Teamkill|Sniper|Game_End|Weapon_?Stats):"
    r"|Session data |Bombholder is |Bomb (?:was tossed|has been collected)|Pop!|Playerstore"
)

TEAMS = {"1": "red", "2": "blue", "3": "spectator"}
WORLD_SLOTS = (1022, -1)
DEFAULT_NAMES = frozenset({"UnnamedPlayer", "New_UrT_Player", "Player", "Padawan", "ETPlayer", ""})


def clock_ms(stamp: re.Match[str]) -> int:
    if stamp["minutes"] is None:
        return int(stamp["whole"]) * 1000 + int(stamp["tenths"]) * 100
    return (int(stamp["minutes"]) * 60 + int(stamp["seconds"])) * 1000


def info(text: str) -> dict[str, str]:
    """The pairs in `\\key\\value...`, in which a value can be empty."""
    parts = text.removeprefix("\\").split("\\")
    return {key.lower(): value for key, value in zip(parts[::2], parts[1::2], strict=False)}


def userinfo(text: str) -> dict[str, str]:
    """The server's own pairs for a player. Keys inside the name, which comes first, stay part of it."""
    if found := _NAME_AND_REST.fullmatch(text):
        return info(found[2]) | {"n": found[1]}
    return info(text)


def number(settings: dict[str, str], name: str) -> int:
    """A setting as a whole number. A value can be odd, as in `= 0`."""
    found = re.search("-?[0-9]{1,9}", settings.get(name, ""))
    return int(found[0]) if found else 0
