import pytest

import matchlog
from support import command, tamper


@pytest.fixture
def db(any_db):
    return any_db


@pytest.fixture
def session(log):
    session = log.session("s")
    session.send_batch(
        [
            command("join", player="a", name="Alder"),
            command("join", player="b", name="Birch"),
            command("kill", killer="a", victim="b", weapon="rail"),
            command("kill", killer="b", victim="a", weapon="rail"),
            command("leave", player="a"),
        ]
    )
    return session


SWAP = [f"UPDATE events SET {{0}} = {new} WHERE {{0}} = {old}" for old, new in ((4, 99), (5, 4), (99, 5))]


@pytest.mark.parametrize(
    ("statements", "version", "cause"),
    [
        (["UPDATE events SET body = replace(body, 'rail', 'rain') WHERE version = 4"], 4, "edited"),
        (["UPDATE events SET hash = 'x' WHERE version = 4"], 4, "edited"),
        (["DELETE FROM events WHERE version = 4"], 4, "missing"),
        (["DELETE FROM events WHERE version = 1"], 1, "missing"),
        (["DELETE FROM events WHERE version = 6"], 6, "missing"),
        (["DELETE FROM events"], 1, "missing"),
        (["DELETE FROM sessions"], 6, "recorded head"),
        ([each.format("version") for each in SWAP], 4, "moved"),
        ([each.format("seq") for each in SWAP], 5, "moved"),
        (["UPDATE events SET type = 'chat_sent' WHERE version = 5"], 5, "type column"),
        (["UPDATE personal SET text = 'Larch' WHERE text = 'Birch'"], 3, "edited"),
        (["DELETE FROM personal WHERE text = 'Birch'"], 3, "deleted"),
    ],
)
def test_tampering_is_found_and_placed(db, log, session, statements, version, cause):
    assert log.verify()["ok"]
    tamper(db, *statements)
    for result in (log.verify(), log.verify("s")):
        [problem] = result["problems"]
        assert not result["ok"]
        assert problem.startswith(f"Event {version} of session 's'")
        assert cause in problem


def test_a_tail_cut_with_care_is_found_only_by_a_published_head(db, log, session):
    published = session.head
    session.send(command("tick", at_ms=5))
    assert log.verify("s", head=published)["sessions"][0]["published_version"] == 6
    tamper(
        db,
        "DELETE FROM events WHERE version > 5",
        "UPDATE sessions SET version = 5, at_ms = 0, head = (SELECT hash FROM events WHERE version = 5)",
    )
    assert log.verify("s")["ok"]
    assert not log.verify("s", head=published)["ok"]


def test_an_audit_refuses_a_broken_chain(db, session):
    tamper(db, "UPDATE events SET type = 'x' WHERE version = 4")
    with pytest.raises(matchlog.MatchlogError, match="Event 4"):
        session.audit()


def test_an_unreadable_event_stops_the_replay_at_its_position(db, session):
    tamper(db, """UPDATE events SET body = '{"type":"player_killed","at_ms":0}' WHERE version = 5""")
    with pytest.raises(matchlog.MatchlogError, match=r"Event 5 .*`killer`"):
        session.view("scoreboard")
