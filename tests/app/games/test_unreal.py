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
