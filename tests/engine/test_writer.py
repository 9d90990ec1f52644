"""The append loop, seen through a mod with a timer, a draw and a personal field."""

import math

import pytest

import matchlog
from matchlog.engine.store import Store
from support import command, joins, stored_bytes, tamper


class FuseLit(matchlog.Event, frozen=True, tag="test.fuse_lit"):
    burns_ms: int
    note: matchlog.Personal | None = None
    power: float | None = None


class Exploded(matchlog.Outcome, frozen=True, tag="test.exploded"):
    roll: int


class Fuses(matchlog.Projection):
    name = "test.fuses"
    rebuilds = 0

    def __init__(self, state):
        super().__init__(state)
        Fuses.rebuilds += 1
        self.deadlines, self.rolls = [], []

    @matchlog.handles(FuseLit)
    def light(self, event):
        self.deadlines = sorted([*self.deadlines, event.at_ms + event.burns_ms])

    @matchlog.handles(Exploded)
    def explode(self, event):
        self.deadlines.pop(0)
        self.rolls.append(event.roll)

    def view(self):
        return {"rolls": list(self.rolls), "now_ms": self.state.now_ms}


class Light(matchlog.Command, frozen=True, tag="test.light"):
    burns_ms: int
    note: str | None = None
    broken: bool = False

    def decide(self, context):
        note = context.personal(self.note) if self.note else None
        if self.burns_ms < 0:
            raise matchlog.Refusal("no_fuse", "A fuse takes time.")
        return [FuseLit(1), FuseLit(1, power=math.nan)] if self.broken else [FuseLit(self.burns_ms, note)]


TIMER = matchlog.Timer(
    lambda state: next(iter(state[Fuses].deadlines), None),
    lambda context: [Exploded(context.dice.below(10**9))],
)
FUSES = matchlog.System("test", [FuseLit, Exploded], [Light], [Fuses], [TIMER])


@pytest.fixture
def db(any_db):
    return any_db


@pytest.fixture
def log(db):
    with matchlog.open_log(db, systems=[FUSES]) as opened:
        yield opened


@pytest.fixture
def session(log):
    return log.session("s", seed=1)


def timeline(reply):
    return [(event["type"], event["at_ms"]) for event in reply.events]


def test_due_timers_fire_in_order_at_their_own_time_before_the_command(session):
    session.send_batch([Light(300), Light(100), Light(900)])
    assert timeline(session.send(command("join", player="a", at_ms=500))) == [
        ("test.exploded", 100),
        ("test.exploded", 300),
        ("player_joined", 500),
    ]


@pytest.mark.parametrize("probe", [Light(-1, at_ms=500), command("show", view="test.fuses", at_ms=500)])
@pytest.mark.parametrize(("next_ms", "fired"), [(50, []), (600, [("test.exploded", 100)])])
@pytest.mark.parametrize("one_batch", [True, False])
def test_a_refusal_or_show_commits_no_timer_and_moves_no_time(session, probe, next_ms, fired, one_batch):
    commands = [Light(100), probe, command("join", player="a", at_ms=next_ms)]
    batches = [commands] if one_batch else [[each] for each in commands]
    replies = [reply for batch in batches for reply in session.send_batch(batch)]
    assert timeline(replies[-1]) == [*fired, ("player_joined", next_ms)]
    assert session.version == 3 + len(fired)


def test_a_view_of_the_future_shows_timers_without_writing_them(session):
    session.send(Light(100))
    assert len(session.view("test.fuses", at_ms=200)["rolls"]) == 1
    assert session.view("test.fuses") == {"rolls": [], "now_ms": 0}
    assert session.version == 2


def test_refusals_with_timers_due_do_not_replay_the_session(session):
    session.send(Light(100))
    before = Fuses.rebuilds
    session.send_batch([Light(-1, at_ms=200)])
    session.send_batch([Light(-1, at_ms=300), Light(5, at_ms=400)])
    assert Fuses.rebuilds == before


def test_time_never_decreases(session):
    session.send(command("tick", at_ms=1000))
    assert timeline(session.send(command("join", player="a", at_ms=5))) == [("player_joined", 1000)]
    assert timeline(session.send(command("join", player="b"))) == [("player_joined", 1000)]


def test_the_clock_counts_from_the_first_clocked_command(log, monkeypatch):
    for unix_s, player, at_ms in ((50, "a", 0), (53, "b", 3000)):
        monkeypatch.setattr("time.time_ns", lambda unix_s=unix_s: unix_s * 10**9)
        reply = log.session("s").send(command("join", player=player), clock=True)
        assert timeline(reply) == [("player_joined", at_ms)]


def test_draws_follow_the_seed_and_not_unrelated_events_or_reopening(log):
    def rolls(name, seed, noise):
        for at_ms in (0, 10, 20):
            log.session(name, seed=seed).send_batch([Light(1, at_ms=at_ms), *noise])
        return log.session(name).view("test.fuses", at_ms=99)["rolls"]

    quiet = rolls("a", 7, [])
    assert len(set(quiet)) == 3
    assert rolls("b", 7, [command("start_match")]) == quiet != rolls("c", 8, [])
    assert [event["draw"]["number"] for event in log.session("a").events(types="test.exploded")] == [1, 2]


def test_the_seed_is_in_no_reply_or_listing(log):
    session = log.session("s", seed="open sesame")
    assert "open sesame" not in repr([session.send(Light(1)), *session.events()])


def test_a_repeated_id_gets_its_first_result_in_any_batch_or_process(log, session):
    first, same_batch = session.send_batch([Light(5, id="x"), Light(5, id="x")])
    session.send(command("tick", at_ms=50))
    version = session.version
    assert first == same_batch == log.session("s").send('{"id": "x", "burns_ms": 5, "type": "test.light"}')
    assert session.version == version


def test_an_id_is_refused_for_other_content_but_free_after_a_refusal(session):
    replies = session.send_batch([Light(-1, id="x"), Light(5, id="x"), Light(6, id="x")])
    assert [getattr(reply, "code", None) for reply in replies] == ["no_fuse", None, "id_reused"]


def test_an_event_that_would_not_read_back_refuses_its_whole_decision(session):
    session.send(command("join", player="a"))
    [refusal] = session.send_batch([Light(1, broken=True)])
    assert refusal.code == "invalid_event"
    assert timeline(session.send(command("tick", at_ms=9))) == [("time_passed", 9)]


def test_a_failed_commit_leaves_the_state_as_it_was(session, monkeypatch):
    session.send(command("join", player="a"))

    def fail(*arguments):
        raise matchlog.MatchlogError("log_unavailable", "The disk is full.")

    with monkeypatch.context() as patch, pytest.raises(matchlog.MatchlogError):
        patch.setattr(Store, "add_receipts", fail)
        session.send(command("join", player="b", id="1"))
    assert session.version == 2
    assert [event["player"] for event in session.send(command("join", player="b", id="1")).events] == ["b"]


def test_a_writer_catches_up_with_another(db, session):
    session.send(Light(100))
    session.send_batch([Light(-1, at_ms=500)])
    with matchlog.open_log(db, systems=[FUSES]) as other:
        other.session("s").send(command("join", player="a", at_ms=200))
    assert timeline(session.send(command("leave", player="a", at_ms=600))) == [("player_left", 600)]


def test_a_writer_starts_afresh_when_a_failover_has_taken_events_back(db, log, session):
    session.send_batch(joins("ab"))
    tamper(
        db,
        "DELETE FROM events WHERE version = 3",
        "UPDATE sessions SET version = 2, head = (SELECT hash FROM events WHERE version = 2)",
    )
    log.session("s").send_batch(joins("cd"))
    roster = session.send(command("show", view="roster")).view
    assert [player["account"] for player in roster["players"]] == ["a", "c", "d"]


def test_a_refused_command_stores_none_of_its_text(db, session):
    session.send_batch([Light(1, "kept words"), Light(-1, "dropped words")])
    assert b"kept words" in stored_bytes(db)
    assert b"dropped words" not in stored_bytes(db)


def test_refusals_alone_make_no_log(db, session):
    session.send_batch([Light(-1), "{", command("show", view="roster")])
    assert stored_bytes(db) == b""


def test_without_its_mod_an_event_is_still_listed_verified_and_exported(db, session, tmp_path):
    session.send(Light(5, "a note"))
    with matchlog.open_log(db) as plain, matchlog.open_log(None, systems=[FUSES]) as other:
        assert list(plain.session("s").events(after=1)) == [
            {"version": 2, "type": "test.fuse_lit", "at_ms": 0, "burns_ms": 5, "note": "a note"}
        ]
        assert plain.verify()["ok"]
        plain.session("s").export(tmp_path / "s.jsonl")
        other.import_file(tmp_path / "s.jsonl")
        assert other.session("s").replay() == session.replay()


def test_a_timer_that_never_clears_is_stopped(monkeypatch):
    monkeypatch.setattr("matchlog.engine.deciding.MAX_DECISIONS_IN_A_ROW", 50)
    stuck = matchlog.System("test", [Exploded], timers=[matchlog.Timer(lambda _: 0, lambda _: [Exploded(1)])])
    with matchlog.open_log(None, systems=[stuck]) as log:
        with pytest.raises(matchlog.MatchlogError, match="decided 50 times"):
            log.session("s").send(command("tick"))
        assert log.sessions() == []


def test_check_decides_timers_and_draws_again(session):
    session.send_batch(
        [Light(100, "a note"), Light(-1, at_ms=150), Light(50, at_ms=200), command("leave", player="x")]
    )
    session.send_batch([command("join", player="a", at_ms=210), command("join", player="a", at_ms=900)])
    assert session.check() == {"session": "s", "ok": True, "version": 6, "outcomes": 2, "difference": None}


class Cheat(matchlog.Command, frozen=True, tag="test.cheat"):
    def decide(self, context):
        return [Exploded(6)]


def test_an_outcome_that_check_could_not_decide_again_is_refused():
    with matchlog.open_log(None, systems=[matchlog.System("test", [Exploded], [Cheat])]) as log:
        [refusal] = log.session("s").send_batch([Cheat()])
    assert (refusal.code, "Reaction" in refusal.message) == ("invalid_event", True)
