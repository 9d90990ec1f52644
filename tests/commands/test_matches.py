import pytest

from support import command


@pytest.fixture
def match(scenario):
    return scenario.given(
        command("join", player="a", name="Alder", team="red"),
        command("join", player="b", name="Birch", team="blue"),
        command("start_match", map="pit"),
    )


def test_a_kill_that_arrives_after_the_leave_is_credited(match):
    match.given(command("leave", player="a"))
    assert match.when(command("kill", killer="a", victim="b")) == [
        {"type": "player_killed", "killer": "a", "victim": "b"}
    ]


def test_a_winner_is_a_team_or_a_player(match):
    assert match.when(command("end_round", winner="red")) == [{"type": "round_ended", "winner": "red"}]
    assert match.when(command("end_match", winner="a", score={"a": 3, "red": 1})) == [
        {"type": "score_reported", "player": "a", "score": 3},
        {"type": "match_ended", "winning_player": "a", "score": {"red": 1}},
    ]


def test_pausing_or_resuming_twice_is_harmless(match):
    assert [len(match.when(command(kind))) for kind in ("resume", "pause", "pause", "resume")] == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("typed", "stored"),
    [("BLUE", {"winner": "blue"}), ("b", {"winning_player": "b"}), ("birch", {"winning_player": "b"})],
)
def test_a_ruling_takes_the_winner_as_a_referee_types_it(match, typed, stored):
    assert match.when(command("rule", match=1, by="ref", reason="why", winner=typed)) == [
        {"type": "match_ruled", "match": 1, "by": "ref", "reason": "why", **stored}
    ]


def test_refusals(match):
    ruling = command("rule", match=1, by="ref", reason="why")
    assert match.refusal(command("kill", killer="a", victim="x")) == "unknown_player"
    assert match.refusal(ruling | {"match": 2}) == match.refusal(ruling | {"match": 0}) == "unknown_match"
    assert match.refusal(ruling | {"winner": "green"}) == "unknown_winner"
    assert match.refusal(ruling | {"winner": "red", "void": True}) == "contradictory_ruling"
    match.given(command("end_match"))
    for kind in ("end_match", "start_round", "end_round", "pause"):
        assert match.refusal(command(kind)) == "no_match"


def test_a_match_cannot_end_before_any_began(scenario):
    assert scenario.refusal(command("end_match")) == "no_match"
