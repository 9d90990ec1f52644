"""What every store must do. The tests of the writer, of verifying and of exports also run on each."""

import threading
import time
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

import matchlog
from matchlog.engine.records import Batch, EventRow, Head, PersonalRow, Receipt, Source
from matchlog.engine.registry import Registry
from matchlog.engine.store import Store
from matchlog.systems import BUILT_IN
from support import RECORDED, STORES, command, imported, joins, sql

ODD = "a\0b\1\1\2 \\x00 %s ? ' \" \\ \t\r\n \u2028 \ufeff \uffff 🌲"


@pytest.fixture(params=["memory", *STORES])
def store(request, new_db):
    with closing(Store(None if request.param == "memory" else new_db(request.param), seed="1")) as opened:
        yield opened


def rows(first, last):
    return [EventRow(n, "ab"[n % 2], b'{"n":%d}' % n, f"hash{n}") for n in range(first, last + 1)]


def test_before_the_first_write_every_read_finds_nothing(store):
    with store.reading():
        assert (store.exists(), store.heads(), store.head("s"), store.source("s")) == (
            False,
            {},
            Head(),
            None,
        )
        assert [*store.rows("s", 0, 9), *store.receipts("s"), *store.texts("s"), *store.all_sessions()] == []


def test_events_come_back_in_order_across_pages_and_by_type(store, monkeypatch):
    monkeypatch.setattr("matchlog.engine.store.PAGE", 3)
    for session, first, last in (("z", 1, 7), ("a", 1, 2), ("z", 8, 10)):
        with store.writing(session):
            store.append(session, Batch.of(rows(first, last)), 10**15)
    assert list(store.heads().items()) == [("z", (10, "hash10", 10**15)), ("a", (2, "hash2", 10**15))]
    assert list(store.rows("z", 1, 9)) == rows(2, 9)
    assert [version for page, _ in store.bodies("z", 0, 10, ["a"]) for version in page] == [2, 4, 6, 8, 10]


def test_a_failed_transaction_leaves_nothing_and_a_version_is_taken_once(store):
    with store.writing():
        store.append("s", Batch.of(rows(1, 2)), 0)
    with pytest.raises(matchlog.MatchlogError), store.writing("s"):
        store.add_personal("s", [PersonalRow("d", "salt", "text")])
        store.append("s", Batch.of(rows(2, 3)), 0)
    assert (store.head("s").version, store.personal("s", "d")) == (2, None)


def test_a_source_is_replaced_and_found_by_its_opening(store):
    first, later = (Source("o", lines, "d", 0, lines > 1, "r", 1, "{}") for lines in (1, 2**40))
    with store.writing():
        for session, source in (("z", first), ("a", first), ("z", later)):
            store.set_source(session, source)
    assert list(store.sources_opening_with("o").items()) == [("z", later), ("a", first)]


def test_any_text_comes_back_as_it_was_and_in_one_order(store):
    @given(st.sets(st.text("\0\1\2a\\é🌲", min_size=1, max_size=4), max_size=6))
    def check(texts):
        with pytest.raises(ZeroDivisionError), store.writing():
            store.add_personal("s", [PersonalRow(text, "salt", text) for text in texts])
            store.add_receipts("s", [Receipt(text, "", "", 1, 1) for text in texts])
            assert list(store.texts("s")) == [(text, text) for text in sorted(texts)]
            assert [receipt.id for receipt in store.receipts("s")] == sorted(texts)
            raise ZeroDivisionError

    check()


def test_the_same_input_gives_the_same_hashes_as_in_memory(store):
    def filled(store):
        log = matchlog.Log(store, Registry(BUILT_IN))
        session = imported(log, RECORDED / "openarena-duel.log", session="100% 'odd' \\ ?")
        join = command("join", player=ODD, name=ODD, team=ODD, id=ODD)
        assert session.send(join) == session.send(join)
        assert session.send(command("chat", player=ODD, text=ODD)).events[0]["text"] == ODD
        assert log.verify()["ok"]
        return session.replay(), session.audit(), list(session.events())

    with closing(Store(None, seed="1")) as memory:
        assert filled(store) == filled(memory)


def test_a_read_sees_one_moment_and_keeps_no_writer_waiting(any_db):
    with matchlog.open_log(any_db) as log, closing(Store(any_db)) as reader:
        log.session("s").send_batch(joins("a"))
        with reader.reading():
            before = reader.head("s")
            log.session("s").send_batch(joins("b"))
            assert reader.head("s") == before
        assert reader.head("s").version == before.version + 1


def test_waiting_ends_with_a_commit_to_a_session_waited_for_or_at_the_timeout(any_db):
    def write():
        with matchlog.open_log(any_db) as other:
            for session in ("elsewhere", "s"):
                time.sleep(0.05)
                other.session(session).send_batch(joins("a"))

    with matchlog.open_log(any_db) as log:
        writer = threading.Thread(target=write)
        writer.start()
        assert log.wait({"s": 0, "never": 0}) == {"s": 2}
        writer.join()
        assert (log.wait({"s": 1}, 0), log.wait({"s": 2}, 0.05)) == ({"s": 2}, {})


@pytest.mark.parametrize(
    "statement", ["UPDATE events SET type = 'x'", "DELETE FROM events", "UPDATE personal SET text = 'x'"]
)
def test_sql_cannot_change_history_by_accident_even_after_a_renaming(any_db, statement):
    with matchlog.open_log(any_db) as log:
        log.session("alder").send_batch(joins(["alder", "birch"]))
        log.erase("alder", rename=True)
    with sql(any_db) as other, pytest.raises(Exception, match="append-only"):
        other.execute(statement)
