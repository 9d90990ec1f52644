import csv
from collections import Counter

import pytest

from support import ALL_LOGS, AWKWARD_NAMES, FIXTURES, LOGS, RECORDED, awkward_match, command, imported, sql


def query(path, text):
    with sql(path) as database:
        return database.execute(text).fetchall()


@pytest.mark.parametrize("path", ALL_LOGS, ids=lambda path: path.stem)
def test_who_killed_whom_adds_up_to_the_scoreboard(log, path):
    for match in imported(log, path).audit(duels=True)["matches"]:
        kills = Counter()
        for duel in match["duels"]:
            kills[duel["killer"]] += duel["kills"]
        assert kills == Counter(
            {row["account"]: row["kills"] + row["team_kills"] for row in match["players"]}
        )


def test_sessions_gather_in_one_database(cli, log, tmp_path):
    out = tmp_path / "views.db"
    cs2 = imported(log, LOGS / "cs2-restored-round.log", session="cs2")
    imported(log, RECORDED / "openarena-tdm.log", session="tdm")
    imported(log, FIXTURES / "sessions/pit.jsonl")
    for session in ("cs2", "tdm", "pit", "tdm"):
        cli("export", session, out)
    assert query(out, "SELECT head FROM sessions WHERE session = 'cs2'") == [(cs2.head,)]
    assert query(out, "SELECT team, score FROM team_scores WHERE session = 'tdm'") == [
        ("red", 24),
        ("blue", 3),
    ]
    # CS2 has no scores, so this column began empty.
    assert query(out, "SELECT max(score) FROM scoreboard") == [(11,)]
    assert query(out, "SELECT count(*) FROM rotation") == [(6,)]
    assert query(out, "PRAGMA foreign_key_check") == []


def test_every_system_has_rows(cli):
    cli("simulate", "--seed", 1, "--events", 3000, "--session", "evening")
    tables = set(cli.json("export", "evening", "views.db")["tables"])
    assert tables >= {
        "kills",
        "fighters",
        "strays",
        "moves",
        "competition_games",
        "flight_nodes",
        "race_results",
    }


def test_no_database_is_overwritten(cli, log, db, tmp_path):
    session = awkward_match(log.session("s"))
    other, notes = tmp_path / "other.db", tmp_path / "notes.db"
    query(other, "CREATE TABLE mine (x)")
    notes.write_text("not a database")
    for arguments in (
        ("export", "s", db),
        ("export", "s", other),
        ("export", "s", notes),
        ("audit", "s", "--html", db),
    ):
        assert str(arguments[-1]) in cli(*arguments, status=1).stderr
    assert log.verify()["sessions"][0]["head"] == session.head
    assert (query(other, "SELECT name FROM sqlite_master"), notes.read_text()) == (
        [("mine",)],
        "not a database",
    )
    assert list(tmp_path.glob(".*partial")) == []


def test_names_stay_text_in_csv_and_in_the_terminal(cli, log, tmp_path):
    awkward_match(log.session("s"))
    cli("export", "s", "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        names = {int(row["kills"]) + int(row["team_kills"]): row["name"] for row in csv.DictReader(file)}
    assert [names[n] for n in (0, 2, 3, 5)] == [AWKWARD_NAMES[0], "'=1+1", "'@everyone", "\\x1b[2Jwiped"]
    printed = cli("players").stdout
    assert "[bold]" in printed and "\x1b" not in printed


def test_a_table_is_chosen_by_name(cli, log):
    awkward_match(log.session("s"))
    assert cli.json("export", "s", "out.csv", "--table", "kills")["tables"] == {"kills": 21}
    assert "did you mean 'kills'" in cli("export", "s", "out.csv", "--table", "kill", status=1).stderr
    assert "has no strays" in cli("export", "s", "out.csv", "--table", "strays", status=1).stderr


def duel(session, account, name, *after):
    for each in (
        command("join", player=account, name=name, team="a"),
        command("join", player="rival", team="b"),
        command("start_match"),
        command("kill", killer=account, victim="rival"),
        command("end_match", winner="a"),
        *after,
    ):
        session.send(each)


def test_careers_follow_the_account_and_the_referee(log, cli):
    duel(log.session("one"), "STEAM_0:1:5", "Old name")
    duel(log.session("two"), "[U:1:11]", "Cheat", command("rule", match=1, by="ref", reason="aim", void=True))
    duel(
        log.session("three"),
        "76561197960265739",
        "New name",
        command("rule", match=1, by="ref", reason="late", winner="b"),
    )
    [career] = cli.json("players", "old")
    assert (career["account"], career["names"]) == ("[U:1:11]", ["Old name", "New name"])
    assert [career[name] for name in ("matches", "wins", "losses", "kills", "assists")] == [2, 1, 1, 2, None]


def test_careers_count_a_match_once_and_never_merge_numbers(log, tmp_path):
    imported(log, LOGS / "ut99-deathmatch.log")
    assert log.players() == []
    session = imported(log, LOGS / "cs2-restored-round.log")
    once = log.players()
    session.export(tmp_path / "copy.jsonl")
    imported(log, tmp_path / "copy.jsonl", session="copy")
    imported(log, LOGS / "cs2-restored-round.log", again=True)
    assert log.players() == once != []


@pytest.mark.parametrize("path", [LOGS / "cs2-restored-round.log", RECORDED / "openarena-tdm.log"])
def test_a_cut_off_copy_adds_nothing_and_takes_nothing_away(log, path):
    whole, lines = imported(log, path), path.read_bytes().splitlines(keepends=True)
    once = log.players()
    imported(log, b"".join(lines[: len(lines) * 4 // 5]))
    assert log.players() == once != []
    whole.send(command("rule", match=1, by="ref", reason="aim", void=True))
    assert log.players() == []


def test_no_server_log_is_overwritten_by_a_page(cli, tmp_path):
    (tmp_path / "match.log").write_bytes(original := (RECORDED / "openarena-tdm.log").read_bytes())
    assert "give another name" in cli("audit", "match.log", "--html", "match.log", status=1).stderr
    assert (tmp_path / "match.log").read_bytes() == original


def test_a_session_is_found_by_what_it_holds(cli, log, tmp_path):
    imported(log, LOGS / "cs2-restored-round.log", session="one")
    imported(log, RECORDED / "openarena-tdm.log", session="two")
    for text, found in (("otters", ["one"]), ("OA_DM3", ["two"]), ("2026-12-25", ["two"]), ("nobody", [])):
        assert [each["session"] for each in cli.json("sessions", text)] == found
    assert "Badgers 0, Otters 3" in cli("sessions").stdout
    cli("players", "--csv", "careers.csv")
    assert len((tmp_path / "careers.csv").read_text().splitlines()) == 1 + len(log.players())
