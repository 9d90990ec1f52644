import re

import pytest

from support import LOGS, RECORDED, only_match, sample

FLAG_FIGURES = ("flag_grabs", "flag_captures", "flag_returns", "flag_carrier_kills")


def flag_figures(source):
    players = only_match(source)["players"]
    return {player["name"]: tuple(player["figures"][name] for name in FLAG_FIGURES) for player in players}


@pytest.mark.parametrize(
    "path", [lambda: RECORDED / "openarena-ctf.log", lambda: sample("openarena_ctf.log")]
)
def test_carrier_kills_that_are_worked_out_are_those_that_openarena_states(path):
    text = path().read_bytes()
    stated = flag_figures(text)
    assert sum(figures[-1] for figures in stated.values()) == text.count(b"flag carrier!") > 0
    assert flag_figures(re.sub(rb".*flag carrier!.*\n", b"", text)) == stated


def test_quake_3_works_the_flags_out_from_touches():
    assert flag_figures(LOGS / "quake3-ctf.log") == {"Alder": (4, 3, 1, 2), "Birch": (3, 1, 1, 1)}


def test_a_mode_without_flags_has_no_flag_figures():
    assert set(flag_figures(LOGS / "ut99-deathmatch.log").values()) == {(None,) * 4}


def test_urban_terror_counts_a_carrier_only_until_the_flag_is_dropped():
    kill = "Kill: 1 0 19: Birch killed Alder by UT_MOD_LR300"
    grab, drop = "Item: 0 team_CTF_blueflag", "Flag: 0 0: team_CTF_blueflag"
    bodies = [
        (0, r"InitGame: \g_gametype\7\mapname\ut4_abbey\gamename\q3urt43"),
        (0, r"ClientUserinfoChanged: 0 n\Alder\t\1"),
        (0, r"ClientUserinfoChanged: 1 n\Birch\t\2"),
        *((10, grab), (15, kill), (15, drop)),
        *((20, grab), (25, drop), (25, kill)),
        *((30, grab), (33, drop), (35, kill)),
        (40, "Flag: 1 1: team_CTF_blueflag"),
    ]
    log = "".join(f"  0:{second:02} {body}\n" for second, body in bodies).encode()
    assert flag_figures(log) == {"Alder": (3, 0, 0, 0), "Birch": (0, 0, 1, 2)}


def test_unreal_tournament_does_not_count_a_carrier_who_has_captured():
    kill = "kill\t1\tEnforcer\t0\tEnforcer\tshot"
    bodies = [
        *("info\tLog_Standard\tngLog", "game\tGameClass\tBotpack.CTFGame", "game\tTeamGame\tTrue"),
        *("player\tConnect\tAlder\t0\tFalse", "player\tTeamchange\t0\t0"),
        *("player\tConnect\tBirch\t1\tFalse", "player\tTeamchange\t1\t1", "game_start"),
        *("flag_taken\t0\t1", kill, "flag_dropped\t0\t1"),
        *("flag_pickedup\t0\t1", "flag_captured\t0\t1", kill),
    ]
    log = "".join(f"{second}.00\t{body}\n" for second, body in enumerate(bodies)).encode()
    assert flag_figures(log) == {"Alder": (2, 1, 0, 0), "Birch": (0, 0, 0, 1)}
