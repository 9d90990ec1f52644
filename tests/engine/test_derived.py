import matchlog
from matchlog.engine.records import SnapshotRow
from matchlog.engine.schema import ADDED_TABLES
from matchlog.log import parts_of
from support import command, sql

BODY = b"\0\1\1\1\2\xff"


def test_snapshots_are_added_to_an_older_log_and_do_not_outlive_an_erasure(any_db):
    with matchlog.open_log(any_db) as log:
        log.session("s").send(command("join", player="Alice"))
    with sql(any_db) as database:
        for table in ADDED_TABLES:
            database.execute(f"DROP TABLE {table}")
    with matchlog.open_log(any_db) as log:
        store, _ = parts_of(log)
        head = store.head("s")
        snapshot = SnapshotRow(head.version, head.hash, BODY)

        def saved():
            store.derived.make_ready()
            with store.writing("s"):
                store.derived.save_snapshot("s", "state", snapshot, seen=head.version)
            return store.derived.snapshot("s", "state", until=99)

        assert store.derived.snapshot("s", "state", until=99) is None
        assert saved() == snapshot
        assert log.erase("Alice")["scrubbed"]
        assert store.derived.snapshot_versions("s", "state") == []
        assert saved() is None
