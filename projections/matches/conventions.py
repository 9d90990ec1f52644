"""How each game counts, and which figures its log can support."""

from enum import Enum, auto
from functools import cache
from typing import NamedTuple


class Scoring(Enum):
    """What a team's score counts."""

    ROUNDS = auto()
    FRAGS = auto()
    CAPTURES = auto()
    ROUNDS_OR_CAPTURES = auto()
    """The map decides, and the log does not say."""
    UNSUPPORTED = auto()


class Conventions(NamedTuple):
    """The defaults are for matches sent as commands."""

    sides: tuple[str, ...] = ()
    """Empty where the sides are whichever teams the players are in."""
    needs_team: bool = False
    """Whether someone with no team is a relay or still connecting, and not a player."""
    free_for_all: bool = False
    scoring: Scoring = Scoring.ROUNDS
    frag_score: bool = False
    """Whether a player's score is kills less suicides and team kills."""
    spares_suicides: bool = False
    """OpenArena's gentler frag count; see `frags.py`."""
    counts_between_rounds: bool = True
    suicides_are_deaths: bool = True
    bomb_deaths_count: bool = True
    logs_assists: bool = False
    logs_headshots: bool = False
    scores_spectating: bool = False
    """Whether the server can count a kill, with no line for it, when a living player goes to spectate."""
    marks_start: bool = True
    """Whether a line says that the match starts. Otherwise the first round in the log is taken for it."""
    clears_final_score: bool = False
    """Whether the server can write a final score of 0:0 in place of the result."""
    dates_every_line: bool = False
    restarts_at_half_time: bool = False
    """Whether the game has no half-time of its own, so that the teams change sides and start from 0:0."""

    def is_death(self, cause: str | None) -> bool:
        return self.bomb_deaths_count if cause == "bomb" else cause not in ("team_change", "leaving")


PLAY_SETTINGS = frozenset(
    """
    sv_cheats sv_gravity sv_infinite_ammo sv_alltalk sv_full_alltalk host_timescale mp_friendlyfire
    mp_maxrounds mp_winlimit mp_windifference mp_timelimit mp_roundtime mp_roundtime_defuse mp_freezetime
    mp_buytime mp_c4timer mp_startmoney mp_maxmoney mp_overtime_enable mp_overtime_maxrounds
    mp_autoteambalance mp_limitteams mp_teammates_are_enemies mp_freeforall mp_tournament mp_forcecamera
    bot_quota tf_weapon_criticals tf_damage_disablespread tf_use_fixed_weaponspreads
    sv_airaccelerate sv_accelerate sv_friction sv_maxspeed sv_enablebunnyhopping sv_autobunnyhopping
    sv_showimpacts sv_grenade_trajectory weapon_accuracy_nospread weapon_recoil_scale mp_buy_anywhere
    mp_free_armor mp_afterroundmoney mp_damage_headshot_only mp_respawn_on_death_ct mp_respawn_on_death_t
    mp_ignore_round_win_conditions mp_disable_respawn_times mp_respawnwavetime mp_overtime_startmoney
    mp_roundtime_hostage mp_fraglimit mp_radar_showall bot_stop
    """.split()
)
# One round before a restart is a knife round, which is routine.
REAL_PLAY_ROUNDS = 2
FREE_FOR_ALL_MODES = frozenset({"ffa", "free_for_all", "deathmatch", "dm", "duel", "last_man_standing"})

_CS = Conventions(sides=("CT", "TERRORIST"), needs_team=True, dates_every_line=True)
_EARLY_CS = _CS._replace(restarts_at_half_time=True)
_CSGO = _CS._replace(logs_assists=True, logs_headshots=True)
_QUAKE = Conventions(sides=("red", "blue"))
# A game that only shares a log format with a known one scores in a way of its own.
_UNKNOWN_GAME = Conventions(scoring=Scoring.UNSUPPORTED)

_BY_GAME = {
    "cs16": _EARLY_CS,
    "czero": _EARLY_CS,
    "css": _EARLY_CS._replace(logs_headshots=True),
    "csgo": _CSGO,
    "cs2": _CSGO._replace(bomb_deaths_count=False, scores_spectating=True),
    "tf2": Conventions(
        sides=("Red", "Blue"),
        needs_team=True,
        counts_between_rounds=False,
        logs_assists=True,
        logs_headshots=True,
        marks_start=False,
        clears_final_score=True,
        dates_every_line=True,
    ),
    "quake3": _QUAKE,
    "openarena": _QUAKE._replace(spares_suicides=True),
    "urbanterror": _QUAKE._replace(logs_assists=True, logs_headshots=True),
    "frostbite": Conventions(scoring=Scoring.UNSUPPORTED, logs_headshots=True),
    "ut99": Conventions(suicides_are_deaths=False, logs_headshots=True),
}

_ARENA_GAMES = frozenset({"quake3", "openarena", "urbanterror", "ut99"})
_ARENA_SCORING = {
    "tdm": Scoring.FRAGS,
    "ctf": Scoring.CAPTURES,
    "one_flag": Scoring.CAPTURES,
    "team_survivor": Scoring.ROUNDS,
    "bomb": Scoring.ROUNDS,
    "freeze_tag": Scoring.ROUNDS,
    "elimination": Scoring.ROUNDS,
    "ctf_elimination": Scoring.ROUNDS,
}
_FRAG_MODES = frozenset({"ffa", "duel", "tdm", "team_survivor"})


@cache
def conventions(game: str | None, mode: str | None) -> Conventions:
    rules = Conventions() if game is None else _BY_GAME.get(game, _UNKNOWN_GAME)
    mode = (mode or "").lower()
    if game in _ARENA_GAMES:
        scoring = _ARENA_SCORING.get(mode, Scoring.UNSUPPORTED)
        rules = rules._replace(scoring=scoring, frag_score=mode in _FRAG_MODES)
    elif game == "tf2" and mode == "attack_defend":
        rules = rules._replace(scoring=Scoring.ROUNDS_OR_CAPTURES)
    # A sent "duel" or "deathmatch" is often between teams, so only the plain words drop them.
    if mode in FREE_FOR_ALL_MODES and (game or mode in ("ffa", "free_for_all")):
        rules = rules._replace(free_for_all=True, sides=())
    return rules
