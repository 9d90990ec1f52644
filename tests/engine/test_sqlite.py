import sqlite3
from contextlib import closing, suppress

import pytest

import matchlog
from matchlog.engine.records import Batch
from matchlog.engine.store import Store
from support import ALL_LOGS, command, imported, tamper


def failure_of(db):
    before = db.read_bytes()
    with pytest.raises(matchlog.MatchlogError) as caught, matchlog.open_log(db) as log:
        log.verify()
    assert db.read_bytes() == before
    assert str(db) in caught.value.message
    return caught.value.code


def test_a_text_file_is_no_log(db):
    db.write_text("a shopping list\n" * 100)
    assert failure_of(db) == "foreign_database"


def test_another_programs_database_is_left_untouched(db):
    with closing(sqlite3.connect(db)) as other:
        other.execute("CREATE TABLE events (what)")
    assert failure_of(db) == "foreign_database"


def test_a_newer_format_is_refused_by_name(db, log):
    log.session("s").send(command("tick"))
    log.close()
    tamper(db, "PRAGMA user_version = 2")
    assert failure_of(db) == "newer_format"


def test_a_file_cut_in_half_is_damaged(db, log):
    for path in ALL_LOGS:
        imported(log, path)
    log.close()
    db.write_bytes(db.read_bytes()[: db.stat().st_size // 2])
    assert failure_of(db) == "damaged_database"


@pytest.mark.parametrize(
    "statement",
    [
        "INSERT OR REPLACE INTO events VALUES (1, 'other', 1, 'x', '{}', '')",
        "INSERT OR REPLACE INTO events VALUES (NULL, 's', 1, 'x', '{}', '')",
    ],
)
def test_sql_cannot_replace_an_event_by_accident(db, log, statement):
    log.session("s").send(command("join", player="a"))
    with closing(sqlite3.connect(db)) as other, pytest.raises(sqlite3.IntegrityError, match="append-only"):
        other.execute(statement)


@pytest.mark.parametrize("first_version", [2, 3], ids=["failed", "stored"])
def test_a_large_append_leaves_the_guards_in_place(db, log, first_version):
    log.session("s").send(command("tick", at_ms=5))
    batch = Batch(first_version, ["x"] * 2000, ["{}"] * 2000, [""] * 2000)
    with closing(Store(db)) as store:
        with suppress(matchlog.MatchlogError), store.writing():
            store.append("s", batch, 5)
        assert store.last_version("s") == (2 if first_version == 2 else 2002)
    with closing(sqlite3.connect(db)) as other, pytest.raises(sqlite3.IntegrityError, match="append-only"):
        other.execute("INSERT OR REPLACE INTO events VALUES (NULL, 's', 1, 'x', '{}', '')")


def test_bodies_are_json_text_in_a_wal_database(db, log):
    log.session("s").send(command("tick", at_ms=5))
    with closing(sqlite3.connect(db)) as other:
        assert other.execute("PRAGMA journal_mode").fetchall() == [("wal",)]
        assert other.execute("SELECT body FROM events WHERE version = 2").fetchall() == [
            ('{"type":"time_passed","at_ms":5}',)
        ]
