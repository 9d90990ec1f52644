import pytest

import matchlog
from matchlog.engine.store import Store
from support import LOGS, STORES, command, imported, joins, stored_bytes, tamper

SOURCE = LOGS / "cs2-restored-round.log"
JOIN = command("join", player="quillwort\0", name="Quillwort", id="first")


@pytest.mark.parametrize("to", STORES)
def test_a_copy_is_the_same_log_and_a_second_one_adds_what_is_new(any_db, new_db, to):
    target = new_db(to)
    with matchlog.open_log(any_db) as log, matchlog.open_log(target) as copy:
        name = imported(log, SOURCE).name
        reply = log.session("s").send(JOIN)
        log.copy(target)
        assert copy.sessions() == log.sessions()
        assert copy.session(name).audit() == log.session(name).audit()
        assert (copy.session("s").send(JOIN), copy.import_file(SOURCE)["added"]) == (reply, 0)
        log.erase("Quillwort")
        assert [each["added"] for each in log.copy(target)["sessions"]] == [0, 1]
        assert (copy.sessions(), copy.verify()["ok"]) == (log.sessions(), True)
        assert b"uillwort" not in stored_bytes(target)


def test_a_live_log_is_copied_as_it_stood_at_one_moment(any_db, db, monkeypatch):
    with matchlog.open_log(any_db) as log, matchlog.open_log(any_db) as game:
        for name in "st":
            game.session(name).send_batch(joins("a"))
        before, last_version = log.sessions(), Store.last_version

        def while_the_game_goes_on(store, session):
            game.session("t").send(command("chat", player="a", text="more"))
            return last_version(store, session)

        monkeypatch.setattr(Store, "last_version", while_the_game_goes_on)
        log.copy(db)
        assert log.sessions() != before
    with matchlog.open_log(db) as copy:
        assert copy.sessions() == before


def test_an_erasure_reaches_a_backup_of_a_session_since_renamed(log, new_db):
    target = new_db("sqlite")
    log.session("quillwort-1").send(JOIN)
    log.copy(target)
    log.erase("Quillwort", rename=True)
    log.copy(target)
    with matchlog.open_log(target) as copy:
        assert copy.session("quillwort-1").view("roster") == copy.session("erased-1").view("roster")


@pytest.mark.parametrize(
    "damage", ["UPDATE events SET hash = 'x' WHERE version = 2 AND", "DELETE FROM sessions WHERE"]
)
def test_a_broken_or_clashing_session_is_named_and_the_rest_are_copied(cli, db, log, damage):
    for name in ("broken", "clashing", "sound"):
        log.session(name).send_batch(joins("ab"))
    cli("send", "clashing", "--db", "copy.db", input='{"type": "tick"}')
    tamper(db, f"{damage} session = 'broken'")
    failed = {each["session"]: each["code"] for each in cli.json("copy", "copy.db", status=1)["failed"]}
    assert failed == {"broken": "broken_chain", "clashing": "session_differs"}
    assert [each["version"] for each in cli.json("sessions", "--db", "copy.db")] == [1, 3]


def test_what_cannot_be_a_copy_is_refused(cli, db, log, tmp_path):
    assert "no log at" in cli("copy", "copy.db", status=1).stderr
    log.session("s").send(JOIN)
    (tmp_path / "notes.txt").write_text("a shopping list\n" * 100)
    assert "the log itself" in cli("copy", db.name, status=1).stderr
    assert "not a matchlog database" in cli("copy", "notes.txt", status=1).stderr
    assert "folder that exists" in cli("copy", "nowhere/copy.db", status=1).stderr
    assert "no session 't'" in cli("copy", "copy.db", "--session", "t", status=1).stderr
    assert not (tmp_path / "copy.db").exists()
