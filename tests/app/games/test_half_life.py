import pytest

from support import LOGS, audit_of, codes, edited, figures, imported, line_of, only_match

CS2 = LOGS / "cs2-restored-round.log"
CS16 = LOGS / "cs16-deathmatch.log"
TF2 = LOGS / "tf2-time-limit.log"


def without(path, *texts):
    lines = path.read_bytes().splitlines(keepends=True)
    return b"".join(line for line in lines if not any(text.encode() in line for text in texts))


def inserted(path, before, *bodies):
    lines = path.read_bytes().splitlines(keepends=True)
    index = line_of(path, before) - 1
    lines[index:index] = [lines[index][:25] + body.encode() + b"\n" for body in bodies]
    return b"".join(lines)


def test_cs2_counts_neither_warmup_nor_the_knife_round_nor_the_restored_round():
    match = only_match(CS2)
    assert match["score"] == match["server_score"] == {"CT": 0, "TERRORIST": 3}
    assert match["team_names"] == {"CT": "Badgers", "TERRORIST": "Otters"}
    assert [(each["winner"], each["winner_name"]) for each in match["rounds"]] == [
        ("CT", "Otters"),
        ("CT", "Otters"),
        ("TERRORIST", "Otters"),
    ]
    assert figures(match, "team", "kills", "deaths", "assists", "damage", "headshots") == {
        "Alder": ("TERRORIST", 1, 0, 2, 90, 0),
        "Birch ": ("TERRORIST", 1, 0, 0, 70, 1),
        "[OAK] Cedar": ("CT", 0, 2, 0, 0, 0),
        "Dog<7><wood>": ("CT", 0, 2, 0, 0, 0),
    }
    assert match["not_counted"] == {"kills": 2, "rounds": 1}


def test_cs2_incidents_leave_out_the_moves_that_the_server_made():
    match = only_match(CS2)
    assert [(each["name"], each["change"], each["reason"]) for each in match["changes"]] == [
        ("Dog<7><wood>", "left", "timed_out")
    ]
    assert [pause["duration_ms"] for pause in match["pauses"]] == [40_000]
    assert [each["action"] for each in match["admin_actions"]] == ["mp_backup_restore_load_file"]
    assert [(each["code"], each["line"]) for each in match["findings"]] == [
        ("round_restored", line_of(CS2, "Round_Draw")),
        ("team_kill", line_of(CS2, 'killed "Dog<7><wood><4><[U:1:104]><TERRORIST>" [1 2 3] with "ak47"')),
    ]


def test_late_lines_do_not_bring_a_leaver_back(log):
    roster = imported(log, CS2).view("roster")
    assert [player["name"] for player in roster["left"]] == ["Birch ", "Dog<7><wood>"]
    assert len(roster["players"]) == 3


def test_a_changed_result_line_is_a_finding():
    match = only_match(edited(CS2, "score 0:3", "score 3:0"))
    assert (match["score"], match["winner"]) == ({"CT": 0, "TERRORIST": 3}, "TERRORIST")
    assert (match["findings"][0]["code"], match["findings"][0]["line"]) == (
        "score_mismatch",
        line_of(CS2, "Game Over"),
    )


def test_a_removed_round_win_is_found_where_it_first_shows_and_at_the_result():
    match = only_match(without(CS2, 'CTs_Win" (CT "2")'))
    assert match["score"] == {"CT": 0, "TERRORIST": 2}
    assert [each["line"] for each in match["findings"] if each["code"] == "score_mismatch"] == [
        line_of(CS2, "Target_Bombed") - 1,
        line_of(CS2, "Game Over") - 1,
    ]


def test_a_removed_kill_differs_from_the_servers_scoreboard():
    match = only_match(without(CS2, "(headshot penetrated)"))
    assert [each["message"] for each in match["findings"] if each["code"] == "player_mismatch"] == [
        "For Birch  the server says kills 1, but the recount up to there is 0.",
        "For [OAK] Cedar the server says deaths 1, but the recount up to there is 0.",
    ]


def test_a_log_that_starts_late_says_so():
    lines = CS2.read_bytes().splitlines(keepends=True)
    match = only_match(b"".join(lines[line_of(CS2, 'CTs_Win" (CT "2")') + 1 :]))
    assert [each["number"] for each in match["rounds"]] == [3]
    assert "rounds_missing" in codes(match)


def test_a_restart_after_real_rounds_is_a_finding():
    match = only_match(inserted(CS2, "money change", 'World triggered "Match_Start" on "de_nuke"'))
    assert "match_restarted" in codes(match)


def test_loading_a_later_backup_brings_undone_rounds_back():
    reloads = [
        line
        for score in ('(CT "0") (T "0")', '(CT "0") (T "2")')
        for line in (
            'World triggered "Match_Reloaded" on "de_nuke"',
            f'World triggered "SFUI_Notice_Round_Draw" {score}',
        )
    ]
    match = only_match(inserted(CS2, "money change", *reloads))
    assert match["score"] == match["server_score"]
    assert figures(match, "kills", "deaths") == figures(only_match(CS2), "kills", "deaths")


def test_a_backup_loaded_after_a_crash_restores_score_and_figures():
    report = audit_of(LOGS / "cs2-http-crash.log")
    [match] = report["matches"]
    assert (report["game"], match["score"], codes(match)) == (
        "cs2",
        {"CT": 3, "TERRORIST": 0},
        ["round_restored"],
    )
    assert figures(match, "kills", "deaths") == {"Alder": (3, 0), "[OAK] Cedar": (0, 3)}


def test_a_console_capture_reads_glued_lines_but_not_echoed_chat():
    path = LOGS / "csgo-console.log"
    match = only_match(path)
    assert (match["game"], match["score"], match["winner"]) == ("csgo", {"CT": 1, "TERRORIST": 1}, None)
    assert figures(match, "account", "kills", "deaths") == {
        "Alder": ("[U:1:101]", 2, 0),
        "Birch\x0bTree": ("[U:1:102]", 0, 1),
        "Elm": ("#4", 0, 2),
    }
    assert match["findings"] == [] and audit_of(path)["source"]["console_lines"] == 3


def test_cs16_keeps_one_player_through_all_their_ids(log):
    session = imported(log, CS16)
    [match] = session.audit()["matches"]
    assert match["score"] == match["server_score"] == {"CT": 1, "TERRORIST": 0}
    assert figures(match, "account", "kills", "deaths", "assists", "headshots", "left") == {
        "Alder": ("[U:1:101]", 2, 1, None, None, False),
        "Larch": ("#2", 0, 2, None, None, True),
        "Elm": ("#3", 1, 1, None, None, True),
    }
    assert [(each["action"], each["value"], each["name"], each["by"]) for each in match["admin_actions"]] == [
        ("sv_gravity", "200", None, None),
        ("kick", None, "Elm", "Alder"),
    ]
    assert [event["text"] for event in session.events(types="chat_sent")] == ["again"]


@pytest.mark.parametrize(("setting", "kills", "found"), [("0", 0, ["team_kill"]), ("1", 1, [])])
def test_the_mode_decides_what_a_team_kill_is(setting, kills, found):
    kill = '"Larch<2><STEAM_ID_LAN><TERRORIST>" killed "Elm<3><BOT><TERRORIST>" with "awp"'
    match = only_match(inserted(CS16, "Bad Rcon", kill, f'Server cvar "mp_freeforall" = "{setting}"'))
    assert (figures(match, "kills")["Larch"], codes(match)) == ((kills,), ["setting_changed"] * 2 + found)


def test_tf2_counts_no_feigned_death_no_kill_between_rounds_and_no_win_by_the_clock():
    match = only_match(TF2)
    assert match["score"] == match["server_score"] == {"Red": 1, "Blue": 0}
    assert [(each["winner"], each["scored"]) for each in match["rounds"]] == [("Red", True), ("Blue", False)]
    assert figures(match, "kills", "deaths", "assists", "damage", "headshots") == {
        "Alder": (1, 0, 0, 125, 0),
        "Birch": (0, 1, 1, 0, 0),
        "Cedar": (0, 1, 0, 0, 0),
        "Dogwood": (1, 0, 0, 0, 1),
    }
    assert codes(match) == []


def test_tf2_keeps_the_play_of_a_round_whose_win_was_removed():
    match = only_match(without(TF2, '(winner "Red")'))
    assert (figures(match, "kills")["Alder"], codes(match)) == ((1,), ["score_mismatch"] * 2)


def test_tf2_attack_and_defend_is_scored_by_captures_or_not_at_all():
    first, second = audit_of(LOGS / "tf2-attack-defend.log")["matches"]
    assert (first["score"], first["rounds"][0]["winner"], codes(first)) == ({"Red": 0, "Blue": 2}, "Red", [])
    assert (second["score"], codes(second)) == (None, ["score_unsupported"])


def test_new_wording_is_counted_with_its_line():
    match = only_match(edited(TF2, "connected, address", "arrived from"))
    assert [(each["code"], each["line"]) for each in match["findings"]] == [
        ("unread_lines", line_of(TF2, "connected, address"))
    ]


def test_a_clock_set_back_an_hour_does_not_stop_session_time():
    text = TF2.read_bytes().replace(b" - 20:02:", b" - 19:02:").replace(b" - 20:03:", b" - 19:03:")
    assert only_match(text)["rounds"][-1]["duration_ms"] == 100_000
