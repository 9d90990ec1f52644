import pytest

import matchlog
from cups import Cup
from matchlog.commands.competition.calendar import local_time_of


def test_a_no_show_does_not_pass_the_team_that_it_stood_up():
    cup = Cup("round_robin", 3, best_of=3)
    cup.beats("1", "3", score=[2, 1])
    cup.beats("3", "2", score=[2, 1])
    cup.beats("2", "1", forfeit=True)
    assert (cup.game("1", "2")["score"], cup.places) == ([2, 0], {"2": 1, "3": 2, "1": 3})


def test_a_walkover_and_a_double_forfeit_cost_the_forfeit_score():
    cup = Cup("round_robin", 3, forfeit_score=13)
    cup.send("report_result", game=cup.game("1", "2")["game"], winner=None, forfeit=True)
    cup.send("withdraw", entrant="3")
    scores = {row["entrant"]: (row["score_for"], row["score_against"]) for row in cup.view["standings"]}
    assert scores == {"1": (13, 13), "2": (13, 13), "3": (0, 26)}


@pytest.mark.parametrize(
    ("best_of", "fitting", "others"),
    [(3, [2, 1], [[13, 7], [3, 0], [1, 0], [2, 2], [2, -1], [2, 0.5]]), (2, [2, 0], [[2, 1], [1, 0]])],
)
def test_a_score_must_fit_the_series(best_of, fitting, others):
    cup = Cup("round_robin", 2, best_of=best_of)
    for kind in ("report_result", "correct_result"):
        for score in others:
            cup.when(kind, game=1, winner="2", score=score).then_refused("bad_score")
        cup.send(kind, game=1, winner="2", score=fitting)


def test_a_score_must_fit_the_legs_so_far():
    cup = Cup("snake", 2, best_of=3)
    cup.send("report_leg", game=1, winner="2")
    cup.when("report_result", game=1, winner="1", score=[2, 0]).then_refused("bad_score")


@pytest.mark.parametrize("format", ["single_elimination", "double_elimination", "snake"])
@pytest.mark.parametrize("leg", [1, None])
def test_a_correction_that_is_taken_back_loses_nothing(format, leg):
    cup = Cup(format, 4, best_of=3)
    first, second = cup.open()[0]["sides"]
    for winner in (first, second, first):
        cup.send("report_leg", game=1, winner=winner)
    before = cup.finish().view
    cup.send("correct_result", game=1, leg=leg, winner=second)
    assert not cup.view["over"]
    cup.send("correct_result", game=1, leg=leg, winner=first)
    after = cup.view
    assert [game | {"corrected": False} for game in after["games"]] == before["games"]
    assert (after["over"], after["standings"]) == (True, before["standings"])
    assert cup.session.check()["ok"]


def test_a_game_that_is_put_off_lets_the_next_ones_open():
    cup = Cup("round_robin", 4)
    for round, day in enumerate(("2026-03-01", "2026-03-08", "2026-03-15"), 1):
        cup.send("schedule_games", round=round, local_time=day)
    cup.send("schedule_games", game=1, local_time="20 March 2026, 7:30 pm")
    cup.send("report_result", game=2, winner=None)
    assert cup.view["open"] == [3, 4]
    assert cup.view["games"][0]["local_time"] == "2026-03-20T19:30:00"
    cup.when("schedule_games", round=4, local_time="2026-03-01").then_refused("unknown_round")


@pytest.mark.parametrize("typed", ["2026-03-14", "2026/3/14", "14.03.2026", "3/14/2026", "March 14th, 2026"])
def test_a_date_that_can_mean_one_day_is_read(typed):
    assert local_time_of(typed) == "2026-03-14"


@pytest.mark.parametrize("typed", ["01/03/2026", "14.3.26", "2026-02-30", "2026-03-01 25:00", "soon"])
def test_any_other_date_is_refused(typed):
    with pytest.raises(matchlog.Refusal):
        local_time_of(typed)
