import importlib
import sqlite3
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from contextlib import closing
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import Raw, Struct, msgpack

import matchlog
from matchlog import PlayerJoined, Projection, System, handles
from matchlog.engine import kept
from matchlog.engine.schema import ADDED_TABLES
from matchlog.engine.snapshots import code, keeping
from matchlog.engine.snapshots.paged import Page, PagedDict, PagedList
from matchlog.engine.snapshots.parts import Root, compressed, expanded
from matchlog.engine.state import State
from matchlog.log import parts_of
from support import command, snapshot_often, sql

KILL = command("kill", killer="Alice", victim="Bob")


@pytest.fixture(autouse=True)
def often(monkeypatch):
    snapshot_often(monkeypatch, spacing=10)


@pytest.fixture
def folded(monkeypatch):
    """The versions of the stored events that are folded from now on."""
    versions, real = [], matchlog.engine.replay.Replay.advance

    def advance(replay, until):
        versions.extend(range(replay.state.version + 1, until + 1))
        real(replay, until)

    monkeypatch.setattr(matchlog.engine.replay.Replay, "advance", advance)
    return versions


def play(db, systems=()):
    with matchlog.open_log(db, systems=systems) as log:
        session = log.session("s")
        session.send_batch(command("join", player=name) for name in ("Alice", "Bob"))
        for _ in range(6):
            session.send_batch([command("start_match"), *[KILL] * 5])


def shown(db, view="scoreboard", systems=()):
    """A view from a new program, which must be what a replay gives, for a reader and for a writer."""
    with matchlog.open_log(db, systems=systems) as log:
        session = log.session("s")
        seen = session.view(view)
        assert seen == session.send(command("show", view=view)).view == session.replay()["views"][view]
        return seen


def stored(db):
    with sql(db) as database:
        return [(name, bytes(body)) for name, body in database.execute("SELECT name, body FROM snapshots")]


def test_opening_folds_only_a_short_tail_and_the_judges_fold_everything(any_db, folded):
    play(any_db)
    with matchlog.open_log(any_db) as log:
        session = log.session("s")
        folded.clear()
        session.view("scoreboard")
        session.send(KILL)
        next(session.events())
        assert min(folded, default=99) > 30
        for judge in (session.audit, session.check, session.replay):
            folded.clear()
            judge()
            assert 1 in folded


@pytest.mark.parametrize(
    "harm",
    [
        "DELETE FROM snapshots",
        "DROP TABLE snapshots",
        "DELETE FROM snapshots WHERE name LIKE '%/%'",
        "UPDATE snapshots SET body = substr(body, 2) WHERE name LIKE '%/%'",
        "UPDATE snapshots SET body = substr(body, 1, 99) WHERE name NOT LIKE '%/%'",
        "UPDATE snapshots SET version = version - 1",
    ],
)
def test_harmed_snapshots_change_no_answer_and_are_made_again(any_db, harm, folded):
    play(any_db)
    before = shown(any_db, "matches")
    with sql(any_db) as database:
        database.execute(harm)
    assert shown(any_db, "matches") == before
    folded.clear()
    with matchlog.open_log(any_db) as log:
        log.session("s").view("matches")
    assert 1 not in folded


def test_a_snapshot_of_another_history_is_not_used(db, tmp_path):
    play(db)
    with matchlog.open_log(tmp_path / "other.db") as log:
        log.session("s").send_batch(command("join", player=f"p{number}") for number in range(60))
    with closing(sqlite3.connect(tmp_path / "other.db")) as database, database:
        database.execute("ATTACH ? AS first", [str(db)])
        database.execute("DELETE FROM snapshots")
        database.execute("INSERT INTO snapshots SELECT * FROM first.snapshots")
    assert len(shown(tmp_path / "other.db", "roster")["players"]) == 60


def test_erasing_reaches_snapshots_and_an_open_writer_does_not_bring_them_back(any_db):
    def holds_alice():
        return any("Alice" in repr(expanded(body)) for _, body in stored(any_db))

    play(any_db)
    assert holds_alice()
    with matchlog.open_log(any_db) as log, matchlog.open_log(any_db) as other:
        store, registry = parts_of(log)
        early = keeping.Snapshots(store, registry, "s")
        draft = keeping.Draft(store, registry, "s", registry.projections)
        bodies = [body for _, body in stored(any_db) if "Alice" in repr(expanded(body))]
        assert other.erase("Alice")["scrubbed"]
        early.take(draft, None)
    assert "Alice" not in repr(shown(any_db, "matches"))
    assert stored(any_db) and not holds_alice()
    if not isinstance(any_db, str):
        files = b"".join(file.read_bytes() for file in any_db.parent.glob(f"{any_db.name}*"))
        assert not any(body[:200] in files for body in bodies)


def test_snapshots_that_an_older_program_left_after_an_erasure_are_dropped(db):
    play(db)
    with sql(db) as database:
        database.execute("CREATE TABLE left_over AS SELECT * FROM snapshots")
    old = {name for name, _ in stored(db)}
    with matchlog.open_log(db) as log:
        log.erase("Alice")
    with sql(db) as database:
        database.execute("INSERT OR REPLACE INTO snapshots SELECT * FROM left_over")
    assert "Alice" not in repr(shown(db, "matches"))
    assert old.isdisjoint(name for name, _ in stored(db))


@pytest.mark.parametrize(
    "node",
    [
        ["os:system", "true"],
        ["named", "os:system"],
        ["defaultdict", ["named", "matchlog.projections.roster:is_side"]],
        ["named", "matchlog.projections.roster:Struct"],
        ["matchlog.engine.store:Store", 0],
    ],
)
def test_a_snapshot_can_name_no_function_and_no_foreign_class(db, node, folded):
    play(db)
    with closing(sqlite3.connect(db)) as database, database:
        roots = database.execute("SELECT rowid, body FROM snapshots WHERE name NOT LIKE '%/%'").fetchall()
        for rowid, body in roots:
            root = expanded(body, Root)
            root.projections["matchlog.projections.roster:Roster"] = Raw(msgpack.encode([0, "members", node]))
            database.execute("UPDATE snapshots SET body = ? WHERE rowid = ?", [compressed(root), rowid])
    folded.clear()
    with matchlog.open_log(db) as log:
        assert len(log.session("s").view("roster")["players"]) == 2
    assert 1 in folded


def test_a_busy_log_is_read_without_its_snapshots(db):
    play(db)
    with closing(sqlite3.connect(db, isolation_level=None)) as database:
        for table in ADDED_TABLES:
            database.execute(f"DROP TABLE {table}")
        database.execute("BEGIN IMMEDIATE")
        assert shown(db)["players"]


class Colour(Enum):
    RED = 1


class Pair(NamedTuple):
    left: object
    right: object


class Link(Struct):
    next: object = None
    made: list[int] = []

    def __post_init__(self):
        self.made = [*(self.made or ()), 1]


@dataclass(slots=True)
class Slotted:
    value: object


NOBODY = object()


class Menagerie(Projection):
    name = "zoo.all"

    def __init__(self, state):
        super().__init__(state)
        self.kept = None

    @handles(PlayerJoined)
    def _fill(self, event):
        self.ring = Link()
        self.ring.next = Pair(self.ring, self)
        self.kept = [
            *(2**70, float("inf"), b"\0", Fraction(1, 3), Colour.RED, Slotted({(1, 2): {3}}), frozenset([4])),
            *(
                Counter("aab"),
                OrderedDict(b=1, a=2),
                defaultdict(list, a=[1]),
                deque([1, 2], 2),
                self.ring.made,
            ),
        ]
        self.nobody = NOBODY

    def view(self):
        ring = self.ring
        same = [ring.next.left is ring, ring.next.right is self, self.kept[-1] is ring.made]
        return {"kept": repr(self.kept), "same": [*same, self.nobody is NOBODY, type(self.state) is State]}


class Unstorable(Menagerie):
    @handles(PlayerJoined)
    def _spoil(self, event):
        self.function = lambda: 0


def test_a_mods_state_comes_back_as_it_was(db, folded):
    systems = [System("zoo", projections=[Menagerie])]
    play(db, systems)
    folded.clear()
    assert all(shown(db, "zoo.all", systems)["same"])
    assert folded.count(1) == 1


def test_a_mod_whose_state_cannot_be_stored_is_only_slower(db):
    systems = [System("zoo", projections=[Unstorable])]
    play(db, systems)
    assert all(shown(db, "zoo.all", systems)["same"])
    assert not stored(db)


MOD = """
import os
from matchlog import *
from points import points
BONUS = int(os.environ["BONUS"])
class Score(Projection):
    name = "my.score"
    total = 0
    @handles(PlayerKilled)
    def _kill(self, event):
        self.total += points() + BONUS + {own}
    def view(self):
        return self.total
"""


def test_a_change_to_a_mod_or_to_what_it_uses_makes_its_snapshots_stale(db, tmp_path, monkeypatch):
    def loaded(own, points, bonus):
        (tmp_path / "scoring.py").write_text(MOD.format(own=own))
        (tmp_path / "points.py").write_text(f"def points(): return {points}")
        monkeypatch.setenv("BONUS", str(bonus))
        for name in ("scoring", "points"):
            monkeypatch.delitem(sys.modules, name, raising=False)
        return [System("my", projections=[importlib.import_module("scoring").Score])]

    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    play(db, loaded(1, 1, 1))
    assert not stored(db), "files that changed while the program ran may not be what it runs"
    monkeypatch.setattr(code, "_IMPORTED_AT", float("inf"))
    for changed in ((1, 1, 1), (2, 1, 1), (2, 2, 1), (2, 2, 2)):
        assert shown(db, "my.score", loaded(*changed)) == 30 * sum(changed)
    assert len({name for name, _ in stored(db) if "/" not in name}) == 3


@pytest.mark.parametrize("cause", ["erasure", "long tail", "undone timers"])
def test_no_long_replay_runs_under_the_write_lock(db, cause, monkeypatch):
    monkeypatch.setattr(kept, "MAX_FOLDED_UNDER_LOCK", 3)
    locked = []

    class Probe(Projection):
        @handles(matchlog.PlayerKilled)
        def _try_the_lock(self, event):
            with closing(sqlite3.connect(db, timeout=0)) as other:
                try:
                    other.execute("BEGIN IMMEDIATE")
                    locked.append(False)
                except sqlite3.OperationalError:
                    locked.append(True)

    play(db)
    with (
        matchlog.open_log(db, systems=[System("mod", projections=[Probe])]) as log,
        matchlog.open_log(db) as other,
    ):
        session = log.session("s")
        session.send(command("configure", system="strays"))
        session.send(command("report_hero", hero=1, owner="Bob"))
        session.send(command("report_hero", hero=2, owner="Bob"))
        if cause == "erasure":
            other.erase("Bob")
        elif cause == "long tail":
            other.session("s").send_batch([KILL] * 4)
        else:
            session.send(command("show", view="strays", at_ms=10**7))
        locked.clear()
        session.send(command("join", player="Carol"))
    assert locked and not any(locked)


PLACES = st.integers(-8, 8)
SLICES = st.builds(slice, st.none() | PLACES, st.none() | PLACES, st.sampled_from([None, None, 2, -1]))
ON_LISTS = st.one_of(
    st.tuples(st.sampled_from(["__getitem__", "__delitem__"]), PLACES | SLICES),
    st.tuples(st.sampled_from(["__setitem__", "insert"]), PLACES, PLACES),
    st.tuples(st.sampled_from(["pop", "append", "remove", "index", "__contains__"]), PLACES),
    st.tuples(st.just("__setitem__"), SLICES, st.just([7])),
    st.tuples(st.sampled_from(["sort", "reverse", "__len__"])),
)
ON_DICTS = st.one_of(
    st.tuples(st.sampled_from(["__getitem__", "__delitem__", "pop", "get", "__contains__"]), PLACES),
    st.tuples(st.sampled_from(["__setitem__", "setdefault"]), PLACES, PLACES),
    st.tuples(st.sampled_from(["popitem", "__len__"])),
)
PARTS = {"a": [0, 1, 2], "b": [3], "c": [4, 5, 6]}


def outcome(container, method, *arguments):
    try:
        return getattr(container, method)(*arguments)
    except (LookupError, ValueError) as error:
        return type(error)


@given(st.lists(ON_LISTS), st.lists(ON_DICTS))
def test_paged_containers_behave_as_real_ones(on_lists, on_dicts):
    pages = [Page(len(items), name, name) for name, items in PARTS.items()]
    paged_list, real_list = PagedList(pages, PARTS.get), list(range(7))
    paged_dict, real_dict = PagedDict(pages, PARTS.get), {number: number for number in range(7)}
    for paged, real, calls in ((paged_list, real_list, on_lists), (paged_dict, real_dict, on_dicts)):
        assert [outcome(paged, *call) for call in calls] == [outcome(real, *call) for call in calls]
    assert list(paged_list) == real_list
    assert list(paged_dict.items()) == list(real_dict.items())
