"""Matches sent as commands are audited like imported ones."""

import pytest
from hypothesis import given

from matchlog.engine.registry import Registry
from matchlog.systems import BUILT_IN
from matchlog.testing import memory_log
from matchlog.testing.strategies import sessions
from support import codes, command, figures


@pytest.fixture
def lobby(scenario):
    teams = {"a": "red", "b": "red", "c": "blue"}
    return scenario.given(*(command("join", player=player, team=team) for player, team in teams.items()))


def kill(killer, victim):
    return command("kill", killer=killer, victim=victim)


def matches(scenario):
    return scenario.session.audit()["matches"]


def test_a_whole_match(lobby):
    lobby.given(kill("c", "a"), command("start_match", map="pit"), command("start_round"))
    lobby.given(kill("a", "c"), kill("a", "b"), kill(None, "a"), command("end_round", winner="red"))
    lobby.given(command("join", player="d", team="blue"), command("move", player="b", team="blue"))
    lobby.given(command("report_score", player="a", score=50))
    lobby.given(command("end_match", winner="red", score={"red": 1, "blue": 0}), kill("c", "a"))
    lobby.given(command("rule", match=1, by="ref", reason="a ringer played", winner="blue"))
    [match] = matches(lobby)
    assert match["score"] == match["server_score"] == {"red": 1, "blue": 0}
    assert figures(match, "team", "kills", "deaths", "suicides", "score", "damage") == {
        "a": ("red", 1, 1, 1, 50, None),
        "b": ("blue", 0, 1, 0, None, None),
        "c": ("blue", 0, 1, 0, None, None),
        "d": ("blue", 0, 0, 0, None, None),
    }
    assert [(each["name"], each["change"]) for each in match["changes"]] == [
        ("d", "joined"),
        ("b", "switched"),
    ]
    assert (match["winner"], match["rulings"][0]["winner"], codes(match)) == ("red", "blue", ["team_kill"])


def test_claims_that_the_rounds_do_not_bear_out(lobby):
    lobby.given(command("start_match"), command("end_round", winner="red"))
    lobby.given(command("end_match", winner="blue", score={"red": 0, "blue": 1}))
    assert codes(matches(lobby)[0]) == ["score_mismatch", "winner_mismatch"]


def test_a_score_without_rounds_is_the_games_word_alone(lobby):
    [match] = matches(lobby.given(command("start_match"), command("end_match", score={"red": 0, "blue": 9})))
    assert (match["score"], match["server_score"]) == (None, {"red": 0, "blue": 9})
    assert (match["winner"], codes(match)) == ("blue", [])


def test_the_mode_decides_what_a_team_kill_is(lobby):
    [match] = matches(lobby.given(command("start_match", mode="ffa"), kill("a", "b"), command("end_match")))
    assert (figures(match, "kills")["a"], match["score"], codes(match)) == ((1,), None, [])


def test_a_match_that_another_interrupts_has_no_ending(lobby):
    lobby.given(command("start_match"), command("start_match"), command("end_match"))
    assert [(match["complete"], codes(match)) for match in matches(lobby)] == [
        (False, ["no_ending"]),
        (True, []),
    ]


def test_kills_count_without_any_start(lobby):
    assert figures(lobby.given(kill("a", "c")).session.view("scoreboard"), "kills")["a"] == (1,)


@given(sessions(max_size=30) | sessions(configure={"rotation": {"heroes": 2}, "strays": {}}, max_size=30))
def test_replay_to_any_version_or_time_equals_what_was_live(sent):
    with memory_log() as log:
        session, live, by_time = log.session("s"), {}, {}
        for each in sent:
            session.send_batch([each])
            views = {name: session.send(command("show", view=name)).view for name in Registry(BUILT_IN).views}
            live[session.version] = by_time[log.sessions()[0]["at_ms"]] = views
        assert session.check()["ok"]
        reopened = log.session("s")
        for version, views in live.items():
            assert {name: reopened.view(name, version=version) for name in views} == views
        for at_ms, views in by_time.items():
            assert {name: reopened.view(name, at_ms=at_ms) for name in views} == views
        for match in reopened.audit()["matches"]:
            deaths = sum(player["deaths"] for player in match["players"])
            assert deaths == sum(p["kills"] + p["team_kills"] + p["suicides"] for p in match["players"])
