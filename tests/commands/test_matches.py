import pytest

from support import command

RULING = command("rule", match=1, by="ref", reason="why")


@pytest.fixture
def match(scenario):
    return scenario.given(
        command("join", player="a", name="Alder", team="red"),
        command("join", player="b", name="Birch", team="blue"),
        command("start_match", map="pit"),
    )


def test_a_kill_that_arrives_after_the_leave_is_credited(match):
    match.given(command("leave", player="a")).when(command("kill", killer="a", victim="b"))
    match.then({"type": "player_killed", "killer": "a", "victim": "b"})


def test_a_winner_is_a_team_or_a_player(match):
    match.when(command("end_round", winner="red")).then({"type": "round_ended", "winner": "red"})
    match.when(command("end_match", winner="a", score={"a": 3, "red": 1})).then(
        {"type": "score_reported", "player": "a", "score": 3}, {"type": "match_ended", "winning_player": "a"}
    )
    assert match.events[-1]["score"] == {"red": 1}


def test_pausing_or_resuming_twice_is_harmless(match):
    match.when(command("resume")).then()
    match.when(command("pause")).then("match_paused")
    match.when(command("pause")).then()
    match.when(command("resume")).then("match_resumed")


@pytest.mark.parametrize(
    ("typed", "stored"),
    [("BLUE", {"winner": "blue"}), ("b", {"winning_player": "b"}), ("birch", {"winning_player": "b"})],
)
def test_a_ruling_takes_the_winner_as_a_referee_types_it(match, typed, stored):
    match.when(RULING | {"winner": typed}).then(
        {"type": "match_ruled", "by": "ref", "reason": "why", **stored}
    )


@pytest.mark.parametrize(
    ("sent", "code"),
    [
        (command("kill", killer="a", victim="x"), "unknown_player"),
        (RULING | {"match": 2}, "unknown_match"),
        (RULING | {"match": 0}, "unknown_match"),
        (RULING | {"winner": "green"}, "unknown_winner"),
        (RULING | {"winner": "red", "void": True}, "contradictory_ruling"),
        *((command(kind), "no_match") for kind in ("end_match", "start_round", "end_round", "pause")),
    ],
)
def test_refusals_write_nothing(match, sent, code):
    head = match.given(command("end_match")).session.head
    assert match.when(sent).then_refused(code).session.head == head


def test_a_match_cannot_end_before_any_began(scenario):
    scenario.when(command("end_match")).then_refused("no_match")
