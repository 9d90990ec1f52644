import json

import pytest

import matchlog
from support import LOGS, command, imported, stored_bytes

SOURCE = LOGS / "cs2-restored-round.log"
RULING = command("rule", match=1, by="a referee", reason="a late start", void=True, id="r1")


@pytest.fixture
def session(log):
    session = imported(log, SOURCE)
    session.send(RULING)
    return session


@pytest.fixture
def export(session, tmp_path):
    session.export(tmp_path / "s.jsonl")
    return tmp_path / "s.jsonl"


@pytest.fixture
def other(any_db):
    with matchlog.open_log(any_db) as opened:
        yield opened


def test_a_copy_has_the_same_head_views_ids_and_source(session, export, other):
    copy = imported(other, export)
    assert (copy.replay(), copy.audit()) == (session.replay(), session.audit())
    assert copy.send(RULING) == session.send(RULING)
    assert other.import_file(SOURCE)["added"] == other.import_file(export)["added"] == 0
    assert copy.head == session.head


def test_a_later_export_adds_only_the_new_part_and_an_earlier_one_nothing(session, export, other, tmp_path):
    imported(other, export)
    session.send(command("tick", at_ms=10**7))
    session.export(tmp_path / "later.jsonl")
    assert [other.import_file(path)["added"] for path in (tmp_path / "later.jsonl", export)] == [1, 0]
    assert other.session(session.name).head == session.head


def test_an_export_survives_being_saved_by_other_tools(session, export, other):
    lines = [json.dumps(json.loads(line), sort_keys=True) for line in export.read_bytes().splitlines()]
    assert imported(other, "\r\n\r\n".join(lines).encode("utf-8-sig")).head == session.head


def test_another_session_of_the_same_name_is_not_overwritten(session, export, other):
    other.session(session.name).send(command("tick"))
    with pytest.raises(matchlog.MatchlogError, match="--session"):
        other.import_file(export)
    assert other.session(session.name).version == 1
    assert imported(other, export, session="theirs").head == session.head


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda lines: [line.replace(b"deagle", b"awp") for line in lines], "does not match its hash"),
        (lambda lines: [line.replace(b"Otters", b"Stoats") for line in lines], "was edited"),
        (lambda lines: lines[:9] + lines[10:], "line 10, event 9"),
        (lambda lines: [*lines[:9], lines[10], lines[9], *lines[11:]], "line 10, event 9"),
        (lambda lines: lines[:-1], "cut short"),
        (lambda lines: lines[:20], "cut short after event 19"),
        (lambda lines: [*lines[:20], lines[20][:30]], "line 21 is malformed"),
        (lambda lines: [lines[0].replace(b'"format":1', b'"format":2')], "format 2"),
        (lambda lines: [lines[0].replace(b'"lines":', b'"lines":' + b"9" * 17), *lines[1:]], "first line"),
        (lambda lines: [*lines[:-1], lines[-1].replace(b'"r1"', b'""')], "is malformed"),
    ],
)
@pytest.mark.parametrize("log_exists", [True, False])
def test_a_damaged_export_is_placed_and_changes_nothing(export, other, any_db, change, cause, log_exists):
    if log_exists:
        other.session("first").send(command("tick"))
    with pytest.raises(matchlog.MatchlogError, match=cause):
        imported(other, b"\n".join(change(export.read_bytes().splitlines())))
    assert len(other.sessions()) == bool(stored_bytes(any_db)) == log_exists


def test_a_damaged_memory_of_the_reader_is_named_when_the_server_log_grows(export, other):
    imported(other, export.read_bytes().replace(b'"state":"{', b'"state":"', 1))
    with pytest.raises(matchlog.MatchlogError, match="--again"):
        imported(other, SOURCE.read_bytes() * 2)
