import pytest

import matchlog
from support import LOGS, RECORDED, audit_of, codes, edited, figures, imported, line_of, only_match

SLOTS = LOGS / "quake3-slots.log"
CTF = LOGS / "quake3-ctf.log"


def test_slots_are_trusted_and_reused():
    finished, crashed, empty = audit_of(SLOTS)["matches"]
    assert figures(finished, "kills", "deaths", "suicides", "score") == {
        "a: killed by": (2, 0, 0, 2),
        "Birch": (1, 0, 0, 1),
        "^1Al^7der": (1, 4, 1, -1),
        "Cedar": (0, 2, 1, -1),
    }
    assert (finished["winner"], finished["score"], codes(finished)) == ("#2", None, [])
    assert (figures(crashed, "account", "score"), codes(crashed)) == (
        {"^1Al^7der": ("#1", -1)},
        ["no_ending"],
    )
    assert (empty["complete"], empty["players"], codes(empty)) == (True, [], [])


def test_time_runs_on_through_clock_resets():
    assert [match["start"]["at_ms"] for match in audit_of(SLOTS)["matches"]] == [0, 60_000, 90_000]


def test_chat_is_given_to_its_speaker(log):
    [chat] = imported(log, SLOTS).events(types="chat_sent")
    assert (chat["player"], chat["text"]) == ("#2", "Kill: 1 0 6: x killed y by MOD_ROCKET")


def test_a_changed_player_score_is_a_finding():
    [finding] = audit_of(edited(SLOTS, "score: 2 ", "score: 3 "))["matches"][0]["findings"]
    assert (finding["code"], finding["line"]) == ("player_mismatch", line_of(SLOTS, "score: 2 "))


def test_a_start_glued_to_a_cut_line_is_read_and_the_cut_is_reported():
    text = edited(SLOTS, " 26  0:00 " + "-" * 60 + "\n", "  0:40 Kill: 0 1")
    matches = audit_of(text)["matches"]
    assert [match["map"] for match in matches] == ["q3dm17", "q3dm6", "q3dm1"]
    assert codes(matches[1]) == ["no_ending", "unread_lines"]


def test_quake_captures_are_found_from_flag_touches(log):
    session = imported(log, CTF)
    [match] = session.audit()["matches"]
    assert match["score"] == match["server_score"] == {"red": 3, "blue": 1}
    assert [event["line"] for event in session.events(types="objective_reached") if event.get("capture")] == [
        line_of(CTF, clock) for clock in ("0:20", "1:00", "1:20", "1:40")
    ]
    assert [(player["score"], player["server"]) for player in match["players"]] == [
        (None, {"score": 18}),
        (None, {"score": 7}),
    ]


@pytest.mark.parametrize(("limit", "red"), [(4, 4), (5, 3)])
def test_only_the_capture_limit_settles_a_touch_whose_carrier_died(limit, red):
    assert only_match(edited(CTF, "capturelimit\\3", f"capturelimit\\{limit}"))["score"]["red"] == red


def test_urban_terror():
    match = only_match(LOGS / "urbanterror-survivor.log")
    assert (match["game"], match["score"], codes(match)) == ("urbanterror", {"red": 1, "blue": 0}, [])
    assert [each["winner"] for each in match["rounds"]] == ["red", None]
    assert figures(match, "account", "team", "kills", "deaths", "assists", "headshots") == {
        "AlderTree": ("0123456789ABCDEF0123456789ABCDEF", "red", 1, 0, 0, 1),
        "Birch": ("FEDCBA9876543210FEDCBA9876543210", "blue", 0, 1, 0, 0),
        "Cedar": ("#3", "red", 0, 0, 1, 0),
    }


@pytest.mark.parametrize(("name", "red", "blue"), [("tdm", 24, 3), ("ctf", 2, 0)])
def test_recorded_team_games_agree_with_the_server(name, red, blue):
    match = only_match(RECORDED / f"openarena-{name}.log")
    assert match["score"] == match["server_score"] == {"red": red, "blue": blue}
    assert codes(match) == []


def test_a_move_or_a_kick_is_no_death():
    deaths = figures(only_match(RECORDED / "openarena-tdm.log"), "deaths", "suicides")
    assert deaths["Alder"] == deaths["Birch Tree"] == (0, 0)


def test_recorded_duels_leave_out_their_warmups_and_give_the_opponent_a_lava_death():
    matches = audit_of(RECORDED / "openarena-duel.log")["matches"]
    assert [figures(match, "score") for match in matches] == [
        {"Alder": (3,), "Birch": (2,)},
        {"Cedar": (3,), "Alder": (2,)},
        {"Dogwood": (3,), "Cedar": (0,)},
    ]
    assert [codes(match) for match in matches] == [[], [], []]


def test_call_of_duty_is_refused_by_name():
    with pytest.raises(matchlog.MatchlogError, match="Call of Duty"):
        audit_of(b"  0:00 InitGame: \\g_gametype\\tdm\\gamename\\Call of Duty 2\n  0:01 J;0;2;Alder\n")
