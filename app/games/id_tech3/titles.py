"""Which game wrote an id Tech 3 log, and what its numbers for modes and teams mean."""

import re

from matchlog.games.id_tech3 import grammar

UNKNOWN = "id_tech3"
"""A game or mod whose rules we do not know."""

# Matched in order against `gamename`, `version` and `com_gamename`: Wolfenstein also has a mod named OSP.
_BY_LABEL = {
    "urbanterror": r"urt\b|q3urt|q3ut|urban ?terror",
    "jedi_academy": r"basejka|\bjamp\b|openjk",
    "jedi_outcast": r"basejk|jk2m[pv]",
    "enemy_territory": r"\bet \d|\bet ?legacy|etmain|etpro",
    "rtcw": r"\bwolf \d|rtcw",
    "tremulous": r"tremulous|tremfusion",
    "smokin_guns": r"smokin",
    "world_of_padman": r"\bwop\b|padman",
    "elite_force": r"baseef|st:v|eliteforce",
    "sof2": r"sof2",
    "quake_live": r"baseqz|quake ?live",
    "openarena": r"baseoa|\+oa",
    "quake3": r"^(?:baseq3|missionpack|osp|cpma|excessiveplus) ",
}
# For a log whose header is cut off.
_BY_MEANS_OF_DEATH = {
    "quake3": r"<bad obituary>|MOD_(?:UNKNOWN|SHOTGUN|GAUNTLET|MACHINEGUN|RAILGUN|LIGHTNING|WATER|SLIME|LAVA"
    r"|(?:GRENADE|ROCKET|PLASMA|BFG)(?:_SPLASH)?|CRUSH|TELEFRAG|FALLING|SUICIDE|TARGET_LASER|TRIGGER_HURT"
    r"|NAIL|CHAINGUN|PROXIMITY_MINE|KAMIKAZE|JUICED|GRAPPLE)",
    "urbanterror": r"UT_MOD_\w+|MOD_CHANGE_TEAM",
    "jedi_knight": r"MOD_(?:SABER|BRYAR_PISTOL|DISRUPTOR|FORCE_DARK)\w*",
    "wolfenstein": r"MOD_(?:MP40|LUGER|PANZERFAUST)",
    "tremulous": r"MOD_(?:LEVEL\d|LCANNON|PAINSAW)\w*",
}
BY_KIND_OF_LINE = {
    **dict.fromkeys(("InitRound", "SurvivorWinner", "Hit", "Assist", "FlagCaptureTime"), "urbanterror"),
    **dict.fromkeys(("PlayerScore", "Playerstore", "Challenge", "Award", "CTF"), "openarena"),
}

_COMMON_MODES = {0: "ffa", 1: "duel", 2: "ffa", 3: "tdm", 4: "ctf"}
_QUAKE_MODES = _COMMON_MODES | {5: "one_flag", 6: "overload", 7: "harvester"}
_MODES = {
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
_MODS_WITH_OWN_MODES = ("osp", "cpma", "excessiveplus")

_WOLFENSTEIN = ("wolfenstein", "enemy_territory", "rtcw")
_TEAMS = {
    **dict.fromkeys(_WOLFENSTEIN, grammar.TEAMS | {"1": "axis", "2": "allies"}),
    "tremulous": {"0": "spectator", "1": "aliens", "2": "humans"},
}


def named_by(settings: dict[str, str]) -> str | None:
    """The game that a header names, if it names any."""
    label = " ".join(settings.get(key, "") for key in ("gamename", "version", "com_gamename")).lower()
    if "elimflags" in settings:
        return "openarena"
    if game := next((game for game, pattern in _BY_LABEL.items() if re.search(pattern, label)), None):
        return game
    if settings.get("mapname", "").startswith("ut4_"):
        return "urbanterror"
    return UNKNOWN if settings.get("gamename") else None


def suggested_by(means_of_death: str) -> str:
    games = (game for game, pattern in _BY_MEANS_OF_DEATH.items() if re.fullmatch(pattern, means_of_death))
    return next(games, UNKNOWN)


def mode_of(game: str, settings: dict[str, str]) -> str | None:
    """None for a game whose modes we do not know."""
    if game not in _MODES:
        return None
    if grammar.number(settings, "server_freezetag"):
        return "other"
    modes = _COMMON_MODES if settings.get("gamename", "").lower() in _MODS_WITH_OWN_MODES else _MODES[game]
    return modes.get(grammar.number(settings, "g_gametype"), "other")


def team_of(game: str | None, number: str) -> str | None:
    return _TEAMS.get(game or "", grammar.TEAMS).get(number.strip())


def is_won_by_score(game: str | None) -> bool:
    """Whether the scores after `Exit` are the result. Other games are won by an objective."""
    return game not in _TEAMS
