import io
import logging
import signal
import subprocess
import sys

import pytest

import matchlog
from matchlog import GroupedView, Roster, Row, StoredView, System
from matchlog.engine.schema import ADDED_TABLES, VIEW_TABLES
from matchlog.engine.stored import keeping
from matchlog.log import parts_of
from serving import serving
from support import RECORDED, command, sql, stored_bytes, tamper


def server_log(day, killer="Annika", victim="Bo", map="de_nuke", lines=None):
    stamp = f"L 03/{day:02}/2026 - 20:00:00: "
    first, second = (f'"{name}<{len(name)}><[U:1:{len(name)}]><{{}}>"' for name in (killer, victim))
    said = [
        f'World triggered "Match_Start" on "{map}"',
        'World triggered "Round_Start"',
        f'{first.format("CT")} [0 0 0] killed {second.format("TERRORIST")} [0 0 0] with "ak47"',
        'Team "CT" triggered "SFUI_Notice_CTs_Win" (CT "1") (T "0")',
        f"Game Over: competitive mg_active {map} score 1:0 after 1 min",
    ]
    return io.BytesIO("".join(f"{stamp}{line}\n" for line in said[:lines]).encode())


def season(log):
    log.import_file(server_log(15, "Bo", "Cyril", "de_dust2"), session="late")
    log.import_file(server_log(14), session="annika-night")


def answers(log):
    return log.matches(), log.players(), log.matches("nuk"), log.players("nik")


def sessions_of(matches):
    return [match["session"] for match in matches]


def test_matches_and_players_are_filtered_and_sorted(any_db):
    with matchlog.open_log(any_db) as log:
        season(log)
        game = log.matches()[0]["game"]
        for filters, found in (
            ({}, ["annika-night", "late"]),
            ({"limit": 1}, ["late"]),
            ({"text": "DUST"}, ["late"]),
            ({"text": "03-14 20:00"}, ["annika-night"]),
            ({"text": "STEAM_1:0:3"}, ["annika-night"]),
            ({"text": "%"}, []),
            ({"player": "cyril", "game": game.upper()}, ["late"]),
            ({"player": "cyr"}, []),
            ({"game": "tf2"}, []),
            ({"until": "2026-03-14"}, ["annika-night"]),
            ({"since": "2026/3/15", "until": "2026-03"}, ["late"]),
        ):
            assert sessions_of(log.matches(**filters)) == found, filters
        assert [row["name"] for row in log.players(sort="matches", limit=1)] == ["Bo"]
        assert [(row["name"], row["matches"]) for row in log.players(since="2026-03-15")] == [
            ("Bo", 1),
            ("Cyril", 1),
        ]
        assert log.players(since="2000") == log.players()
        of_the_game = ("rating", "uncertainty", "rated_matches")
        assert log.players(game=game) == [
            row | {name: row["games"][game][name] for name in of_the_game} for row in log.players()
        ]
        with pytest.raises(matchlog.MatchlogError, match="not a date"):
            log.matches(since="14.03.2026")
        assert parts_of(log)[0].derived.views_in_memory is None


def test_copies_count_once_and_a_ruling_on_either_holds(log):
    log.import_file(server_log(14), session="whole")
    log.import_file(server_log(14, lines=4), session="cut")
    log.import_file(server_log(14, "Dagfinn", "Eve"), session="next door")
    whole, other = log.matches()
    assert (whole["session"], whole["copies"], other["copies"]) == (
        "whole",
        [{"session": "cut", "number": 1}],
        [],
    )
    log.session("cut").send(command("rule", match=1, winner="TERRORIST", by="ref", reason="a ringer"))
    assert [row["wins"] for row in log.players(player="Bo")] == [1]
    log.session("whole").send(command("rule", match=1, void=True, by="ref", reason="replayed"))
    assert {row["name"] for row in log.players()} == {"Dagfinn", "Eve"}


@pytest.mark.parametrize("has_ending", [True, False])
def test_a_tail_without_the_logs_date_is_a_copy(log, has_ending):
    lines = (
        (RECORDED / "openarena-tdm.log").read_bytes().splitlines(keepends=True)[: None if has_ending else -40]
    )
    log.import_file(io.BytesIO(b"".join(lines)), session="whole")
    careers = log.players()
    log.import_file(io.BytesIO(b"".join(lines[len(lines) // 2 :])), session="tail")
    assert (sessions_of(log.matches()), log.players()) == (["whole"], careers)


def test_short_tails_stay_copies_after_an_erasure(log):
    lines = (RECORDED / "openarena-duel.log").read_bytes().splitlines(keepends=True)
    log.import_file(io.BytesIO(b"".join(lines)), session="whole")
    log.import_file(io.BytesIO(b"".join(lines[99:])), session="tail")
    assert sessions_of(log.matches()) == ["whole"] * 3
    log.erase("Alder")
    assert sessions_of(log.matches()) == ["whole"] * 3


def test_a_session_is_left_out_once_its_successor_arrives(log, tmp_path):
    for session in ("old", "new"):
        log.import_file(server_log(14), session=session, again=session == "new")
    with matchlog.open_log(tmp_path / "copy.db") as copy:
        for session in ("old", "new"):
            log.copy(tmp_path / "copy.db", session)
            assert [(match["session"], match["copies"]) for match in copy.matches()] == [(session, [])]


def test_only_what_has_grown_is_replayed_and_a_large_import_pays_itself(db, monkeypatch):
    monkeypatch.setattr(keeping, "_FAR_BEHIND_SESSIONS", 10)
    with matchlog.open_log(db) as log:
        for day in range(1, 13):
            log.import_file(server_log(day), session=f"day {day}")
    replays, replayed = [], keeping.replayed
    monkeypatch.setattr(keeping, "replayed", lambda *each: replays.append(each[2]) or replayed(*each))
    with matchlog.open_log(db) as log:
        assert log.players()[0]["kills"] == 12
        log.session("day 3").send(command("rule", match=1, void=True, by="ref", reason="lag"))
        assert log.players()[0]["kills"] == 11
    assert replays == ["day 3"]


def test_a_log_that_grows_line_by_line_gives_what_the_whole_file_gives(log):
    lines = (RECORDED / "openarena-duel.log").read_bytes().splitlines(keepends=True)
    with matchlog.open_log(None) as whole:
        for end in range(len(lines) % 60, len(lines) + 1, 60):
            log.import_file(io.BytesIO(b"".join(lines[:end])), session="s")
            grown = answers(log)
        whole.import_file(io.BytesIO(b"".join(lines)), session="s")
        assert grown == answers(whole)
        assert all(match["players"][0]["figures"] for match in grown[0])


def test_a_query_does_without_the_lock_that_another_program_holds(log, db, monkeypatch):
    monkeypatch.setattr(keeping, "_PATIENCE_S", 0)
    season(log)
    with sql(db) as database:
        database.execute("BEGIN IMMEDIATE")
        assert sessions_of(log.matches()) == ["annika-night", "late"]


def test_deleting_or_damaging_the_views_changes_no_answer(any_db):
    harm = [f"DELETE FROM {table}" for table in VIEW_TABLES] + [
        "DROP TABLE view_tags",
        "UPDATE view_rows SET body = replace(body, 'Annika', 'Mallory')",
        "DELETE FROM view_rows WHERE view = 'matches'",
        "UPDATE views SET position = 999",
        "UPDATE views SET version = 'another' WHERE view = 'copies'",
    ]
    with matchlog.open_log(any_db) as log, sql(any_db) as database:
        season(log)
        expected = answers(log)
        for statement in harm:
            database.execute(statement)
            assert log.matches("nuk") == expected[2], statement
            assert answers(log) == expected, statement


KILLED_WHILE_ADDING_TABLES = """
import os, signal, sys
import matchlog
from matchlog.log import parts_of

with matchlog.open_log(sys.argv[1]) as log:
    database = parts_of(log)[0].derived.views.database
    create = database.create
    database.create = lambda sql: os.kill(os.getpid(), signal.SIGKILL) if "view_tags" in sql else create(sql)
    log.players()
"""


def test_a_log_without_the_tables_survives_a_kill_while_it_gains_them(any_db):
    with matchlog.open_log(any_db) as log, sql(any_db) as database:
        season(log)
        expected = answers(log)
        for table in ADDED_TABLES:
            database.execute(f"DROP TABLE {table}")
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_ADDING_TABLES, str(any_db)], check=False)
    assert killed.returncode == -signal.SIGKILL
    with matchlog.open_log(any_db) as log:
        store, _ = parts_of(log)
        assert store.derived.tables() == [] and log.verify()["ok"]
        assert answers(log) == expected
        assert store.derived.is_ready()


def visits(replay):
    if replay.session == "cursed":
        raise ZeroDivisionError
    return [
        Row(each.name, tags=[("name", each.name)])
        for each in replay.state[Roster].members.values()
        if each.name
    ]


VISITS = StoredView(name="acme.visits", projections=[Roster], rows=visits)
COUNTS = GroupedView(
    name="acme.counts",
    of=VISITS,
    by="name",
    rows=lambda name, rows: [Row([name, len(list(rows))], words=[name])],
)
ACME = System("acme", stored_views=[VISITS, COUNTS])


def test_erasing_reaches_the_bytes_of_every_view_also_without_the_mod(any_db):
    with matchlog.open_log(any_db, systems=[ACME]) as log:
        season(log)
        answers(log)
        assert log.stored("acme.counts") == [["Annika", 1], ["Bo", 2], ["Cyril", 1]]
    assert b"nnika" in stored_bytes(any_db)
    with matchlog.open_log(any_db) as log:
        assert log.erase("Annika", rename=True)["scrubbed"]
        assert b"nnika" not in stored_bytes(any_db) and b"[U:1:6]" not in stored_bytes(any_db)
        assert sessions_of(log.matches()) == ["erased-night", "late"]
    with matchlog.open_log(any_db, systems=[ACME]) as log:
        assert log.stored("acme.counts") == [["Bo", 2], ["Cyril", 1]]


def test_an_erasure_during_a_replay_keeps_its_rows_from_being_stored(db):
    def erasing_meanwhile(replay):
        if replay.session == "annika-night" and replay.state[Roster].ever_named("Annika"):
            with matchlog.open_log(db) as other:
                other.erase("Annika")
        return visits(replay)

    view = StoredView(name="acme.visits", projections=[Roster], rows=erasing_meanwhile)
    with matchlog.open_log(db, systems=[System("acme", stored_views=[view])]) as log:
        season(log)
        assert "Annika" not in log.stored("acme.visits")
    assert b"Annika" not in stored_bytes(db)


def test_a_mods_view_is_rebuilt_for_a_new_version_and_its_bug_costs_one_session(db, caplog, monkeypatch):
    monkeypatch.delenv("MATCHLOG_DEBUG", raising=False)
    with matchlog.open_log(db, systems=[ACME]) as log, caplog.at_level(logging.WARNING):
        season(log)
        log.session("cursed").send(command("join", player="x"))
        assert log.stored("acme.counts", "YRI") == [["Cyril", 1]]
        assert "Session 'cursed' is left out" in caplog.text
    second = StoredView(name="acme.visits", version=2, projections=[], rows=lambda replay: [Row(0)])
    with matchlog.open_log(db, systems=[System("acme", stored_views=[second])]) as log:
        assert log.stored("acme.visits") == [0, 0, 0]


def break_a_page(db):
    content = bytearray(db.read_bytes())
    start = content.index(b'"ak47"', len(content) * 3 // 4) // 4096 * 4096
    content[start : start + 4096] = bytes(4096)
    db.write_bytes(content)


def break_an_event(db):
    tamper(db, "UPDATE events SET body = '{' WHERE session = 'hurt' AND type = 'player_killed'")


@pytest.mark.parametrize("damage", [break_a_page, break_an_event])
def test_a_damaged_session_is_named_and_the_others_go_on(db, cli, damage):
    with matchlog.open_log(db) as log:
        season(log)
        answers(log)
        log.import_file(RECORDED / "openarena-ctf.log")
        hurt = log.session("hurt")
        hurt.send_batch(command("join", player=each) for each in "ab")
        hurt.send_batch([command("kill", killer="a", victim="b", weapon="ak47")] * 1000)
        log.import_file(RECORDED / "openarena-tdm.log")
    damage(db)
    for listing, others in (
        ("sessions", "openarena-tdm"),
        ("matches", "openarena-tdm"),
        ("players", "Cyril"),
    ):
        result = cli(listing)
        assert "'hurt'" in result.stderr and others in result.stdout
    copied = cli.json("copy", "rescued.db", status=1)
    assert (sessions_of(copied["failed"]), len(copied["sessions"])) == (["hurt"], 4)


def test_the_route_agrees_with_the_command_line(log, db, cli):
    season(log)
    assert "CT 1, TERRORIST 0: won by CT" in cli("matches", "nuke").stdout
    with serving(db) as api:
        assert api.get("/api/matches?player=bo&since=2026") == cli.json("matches") == log.matches()
        assert api.ask("/api/matches?limit=1").headers["matchlog-more"] == "true"
        assert api.ask("/api/matches?since=soon").status == 400
