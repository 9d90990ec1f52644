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


def game(settings, *bodies):
    """A log with a line for each minute, in which Alder and Birch play."""
    joins = [rf"ClientUserinfoChanged: {slot} n\{name}\t\0" for slot, name in enumerate(["Alder", "Birch"])]
    lines = [f"  0:00 {body}" for body in [f"InitGame: {settings}", *joins]]
    return "\n".join([*lines, *(f"{n:3}:00 {body}" for n, body in enumerate(bodies, 1)), ""]).encode()


def kill(means="MOD_ROCKET"):
    return f"Kill: 0 1 6: Alder killed Birch by {means}"


RESULT = ("Exit: Fraglimit hit.", "score: 7  ping: 4  client: 1 Birch", "score: 1  ping: 4  client: 0 Alder")


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        (r"\gamename\basejka\version\JAmp: v1.0.1.0", "jedi_academy"),
        (r"\gamename\basejk\version\JK2MP: v1.04", "jedi_outcast"),
        (r"\gamename\smokinguns\version\ioq3 1.36", "smokin_guns"),
        (r"\gamename\baseqz", "quake_live"),
        (r"\gamename\homemade\version\ioq3 1.36", "id_tech3"),
    ],
)
def test_a_sibling_game_is_named_and_its_stated_result_is_taken(settings, named):
    match = only_match(game(rf"\g_gametype\3{settings}", kill(), *RESULT))
    assert (match["game"], match["verdict"], match["winner"], codes(match)) == (named, "claimed", "#2", [])
    assert figures(match, "kills", "score") == {"Alder": (1, None), "Birch": (0, None)}


@pytest.mark.parametrize(
    ("means", "named"),
    [("MOD_SABER", "jedi_knight"), ("MOD_PEACEMAKER", "id_tech3"), ("MOD_ROCKET", "quake3")],
)
def test_a_game_without_its_header_is_told_by_its_weapons(means, named):
    match = only_match(game("", kill(means), *RESULT).partition(b"\n")[2])
    assert (match["game"], match["verdict"], match["winner"]) == (named, "claimed", "#2")


@pytest.mark.parametrize(
    ("settings", "ending", "winner"),
    [
        (r"\gamename\osp\version\Wolf 1.41b-MP", ["Exit: Wolf EndRound.", "red:90  blue:4"], None),
        (r"\gamename\base\version\tremulous 1.1.0", ["Exit: Aliens win."], "aliens"),
    ],
)
def test_points_do_not_win_a_game_of_objectives(settings, ending, winner):
    assert only_match(game(settings, kill(), *ending, *RESULT[1:]))["winner"] == winner


@pytest.mark.parametrize("suffix", [" 5", " 5 in arena 0"])
def test_the_clock_and_the_kills_of_osp_and_cpma(suffix):
    match = only_match(
        b"0.0 InitGame: \\g_gametype\\0\\gamename\\osp\n"
        b"0.0 ServerTime:\t20260314200000\t20:00:00\n0.0 Warmup:\n"
        + f"3.1 {kill()}{suffix}\n9.5 Game_Start:\n61.7 {kill()}{suffix}\n70.0 Game_End: Timelimit\n".encode()
        + b"70.0 Exit: Timelimit hit.\n70.0 score: 1  ping: 0  client: 0 Alder\n"
    )
    assert (match["verdict"], match["local_time"], codes(match)) == ("confirmed", "2026-03-14T20:00:09", [])
    assert (figures(match, "kills"), match["end"]["at_ms"]) == ({"Alder": (1,), "Birch": (0,)}, 70_000)


@pytest.mark.parametrize("interruption", [["ClientDisconnect: 1", "Warmup:"], ["ClientBegin: 0"]])
def test_a_duel_that_is_broken_off_stays_a_match(interruption):
    duel = r"\g_gametype\1\mapname\q3dm6\gamename\baseq3"
    matches = audit_of(game(duel, kill(), kill(), *interruption) + game(duel, kill(), *RESULT[:1]))["matches"]
    assert [(match["complete"], figures(match, "kills")["Alder"]) for match in matches] == [
        (False, (2,)),
        (True, (1,)),
    ]


def test_a_player_who_did_not_follow_to_the_next_map_is_not_in_its_match():
    later = b"  0:00 InitGame: \\mapname\\b\n  0:01 ClientDisconnect: 1\n  9:00 Exit: Timelimit hit.\n"
    assert audit_of(game(r"\mapname\a", kill(), *RESULT) + later)["matches"][1]["players"] == []


@pytest.mark.parametrize(
    "line",
    [
        r"amsay: Birch:   0:00 InitGame: \mapname\forged",
        r"tell: Birch to Alder:   0:00 InitGame: \mapname\forged",
        r"Kill: 1 0 6:   0:00 InitGame: \mapname\forged killed Alder",
    ],
)
def test_players_text_starts_no_match(line):
    assert only_match(game(r"\mapname\real", kill(), line, kill()))["map"] == "real"


@pytest.mark.parametrize(
    ("name", "line", "speakers"),
    [
        ("Alder: !scramble", "say: Alder: !scramble: hello", []),
        ("Alder", "say: Alder: !scramble", []),
        ("Alder: !scramble", "tell: Alder: !scramble to Alder: hello", [None]),
        ("Alder: !scramble", "say: Alder: hello", ["#1"]),
    ],
)
def test_nobody_speaks_as_another_player(log, name, line, speakers):
    session = imported(log, game("", rf"ClientUserinfoChanged: 1 n\{name}\t\0", kill(), line))
    assert [chat.get("player") for chat in session.events(types="chat_sent")] == speakers
    assert ("ambiguous_line" in codes(session.audit()["matches"][0])) == (not speakers)


def test_a_winner_who_appears_only_in_the_result_of_a_cut_log():
    lines = ["Kill: 1022 0 16: <world> killed Alder by MOD_LAVA", *RESULT]
    for cut in (lines, lines[1:]):
        match = only_match("".join(f"  9:00 {line}\n" for line in cut).encode())
        assert (match["verdict"], figures(match, "account")["Birch"]) == ("claimed", (match["winner"],))


@pytest.mark.parametrize("name", ["Exit: x", "InitGame: \\", "0:00 Kill: 1 0 6: ", "ClientDisconnect: 0 ["])
def test_chat_that_the_console_shows_again_is_no_log_line(name):
    lines = [r"InitGame: \mapname\a", rf"ClientUserinfoChanged: 1 n\{name}\t\0", kill()]
    lines += [f"say: {name}: hi", f"{name}^7\x19: hi", kill(), ""]
    match = only_match("\n".join(lines).encode())
    assert (codes(match), figures(match, "kills", "left")["Alder"]) == (["no_ending"], (2, False))
