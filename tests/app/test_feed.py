import json
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest

import matchlog
from serving import WITH_TOKEN, serving
from support import command, tamper


def play(log):
    for session, sent in (
        ("ann-night", command("join", player="ann", team="1")),
        ("b", command("join", player="bob")),
        ("ann-night", command("chat", player="ann", text="rush b", audience="team")),
        ("b", command("leave", player="bob")),
    ):
        log.session(session).send(sent)


def places(events):
    return [(event["position"], event["session"], event["type"]) for event in events]


def test_the_feed_has_every_session_in_the_order_of_the_log(any_db):
    with matchlog.open_log(any_db) as log:
        assert list(log.events()) == []
        play(log)
        assert places(log.events(after=3)) == [
            (4, "b", "player_joined"),
            (5, "ann-night", "chat_sent"),
            (6, "b", "player_left"),
        ]
        for only in ({"types": "player_left"}, {"sessions": "b", "after": 4}, {"player": "bob", "after": 4}):
            assert places(log.events(**only)) == [(6, "b", "player_left")]


def test_a_follower_is_woken_by_a_new_session(any_db):
    def write():
        with matchlog.open_log(any_db) as other:
            other.session("new").send(command("join", player="cy"))

    with matchlog.open_log(any_db) as log, ThreadPoolExecutor() as pool:
        play(log)
        feed = log.events(after=5, follow=True, types=["player_left", "player_joined"])
        assert next(feed)["position"] == 6
        pool.submit(write)
        assert places([next(feed)]) == [(8, "new", "player_joined")]


def test_a_checkpoint_repeats_the_event_in_hand_and_skips_none(any_db):
    with matchlog.open_log(any_db) as log:
        play(log)
        feed = log.events(checkpoint="bot")
        assert len(list(islice(feed, 3))) == 3
    with matchlog.open_log(any_db) as log:
        rival = log.events(checkpoint="bot")
        assert [event["position"] for event in log.events(checkpoint="bot")] == [3, 4, 5, 6]
        assert list(log.events(checkpoint="bot")) == []
        with pytest.raises(matchlog.MatchlogError, match="Another program"):
            list(rival)


def test_a_consumer_can_follow_an_erasure_and_a_rename(log):
    play(log)
    _, joined, _, _, chat, _ = log.events()
    log.erase("ann", rename=True)
    erased, renamed = log.events(after=6)
    assert (joined["player_numbers"], erased["player_numbers"]) == ({"ann": 1}, {"#1": 1})
    assert erased["positions"] == [joined["position"], chat["position"]]
    assert (renamed["type"], renamed["session"]) == ("session_renamed", "erased-night")
    assert renamed["session_id"] == erased["session_id"] == joined["session_id"]
    assert "ann" not in json.dumps(list(log.events()))
    assert log.session("erased-night").check()["ok"]


def test_a_malformed_event_is_named_and_the_feed_goes_on(log, db):
    play(log)
    tamper(db, "UPDATE events SET body = '{' WHERE seq = 5")
    bad, last = log.events(after=4)
    assert (bad["type"], last["type"]) == ("unreadable", "player_left")
    assert "Event 3 of session 'ann-night'" in bad["problem"]


def test_a_follower_notices_that_its_events_were_taken_back(log, db):
    play(log)
    feed = log.events(after=5, follow=True)
    next(feed)
    tamper(db, "DELETE FROM events WHERE session = 'b'", "DELETE FROM sessions WHERE session = 'b'")
    log.session("c").send(command("join", player="cy"))
    with pytest.raises(matchlog.MatchlogError, match="restored backup"):
        next(feed)


def test_the_terminal_and_http_agree_and_private_events_need_the_token(log, db, cli):
    play(log)
    events = [json.loads(line) for line in cli("events", "--all", "--json").stdout.splitlines()]
    assert "rush b" in cli("events", "--all", "--after", 4).stdout
    cli("events", status=2)
    with serving(db) as api:
        assert api.get("/api/events", WITH_TOKEN) == events == list(log.events())
        [hidden] = api.get("/api/events?after=4&limit=1")
        assert hidden.keys() == {"position", "session", "session_id", "version", "type", "at_ms"}
        assert api.get("/api/events?type=chat_sent") == api.get("/api/events?player=ann&after=2") == []
        assert api.ask("/api/events?checkpoint=site").status == 401
        api.get("/api/events?checkpoint=site&after=5", WITH_TOKEN)
        assert api.get("/api/events?checkpoint=site", WITH_TOKEN) == events[5:]
        with api.stream("/api/events", {"Last-Event-ID": "5"}) as stream:
            assert next(stream) == (6, events[5])
            log.session("new").send(command("tick"))
            assert next(stream)[1]["session"] == "new"
