import pytest

import matchlog
from support import LOGS, audit_of, codes, edited, figures, line_of, only_match

DEATHMATCH = LOGS / "ut99-deathmatch.log"


def test_deathmatch_has_no_teams_and_suicides_are_no_deaths():
    match = only_match(DEATHMATCH)
    assert figures(match, "team", "kills", "deaths", "suicides", "headshots", "score", "bot") == {
        "Alder": (None, 2, 0, 1, 1, 1, False),
        "Birch": (None, 0, 2, 0, 0, 0, True),
    }
    assert (match["map"], match["local_time"]) == ("DM-Deck16][", "2026-03-14T20:00:10")
    assert (match["score"], codes(match)) == (None, [])


def test_a_team_game_in_utf16():
    match = only_match(LOGS / "ut99-ctf-utf16.log")
    assert match["score"] == match["server_score"] == {"Red": 1, "Blue": 0}
    assert (match["players"][0]["name"], codes(match)) == ("Ährenesche", ["team_kill"])


def test_a_cut_kill_is_unread_and_missed_by_the_recount():
    match = only_match(edited(DEATHMATCH, "Minigun\t1\tEnforcer\tshot", "Mini"))
    assert codes(match) == ["player_mismatch"] * 3 + ["unread_lines"]
    assert match["findings"][-1]["line"] == line_of(DEATHMATCH, "30.00")


def test_a_map_change_is_no_ending():
    assert codes(only_match(edited(DEATHMATCH, "timelimit", "mapchange"))) == ["no_ending"]


def test_ids_start_again_in_each_game_of_a_joined_file():
    first, second = audit_of(DEATHMATCH.read_bytes() * 2)["matches"]
    assert figures(first, "kills", "deaths") == figures(second, "kills", "deaths")


TEAM_GAME = (LOGS / "ut99-ctf-utf16.log").read_bytes().decode("utf-16")


def test_a_team_game_without_its_header_has_the_stated_result():
    lines = TEAM_GAME.splitlines(keepends=True)
    mode_line = next(number for number, line in enumerate(lines) if "GameClass" in line)
    ending = next(number for number, line in enumerate(lines) if "game_end" in line)
    for start in range(mode_line + 1, ending + 1):
        match = only_match("".join(lines[start:]).encode())
        assert (match["mode"], match["verdict"], match["winner"]) == (None, "claimed", "Red")


def test_a_mod_is_not_counted_as_deathmatch():
    for game_class, game in [("s_SWAT.s_SWATGame", "tactical_ops"), ("MonsterHunt.MonsterHunt", "ut99")]:
        match = only_match(edited(DEATHMATCH, "Botpack.DeathMatchPlus", game_class))
        assert (match["game"], match["verdict"]) == (game, "claimed")
        assert figures(match, "kills", "score")["Alder"] == (2, None)


def test_a_spectator_is_no_player():
    match = only_match(edited(DEATHMATCH, "25.00\titem_get\tMinigun\t0", "25.00\tplayer\tRename\tCedar\t2"))
    assert list(figures(match)) == ["Alder", "Birch"]


@pytest.mark.parametrize(
    "line", ["0\tNG\t2026-3-14 20:00:00\t0\tDM-Yard", "31.50\tK\t1\tDamTypeFlakChunk\t2\tShieldGun"]
)
def test_the_later_games_are_refused_by_name(line):
    with pytest.raises(matchlog.MatchlogError, match="2003 or 2004"):
        audit_of(f"{line}\n".encode())
