import sqlite3
from contextlib import closing

import pytest

import matchlog
from matchlog import Projection, System, handles
from serving import serving
from support import command

A_KILLS_B = command("kill", killer="a", victim="b")
B_KILLS_A = command("kill", killer="b", victim="a")


def copy_database(source, target):
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


def kills(scoreboard):
    return {row["account"]: row["kills"] for row in scoreboard["players"] if row["kills"]}


@pytest.fixture
def restore(log, db, tmp_path):
    """The session holds one more command than the backup. This puts the backup back, and goes on from it."""
    session = log.session("s")
    session.send_batch([command("join", player=name) for name in "ab"])
    copy_database(db, tmp_path / "backup.db")
    session.send(A_KILLS_B)

    def restore(*commands):
        copy_database(tmp_path / "backup.db", db)
        with matchlog.open_log(db) as other:
            other.session("s").send_batch(commands)

    return restore


@pytest.mark.parametrize("count", [0, 1, 2])
def test_a_kept_session_follows_a_restored_backup(log, restore, count):
    session, show = log.session("s"), command("show", view="scoreboard")
    assert kills(session.view("scoreboard")) == kills(session.send(show).view) == {"a": 1}
    restore(*[B_KILLS_A] * count)
    assert (
        kills(session.view("scoreboard")) == kills(session.send(show).view) == ({"b": count} if count else {})
    )


def test_a_view_of_the_past_follows_a_restored_backup(log, restore):
    session = log.session("s")
    version = session.version
    session.send(A_KILLS_B)
    assert kills(session.view("scoreboard", version=version)) == {"a": 1}
    restore(*[B_KILLS_A] * 3)
    assert kills(session.view("scoreboard", version=version)) == {"b": 1}


def test_the_web_server_follows_a_restored_backup(db, restore):
    with serving(db) as api:
        assert kills(api.get("/api/sessions/s/views/scoreboard")) == {"a": 1}
        restore(B_KILLS_A, B_KILLS_A)
        assert kills(api.get("/api/sessions/s/views/scoreboard")) == {"b": 2}


def test_pages_and_followers_name_the_players_of_the_restored_log(log, db, restore):
    session = log.session("s")
    follower = session.events(after=session.version - 1, follow=True)
    assert next(follower)["killer"] == "a"
    with serving(db) as api:
        api.get("/api/sessions/s/events")
        restore(command("join", player="c"), command("kill", killer="c", victim="a"))
        assert api.get("/api/sessions/s/events")[-1]["killer"] == next(follower)["killer"] == "c"


def test_a_first_replay_is_over_before_the_write_lock_is_taken(db, restore):
    free = []

    class Probe(Projection):
        @handles(matchlog.PlayerKilled)
        def _try_the_lock(self, event):
            with closing(sqlite3.connect(db, timeout=0)) as other:
                other.execute("BEGIN IMMEDIATE")
                free.append(True)

    with matchlog.open_log(db, systems=[System("mod", projections=[Probe])]) as log:
        log.session("s").send(command("join", player="c"))
    assert free == [True]
