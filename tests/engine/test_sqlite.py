import sqlite3
from contextlib import closing

import pytest

import matchlog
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


def test_bodies_are_json_text_in_a_wal_database(db, log):
    log.session("s").send(command("tick", at_ms=5))
    with closing(sqlite3.connect(db)) as other:
        assert other.execute("PRAGMA journal_mode").fetchall() == [("wal",)]
        assert other.execute("SELECT body FROM events WHERE version = 2").fetchall() == [
            ('{"type":"time_passed","at_ms":5}',)
        ]
