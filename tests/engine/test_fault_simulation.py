"""Every system at once under injected faults, against a session that had none. `--long` runs 1,000 seeds."""

import io
import re
import sqlite3
from collections import Counter
from contextlib import ExitStack, suppress
from functools import partial
from itertools import count, product

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

import matchlog
from improviser import PLAYERS, REGISTRY, Improviser
from matchlog import MatchlogError, Projection, Refusal, System
from matchlog.log import parts_of
from matchlog.queries.listings import list_sessions
from support import STORES, command, snapshot_often, sql

WRITERS = st.sampled_from([0, 1])
SIZES = st.sampled_from([1, 3, 10, 40])
MOMENTS = ("INTO sessions", "COMMIT", "after COMMIT")
HARMS = (
    "DELETE FROM snapshots",
    "DELETE FROM snapshots WHERE name LIKE '%/a%'",
    "UPDATE snapshots SET body = substr(body, 2) WHERE name LIKE '%/b%' OR version % 3 = 0",
)
VIEW_HARMS = ("DELETE FROM view_tags", "UPDATE view_rows SET body = '{}' WHERE view = 'copies'")

VIEW_STEPS = ("INTO views VALUES", "SELECT view, tag FROM views")


class Crash(BaseException):
    """The process is gone, so nothing may catch this."""


class Faults:
    """Strikes once: at the first statement that holds the words of `moment`, or just after it."""

    def __init__(self):
        self.tally = Counter()
        self.types = set()
        self.armed = None
        self.is_appending = False
        """Whether the transaction adds events, and not just a snapshot."""

    def around(self, sql, run, strikes):
        kind, moment = self.armed or (None, "")
        self.is_appending = "INTO sessions" in str(sql) or (self.is_appending and "BEGIN" not in str(sql))
        if "COMMIT" in moment and not self.is_appending:
            return run()
        if kind not in strikes or not re.search(rf"{moment.removeprefix('after ')}\b", str(sql)):
            return run()
        self.armed = None
        if moment.startswith("after "):
            run()
        self.tally[f"{kind} {'after' if moment.startswith('after ') else 'before'} commit"] += 1
        return strikes[kind](run)


def break_sqlite(monkeypatch, faults):
    class Connection(sqlite3.Connection):
        def execute(self, sql, *parameters):
            return faults.around(sql, partial(super().execute, sql, *parameters), self._strikes())

        def executemany(self, sql, rows):
            return faults.around(sql, partial(super().executemany, sql, rows), self._strikes())

        def _strikes(self):
            return {"crash": self._crash, "full": self._fill}

        def _crash(self, run):
            self.rollback()
            raise Crash

        def _fill(self, run):
            """SQLite's own error, from a file that may not grow."""
            super().execute("PRAGMA max_page_count = 1")
            try:
                super().execute("CREATE TABLE ballast AS SELECT zeroblob(10000000)")
            finally:
                super().execute("PRAGMA max_page_count = 1000000")

    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Connection))


def break_postgres(monkeypatch, faults):
    import psycopg

    def execute(connection, sql, *arguments, real=psycopg.Connection.execute, **options):
        def cut(run):
            connection.close()
            return run()

        def crash(run):
            connection.close()
            raise Crash

        def fill(run):
            real(connection, "DO $$ BEGIN RAISE disk_full USING MESSAGE = 'the disk is full'; END $$")

        run = partial(real, connection, sql, *arguments, **options)
        return faults.around(sql, run, {"crash": crash, "full": fill, "cut": cut})

    monkeypatch.setattr(psycopg.Connection, "execute", execute)


def gist(reply):
    """What stays the same when a player in it is erased."""
    if isinstance(reply, Refusal):
        return reply.code
    return reply.version, [(event["version"], event["type"], event["at_ms"]) for event in reply.events or ()]


def without(field, events):
    return [{key: value for key, value in event.items() if key != field} for event in events]


def in_full(reply):
    """A message is worded after the whole batch, so it may have a name that a later command gave."""
    return reply.view, without("message", reply.events or ())


def told(session):
    """Salts are random, so digests differ from log to log."""
    return without("digests", session.events())


def across(log):
    sessions = list_sessions(*parts_of(log), "", superseded=False).rows
    return log.matches(), log.players(), without("head", sessions)


class Evening(RuleBasedStateMachine):
    """The model gets each command once and without its id, so it owes nothing to the code for retries."""

    def __init__(self, db, folder, faults, number):
        super().__init__()
        self.db, self.folder, self.faults, self.seed = db, folder, faults, number
        self.stack = ExitStack()
        # A mod that is made in a function has no source to vouch for it, so the model has no snapshots.
        nameless = System("plain", projections=[type("Nameless", (Projection,), {})])
        self.model_log = self.stack.enter_context(matchlog.open_log(None, systems=[nameless]))
        self.model = self.model_log.session("s", seed=number)
        self.game = Improviser(number, self.model.view)
        self.logs, self.writers, self.was_erased = {}, {}, False
        self.ids, self.first_replies, self.batches = count(), {}, []
        self.restart(0)
        self.restart(1)
        self.deliver(0, self.with_ids(self.game.opening()))

    def with_ids(self, commands):
        self.batches.append([each | {"id": f"c{next(self.ids)}"} for each in commands])
        return self.batches[-1]

    def new_batch(self, size):
        return self.with_ids([self.game.command() for _ in range(size)])

    def expect(self, batch):
        """The replies of a batch that was committed, and whether each is a repeat."""
        for sent in batch:
            if sent["id"] in self.first_replies:
                yield self.first_replies[sent["id"]], True
                continue
            [reply] = self.model.send_batch([sent | {"id": None}])
            if not isinstance(reply, Refusal) and sent["type"] != "show":
                self.first_replies[sent["id"]] = reply
            yield reply, False

    def deliver(self, writer, batch):
        replies = self.writers[writer].send_batch(batch)
        for reply, (expected, is_repeat) in zip(replies, self.expect(batch), strict=True):
            assert gist(reply) == gist(expected)
            assert is_repeat or isinstance(reply, Refusal) or in_full(reply) == in_full(expected)
            self.faults.tally[
                "repeat" if is_repeat else "refusal" if isinstance(reply, Refusal) else "reply"
            ] += 1

    def deliver_under(self, kind, moment, writer, size):
        """A tick that moves time on makes sure that there is something to commit."""
        batch = self.new_batch(size)
        self.game.now_ms = max(self.game.now_ms, self.model_log.sessions()[0]["at_ms"]) + 62_000
        batch.append(command("tick", at_ms=self.game.now_ms, id=f"c{next(self.ids)}"))
        self.faults.armed = kind, moment
        self.deliver(writer, batch)
        assert not self.faults.armed

    @rule(writer=WRITERS, size=SIZES)
    def send(self, writer, size):
        self.deliver(writer, self.new_batch(size))

    @rule(writer=WRITERS, count=SIZES)
    def take_turns(self, writer, count):
        for turn in range(count):
            self.deliver((writer + turn // 2) % 2, self.new_batch(1))

    @rule(writer=WRITERS, age=st.sampled_from([1, 1, 2, 5]))
    def retry(self, writer, age):
        self.deliver(writer, self.batches[-age:][0])

    @rule(writer=WRITERS)
    def restart(self, writer):
        if writer in self.logs:
            self.logs[writer].close()
        self.logs[writer] = self.stack.enter_context(matchlog.open_log(self.db))
        self.writers[writer] = self.logs[writer].session("s", seed=self.seed)

    @rule(writer=WRITERS, size=SIZES, moment=st.sampled_from(MOMENTS))
    def crash(self, writer, size, moment):
        with pytest.raises(Crash):
            self.deliver_under("crash", moment, writer, size)
        if moment == "after COMMIT":
            list(self.expect(self.batches[-1]))
        self.restart(writer)

    @rule(writer=WRITERS, size=SIZES, moment=st.sampled_from(MOMENTS[:2]))
    def fill_the_disk(self, writer, size, moment):
        """The writer lives on, with what it had folded."""
        with pytest.raises(MatchlogError, match="disk is full"):
            self.deliver_under("full", moment, writer, size)

    @precondition(lambda self: isinstance(self.db, str))
    @rule(writer=WRITERS, size=SIZES, moment=st.sampled_from(MOMENTS))
    def cut_the_connection(self, writer, size, moment):
        self.deliver_under("cut", moment, writer, size)

    @rule(writer=WRITERS, player=st.sampled_from(PLAYERS))
    def erase(self, writer, player):
        if any(event.get("player") == player for event in self.model.events(types="player_joined")):
            assert self.was_erased or self.writers[writer].check()["ok"]
            self.was_erased = True
            assert self.logs[writer].erase(player)["sessions"] == self.model_log.erase(player)["sessions"]
            self.faults.tally["erasure"] += 1

    @rule(writer=WRITERS, view=st.sampled_from(list(REGISTRY.views)))
    def look(self, writer, view):
        assert self.writers[writer].view(view) == self.model.view(view)

    @rule(writer=WRITERS, view=st.sampled_from(list(REGISTRY.views)), share=st.floats(0, 1))
    def look_back(self, writer, view, share):
        version = int(share * self.model.version)
        assert self.writers[writer].view(view, version=version) == self.model.view(view, version=version)

    @rule(harm=st.sampled_from(HARMS))
    def harm_snapshots(self, harm):
        with sql(self.db) as database:
            self.faults.tally["harmed row"] += database.execute(harm).rowcount

    @rule(writer=WRITERS, kind=st.sampled_from(["crash", "full"]))
    def fail_while_saving_a_snapshot(self, writer, kind):
        self.harm_snapshots(HARMS[0])
        self.restart(writer)
        self.faults.armed = kind, "SELECT name, version FROM snapshots"
        with suppress(Crash):
            self.look(writer, "scoreboard")
        self.faults.armed = None

    @rule(writer=WRITERS, fault=st.none())
    def look_across(self, writer, fault=None):
        """The model's views are made anew each time, so they are a replay."""
        store, _ = parts_of(self.model_log)
        with store.writing():
            store.derived.views.reset()
        matches, *others = across(self.model_log)
        self.faults.armed = fault
        assert across(self.logs[writer]) == (matches, *others)
        self.faults.tally["listed match"] += len(matches)

    @rule(harm=st.sampled_from(VIEW_HARMS))
    def harm_views(self, harm):
        with sql(self.db) as database:
            database.execute(harm)

    @rule(writer=WRITERS, kind=st.sampled_from(["crash", "full"]), step=st.sampled_from(VIEW_STEPS))
    def fail_while_storing_views(self, writer, kind, step):
        self.send(writer, 10)
        with suppress(Crash):
            self.look_across(writer, fault=(kind, step))
        self.faults.tally["failed view"] += self.faults.armed is None
        self.faults.armed = None
        self.restart(writer)

    def teardown(self):
        self.faults.armed = None
        with self.stack:
            self.compare_all()

    def compare_all(self):
        views, events = self.model.replay()["views"], told(self.model)
        self.faults.tally["event"] += len(events)
        self.faults.types.update(event["type"] for event in events)
        for writer in self.writers.values():
            live = writer.send_batch(command("show", view=name) for name in views)
            assert dict(zip(views, (reply.view for reply in live), strict=True)) == views
        self.look_across(0)
        log = self.stack.enter_context(matchlog.open_log(self.db))
        reopened = log.session("s")
        assert log.verify()["ok"]
        assert (checked := reopened.check())["ok"] or checked["erased_since"]
        assert {name: reopened.view(name) for name in views} == views
        reopened.export(self.folder / "s.jsonl")
        other = self.stack.enter_context(matchlog.open_log(None))
        other.import_file(io.BytesIO((self.folder / "s.jsonl").read_bytes()))
        imported = other.session("s")
        for session in (reopened, imported):
            assert told(session) == events
            assert session.replay()["views"] == views
        accepted = [each for batch in self.batches for each in batch if each["id"] in self.first_replies][
            -100:
        ]
        assert [*map(gist, imported.send_batch(accepted))] == [
            gist(self.first_replies[e["id"]]) for e in accepted
        ]
        assert imported.head == reopened.head


@pytest.fixture(params=STORES)
def store(request):
    return request.param


@pytest.fixture
def faults(store, new_db, monkeypatch):
    # It skips the test where there is no PostgreSQL.
    new_db(store)
    snapshot_often(monkeypatch, spacing=60)
    made = Faults()
    (break_sqlite if store == "sqlite" else break_postgres)(monkeypatch, made)
    return made


def test_each_fault_at_each_moment_and_then_a_retry(store, faults, new_db, tmp_path):
    evening = Evening(new_db(store), tmp_path, faults, 0)
    steps = [*product([evening.crash], MOMENTS), *product([evening.fill_the_disk], MOMENTS[:2])]
    steps += product([evening.cut_the_connection], MOMENTS if store == "postgres" else ())
    for (fault, moment), writer in product(steps, (0, 1)):
        fault(writer=0, size=3, moment=moment)
        evening.retry(writer=writer, age=1)
    for kind in ("crash", "full"):
        evening.fail_while_saving_a_snapshot(writer=0, kind=kind)
    for harm in HARMS:
        evening.send(writer=1, size=40)
        evening.harm_snapshots(harm)
        evening.restart(writer=1)
    for (kind, step), harm in zip(product(("crash", "full"), VIEW_STEPS), VIEW_HARMS * 2, strict=True):
        evening.fail_while_storing_views(writer=0, kind=kind, step=step)
        evening.look_across(writer=1)
        evening.harm_views(harm)
    evening.teardown()
    assert faults.tally["failed view"] == 4 and faults.tally["listed match"]
    assert faults.tally["harmed row"]
    assert faults.tally["repeat"]


def test_faults_in_any_order_lose_and_double_nothing(store, faults, new_db, tmp_path, long):
    # Hypothesis begins with its simplest run, so it takes a second one to get a random one.
    options = settings(
        max_examples=2,
        stateful_step_count=40 if long else 12,
        derandomize=False,
        # Each step's commands follow from those before it, so shrinking takes minutes and gains little.
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    seeds = {"sqlite": (3, 1000), "postgres": (1, 50)}[store][long]
    for number in range(seeds):
        machine = seed(number)(lambda number=number: Evening(new_db(store), tmp_path, faults, number))
        try:
            run_state_machine_as_test(machine, settings=options)
        except Exception as error:
            error.add_note(f"Seed {number}")
            raise
    print(f"{seeds} seeds: {dict(sorted(faults.tally.items()))}; {len(faults.types)} types of event")
