"""Duels that the game ran itself, in the rotation's standings."""

import pytest

from matchlog import Refusal
from matchlog.competition.evidence import ratings_in
from support import RECORDED, command, configure, edited, imported, joins

DUELS = RECORDED / "openarena-duel.log"
RATINGS = {"Alder": 999, "Birch": 984, "Cedar": 1000, "Dogwood": 1017}


def ratings(session, **moment):
    return {row["name"]: row["rating"] for row in session.view("leaderboard", **moment)["rows"]}


def rule(session, match, **verdict):
    session.send(command("rule", match=match, by="Rowan", reason="seen on the demo", **verdict))


def test_recorded_duels_are_fights_even_between_bots(log):
    session = imported(log, DUELS)
    assert ratings(session) == RATINGS == ratings_in(session, RATINGS)
    assert session.view("leaderboard")["rows"][0]["activity"] == "1-0 · 1017"
    tried = session.whatif("rotation", {"rating_step": 16})["whatif"]
    assert (tried["figures"], tried["players"]["#2"]["rating"]) == ({"fights": 3}, 992)


def test_a_ruling_is_carried_through_the_later_duels(log):
    session = imported(log, DUELS)
    rule(session, 1, winner="#2")
    assert ratings(session) == {"Alder": 969, "Birch": 1016, "Cedar": 998, "Dogwood": 1017}
    rule(session, 1, void=True)
    rule(session, 3, void=True)
    assert ratings(session) == {"Alder": 984, "Cedar": 1016}
    with pytest.raises(Refusal, match="matchlog rule"):
        session.send(command("correct_fight", fight=2, winner=0))


@pytest.mark.parametrize(
    "doubt",
    [("score: 2  ping: 0  client: 1", "score: 9  ping: 0  client: 1"), ("  2:31 Exit: Timelimit hit.\n", "")],
)
def test_a_disputed_or_unfinished_duel_counts_only_after_a_ruling(log, doubt):
    session = imported(log, edited(DUELS, *doubt))
    assert "Birch" not in ratings(session) and session.view("rotation")["duels_to_rule"] == [1]
    rule(session, 1, winner="#1")
    assert ratings(session) == RATINGS and session.view("rotation")["duels_to_rule"] == []


def test_a_running_duel_is_neither_counted_nor_in_doubt(log):
    view = imported(log, DUELS).view("rotation", at_ms=100_000)
    assert (view["standings"], view["duels_to_rule"]) == ({}, [])


def test_team_matches_are_no_duels(log):
    assert ratings(imported(log, RECORDED / "openarena-tdm.log")) == {}


def test_sent_duels_and_seated_fights_count_in_the_order_of_play(scenario):
    scenario.given(
        configure("rotation"), *joins("ab"), command("seat_fight"), command("settle_fight", winner=0)
    )
    scenario.given(command("start_match", mode="duel"), command("kill", killer="b", victim="a"))
    scenario.given(command("end_match", winner="b"))
    standings = {"a": {"rating": 999, "streak": 0, "played": 2}, "b": {"rating": 1001, "streak": 1}}
    scenario.then_view("rotation", {"standings": standings, "duels_counted": 1})
