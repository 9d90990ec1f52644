"""The test kit must fail when it should, and say why."""

import re

import pytest

import matchlog
from matchlog.testing import Scenario, assert_same_outcomes, decide_again, memory_log
from support import FIXTURES, command, configure, joins

PIT = FIXTURES / "sessions" / "pit.jsonl"


@pytest.mark.parametrize(
    ("check", "message"),
    [
        (lambda step: step.then(), "+ player_joined"),
        (lambda step: step.then("player_left"), "- player_left\n+ player_joined"),
        (
            lambda step: step.then({"type": "player_joined", "player": "b"}),
            'player_joined.player: expected "b", got "a"',
        ),
        (lambda step: step.then({"type": "player_joined", "taem": "b"}), "player_joined.taem: expected"),
        (lambda step: step.then_refused("no_fight"), "accepted with player_joined"),
        (lambda step: step.then_view("roster", {"players": []}), "roster.players: expected []"),
        (
            lambda step: step.then_view("roster", {"players": [{"bot": 0}]}),
            "roster.players[0].bot: expected 0, got false",
        ),
        (lambda step: step.when(command("void_fight")).then(), "refused (system_off)"),
        (lambda step: step.when(command("void_fight")).then_refused("no_fight"), "but got system_off"),
        (lambda step: step.given(command("leave", player="x")), "was refused (unknown_player)"),
        (lambda step: step.given(command("tick")).then(), "call when or wait first"),
    ],
)
def test_a_wrong_expectation_fails_readably(scenario, check, message):
    with pytest.raises(AssertionError, match=re.escape(message)):
        check(scenario.when(command("join", player="a")))


def test_given_events_are_recorded_at_the_clocks_time(scenario, clock):
    scenario.given(*joins("ab"))
    clock.advance(700)
    scenario.given(matchlog.PlayerLeft(1)).then_view(
        "roster", {"left": [{"account": "a", "left_at_ms": 700}]}
    )
    scenario.when(command("leave", player="b")).then({"type": "player_left", "at_ms": 700})


def test_the_same_seed_and_commands_give_the_same_head():
    def head(seed):
        with memory_log(seed=seed) as log:
            log.session("s").send_batch([configure("rotation"), *joins("ab"), command("seat_fight", id=1)])
            return log.session("s").head

    assert head(1) == head(1) != head(2)


@pytest.fixture
def stingier_rules(monkeypatch):
    monkeypatch.setattr("matchlog.commands.rotation.fights.change_for", lambda sides, winner, step: 1)


def test_the_recorded_pit_still_decides_and_reads_the_same(memory_log):
    assert_same_outcomes(PIT)
    recorded = memory_log.session(memory_log.import_file(PIT)["session"])
    assert decide_again(PIT).replay()["views"] == recorded.replay()["views"]


@pytest.mark.usefixtures("stingier_rules")
def test_changed_rules_are_caught_at_the_first_outcome_and_leave_replay_alone(memory_log, cli):
    with pytest.raises(AssertionError, match=r"fight_settled\.change: expected 16, got 1"):
        assert_same_outcomes(PIT)
    recorded = memory_log.session(memory_log.import_file(PIT)["session"])
    first = next(recorded.events(types="fight_settled"))
    assert cli.json("check", PIT, status=1)["difference"] == {
        "version": first["version"],
        "recorded": first,
        "decided": first | {"change": 1},
    }
    assert '"change": 1' in cli("check", PIT, status=1).stdout
    assert max(row["rating"] for row in recorded.view("rotation")["standings"].values()) > 1010
    assert max(row["rating"] for row in decide_again(PIT).view("rotation")["standings"].values()) < 1010


class Cheered(matchlog.Outcome, frozen=True, tag="test.cheered"):
    text: matchlog.Personal


def cheering(text):
    def cheer(event, context):
        return [Cheered(context.personal(text))] if text else []

    return matchlog.System("test", [Cheered], reactions=[matchlog.Reaction(matchlog.PlayerJoined, cheer)])


@pytest.mark.parametrize(("then", "now"), [("hi", "ho"), ("hi", None), (None, "hi")])
@pytest.mark.parametrize("players", ["a", "ab"])
def test_an_outcome_that_changes_appears_or_vanishes_is_a_difference(tmp_path, then, now, players):
    Scenario([cheering(then)]).given(*joins(players)).session.export(tmp_path / "s.jsonl")
    assert_same_outcomes(tmp_path / "s.jsonl", [cheering(then)])
    with pytest.raises(AssertionError, match="Event 3 of"):
        assert_same_outcomes(tmp_path / "s.jsonl", [cheering(now)])


def test_check_needs_the_mod_that_made_an_event(tmp_path):
    Scenario([cheering("hi")]).given(*joins("a")).session.export(tmp_path / "s.jsonl")
    with pytest.raises(matchlog.MatchlogError, match="install the mod"):
        assert_same_outcomes(tmp_path / "s.jsonl")
