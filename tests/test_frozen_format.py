"""What format 1 stored must read the same in every later version. See fixtures/README.md."""

import gzip
import re
from typing import Annotated, Literal

import pytest
from msgspec import Meta, Struct, defstruct

import matchlog
from freezing import FROZEN, broken_shapes, exports, sampled_types, seen_in, stored
from improviser import REGISTRY
from matchlog.engine.events.base import Event, Outcome, Player
from matchlog.testing.differences import differences
from shapes import breaks, shape_of
from support import command


@pytest.fixture
def frozen_log(db):
    db.write_bytes(gzip.decompress((FROZEN / "log.db.gz").read_bytes()))
    with matchlog.open_log(db) as opened:
        yield opened


def assert_as_frozen(log):
    """Views may gain fields, and there may be new views."""
    frozen = stored("views.json.gz")
    assert log.verify()["ok"]
    assert len(log.sessions()) > 2
    for name in (each["session"] for each in log.sessions()):
        assert list(differences(frozen[name], seen_in(log.session(name)), name)) == []
        assert len(list(log.session(name).events())) == log.session(name).version


def test_the_frozen_database_reads_the_same(frozen_log):
    assert_as_frozen(frozen_log)


# The release got these wrong on server logs. Each is a path into its views, without indexes.
CORRECTED = re.compile(
    r"cs16-deathmatch\.(audit|views\.matches\.matches)\.findings"  # It missed a changed setting.
    r"|cs2-http-crash\.(audit|views\.matches\.matches)\.local_time"  # It dated the match by its restart.
    r"|cs2-restored-round\.(audit|views\.matches\.matches)\.side_swaps"  # It listed swaps that were undone.
    r"|(cs|tf2|quake3|urbanterror)[\w-]*\.views\.(performance|teams)\."  # It scored a match as a level.
)


def test_the_released_views_differ_only_where_they_were_wrong():
    today = stored("views.json.gz")
    for name, released in stored("views.json.gz", FROZEN).items():
        changed = [re.sub(r"\[\d+\]", "", each) for each in differences(released, today[name], name)]
        assert [each for each in changed if not CORRECTED.match(each)] == []


def test_the_frozen_exports_read_the_same(any_db):
    with matchlog.open_log(any_db) as log:
        for path in exports().values():
            log.import_file(path)
        assert_as_frozen(log)


def test_the_frozen_database_still_takes_commands_retries_and_erasures(frozen_log):
    session = frozen_log.session("rare")
    head, version = session.head, session.version
    assert session.send(command("join", player="alder", team="1", at_ms=0, id="c1")).version == 3
    assert session.version == version
    assert session.send(command("chat", player="alder", text="still here")).version > version
    assert frozen_log.erase("birch", session="rare", rename=True)["scrubbed"]
    assert frozen_log.verify("rare", head=head)["ok"]


def test_every_event_type_has_a_frozen_sample_and_shape():
    hint = "run `python tests/freezing.py`"
    assert REGISTRY.events.keys() - sampled_types() == set(), hint
    assert REGISTRY.events.keys() - stored("shapes.json").keys() == set(), hint


def test_no_event_has_changed_its_stored_shape():
    assert broken_shapes() == []


class Inner(Struct):
    count: int


class Renamed(Struct):
    total: int


BEFORE = {
    "player": (Player,),
    "inner": (Inner | None, None),
    "kind": (Literal["a", "b"], "a"),
    "size": (Annotated[int, Meta(le=9)], 1),
}


@pytest.mark.parametrize(
    ("change", "base", "problem"),
    [
        ({"more": (int, 0)}, Event, None),
        ({"kind": (Literal["a", "b", "c"], "a"), "size": (int | None, 1)}, Event, None),
        ({"more": (int,)}, Event, "e.more needs a default"),
        ({"size": None}, Event, "e.size is gone"),
        ({"size": (str, 1)}, Event, "e.size has another type"),
        ({"size": (int, 2)}, Event, "e.size has another default"),
        ({"size": (Annotated[int, Meta(le=8)], 1)}, Event, "e.size allows fewer values"),
        ({"kind": (Literal["a"], "a")}, Event, "e.kind allows fewer values"),
        ({"player": (int,)}, Event, "e.player has another player"),
        ({"inner": (Renamed | None, None)}, Event, "e.inner"),
        ({}, Outcome, "e has another is_outcome"),
    ],
)
def test_which_changes_of_shape_are_allowed(change, base, problem):
    def shape(fields, base):
        fields = [(name, *field) for name, field in fields.items() if field]
        return shape_of(defstruct("E", fields, bases=(base,), kw_only=True, frozen=True))

    found = list(breaks(shape(BEFORE, Event), shape(BEFORE | change, base), "e"))
    assert found[0].startswith(problem) if problem else not found
