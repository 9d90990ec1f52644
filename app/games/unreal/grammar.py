"""The shapes of ngLog lines, and what their words and numbers mean."""

import re

LINE = re.compile(r"(\d{1,7})(?:\.(\d{1,6}))?(?:\t(.*))?", re.ASCII)
TELLING = re.compile(
    r"\d+\.\d+\t(?:info\t(?:Log_Standard|Absolute_Time)|player\t(?:Connect|Rename)|kill\t\d+|game\tGameClass"
    r"|game_end)\t"
)
LOG_LINE = re.compile(r"^ *+\d++\.\d++\t|\tkill\t")
OF_LATER_GAMES = re.compile(r"\d++(?:\.\d++)?\t(?:NG\t\d{4}-|T?K\t-?\d++\t\w*DamType|EG\t\w+limit\b)")
IGNORED = re.compile(
    r"(?:weap|item|dom|assault|flag|Flag|stat|nfo|bt)_\w*|first_blood|spree|typing|translocate\w*"
    r"|throw_translocator|cap|btcap|nstats|"
)
OF_TEAM_GAMES = re.compile(r"teamscore|(?:flag|dom|assault|controlpoint)_\w+")

TEAMS = {"0": "Red", "1": "Blue", "2": "Green", "3": "Gold"}
FIGURES = {
    "score": "score",
    "kills": "kills",
    "deaths": "deaths",
    "suicides": "suicides",
    "teamkills": "team_kills",
}
OBJECTIVES = {
    "flag_taken": "flag_taken",
    "flag_pickedup": "flag_taken",
    "flag_dropped": "flag_dropped",
    "flag_returned": "flag_returned",
    "flag_captured": "flag_captured",
    "assault_obj": "assault_objective",
}
ABORTED = ("mapchange", "serverquit")
DEATHMATCH = "deathmatch"
"""With or without teams, which another line tells."""

_MODES = {
    "ctf": "ctf",
    "domination": "domination",
    "assault": "assault",
    "lastmanstanding": "last_man_standing",
    "lms": "last_man_standing",
    "deathmatch": DEATHMATCH,
    "teamgame": DEATHMATCH,
    "challengedmp": DEATHMATCH,
}


def game_of(game_class: str) -> str:
    return "tactical_ops" if game_class.lower().startswith("s_swat.") else "ut99"


def mode_of(game_class: str) -> str:
    """A mod's own kind of game is `other`, and is not recounted."""
    return next((mode for word, mode in _MODES.items() if word in game_class.lower()), "other")


def number(text: str) -> int:
    """A field as a whole number. Scores are written as floats."""
    if not re.fullmatch(r"-?\d{1,9}(\.\d*)?", text.strip(), re.ASCII):
        raise ValueError(text)
    return int(float(text))


def name_and_id(fields: list[str]) -> tuple[str, int]:
    """The start of a `Connect` or `Rename` line. It is read from the end, since a name can hold tabs."""
    *name, player_id = fields
    if not name:
        raise ValueError(player_id)
    return "\t".join(name), number(player_id)


def without_admin_flag(fields: list[str]) -> list[str]:
    """A `Connect` line ends with True or False, and in some logs with a checksum after that."""
    for length in (len(fields) - 1, len(fields) - 2):
        if length >= 2 and fields[length] in ("True", "False"):
            return fields[:length]
    return fields
