from collections import Counter

import pytest

import matchlog
from cups import Cup, names
from support import stored_bytes, tamper


def test_registering_twice_is_harmless_and_late_is_refused():
    cup = Cup("snake", ["alder"], start=False)
    cup.when("start_competition").then_refused("not_enough_entrants")
    cup.when("report_result", game=1, winner="alder").then_refused("not_started")
    cup.when("register", entrant="birch").then({"type": "entrants_registered", "names": {"2": "birch"}})
    cup.when("register", entrant="birch").then()
    cup.when("start_competition").then("competition_started", "round_paired")
    cup.when("register", entrant="cedar").then_refused("already_started")
    cup.when("start_competition").then_refused("already_started")


def test_seeds_come_from_a_list_then_from_ratings_and_close_up_after_a_withdrawal():
    cup = Cup("single_elimination", 5, start=False)
    cup.send("seed_competition", entrants=["3"], ratings={"4": 900, "5": 1100})
    cup.send("withdraw", entrant="1")
    assert [(row["seed"], row["entrant"]) for row in cup.view["entrants"]] == list(enumerate("3542", 1))
    cup.send("start_competition")
    assert cup.pairs(1) == "3-2 5-4"


@pytest.mark.parametrize(
    ("kind", "fields", "code"),
    [
        ("report_result", {"game": 99, "winner": "1"}, "unknown_game"),
        ("report_result", {"game": 4, "winner": "1"}, "game_not_ready"),
        ("report_result", {"game": 5, "winner": "1"}, "bye"),
        ("report_result", {"game": 1, "winner": "4"}, "already_reported"),
        ("report_result", {"game": 2, "winner": "oak"}, "unknown_entrant"),
        ("report_result", {"game": 2, "winner": "2"}, "not_in_game"),
        ("report_result", {"game": 2, "winner": None}, "draw_not_allowed"),
        ("report_result", {"game": 2, "winner": "1", "score": [0, 2]}, "bad_score"),
        ("report_result", {"game": 2, "winner": "4", "score": {"1": 2, "4": 0}}, "bad_score"),
        ("report_result", {"game": 2}, "malformed_command"),
        ("report_results", {"results": [{"game": 2, "winner": "1"}] * 2}, "already_reported"),
        ("report_leg", {"game": 2, "winner": "1"}, "not_a_series"),
        ("correct_result", {"game": 2, "winner": "1"}, "no_result"),
        ("correct_result", {"game": 1, "winner": None}, "draw_not_allowed"),
        ("correct_result", {"game": 1}, "unclear_correction"),
        ("withdraw", {"entrant": "oak"}, "unknown_entrant"),
        ("withdraw", {"entrant": "1", "competition": "plate"}, "unknown_competition"),
        ("pair_round", {"pairs": []}, "nothing_to_pair"),
        ("change_competition", {"options": {"best_of": 3}}, "already_started"),
        ("create_competition", {"format": "snake"}, "competition_exists"),
    ],
)
def test_refusals(kind, fields, code):
    cup = Cup("single_elimination", 5)
    cup.beats("4", "5")
    cup.when(kind, **fields).then_refused(code)


@pytest.mark.parametrize(
    ("format", "field", "options", "words"),
    [
        ("swis_round", 4, {}, "did you mean 'swiss_round'"),
        ("snake", ["oak", "elm", "oak"], {}, "'oak' is listed 2 times"),
        ("snake", ["oak", "#1"], {}, "kept for erased names"),
        ("snake", 8193, {}, "at most 8,192"),
        ("swiss_bracket", 12, {}, "a multiple of 16"),
        ("round_robin", 4, {"third_place": True}, "but not third_place"),
        ("round_robin", 800, {}, "the limit is 300,000"),
        ("single_elimination", 8, {"advance": 3}, "set groups too"),
        ("single_elimination", 7, {"groups": 4}, "At least 8"),
        ("random_round", 4, {"rounds": 0}, "from 1 up to 100"),
    ],
)
def test_a_competition_that_cannot_work_is_refused_with_the_reason(format, field, options, words):
    with pytest.raises(matchlog.Refusal, match=words):
        Cup(format, field, **options)


def test_the_best_seeds_get_the_byes():
    assert Cup("single_elimination", 13).pairs(1) == "1- 8-9 4-13 5-12 2- 7-10 3- 6-11"


def test_a_tie_shares_its_best_place_and_splits_the_prizes():
    cup = Cup("single_elimination", 4, prizes=[1])
    assert cup.scenario.view("trophies") == {}
    cup.finish().send("change_competition", options={"prizes": [100, 50, 30, 20]})
    assert [(row["place"], row["prize"]) for row in cup.view["standings"]] == [
        (1, 100),
        (2, 50),
        (3, 25),
        (3, 25),
    ]
    assert cup.scenario.view("trophies")["4"] == {
        "trophies": [{"competition": "cup", "place": 3, "prize": 25}],
        "earnings": 25,
    }
    cup.send("withdraw", entrant="1", disqualified=True)
    assert [(row["entrant"], row["prize"]) for row in cup.view["standings"]] == list(
        zip("2341", (100, 40, 40, 0), strict=True)
    )


@pytest.mark.parametrize("score", [[1, 3], [3, 1], {"2": 3, "1": 1}])
def test_a_score_is_stored_in_the_order_of_the_sides(score):
    cup = Cup("single_elimination", 2)
    cup.beats("2", "1", score=score)
    assert cup.game("1", "2")["score"] == [1, 3]


def test_the_bracket_is_reset_only_if_the_lower_champion_wins():
    cup = Cup("double_elimination", 2)
    cup.beats("1", "2")
    cup.when("report_result", game=2, winner="2").then("results_reported", "round_paired")
    cup.when("correct_result", game=2, winner="1").then(
        "result_corrected", "games_voided", "competition_finished"
    )


def test_a_game_whose_entrants_only_change_sides_keeps_its_result():
    cup = Cup("double_elimination", 2)
    cup.beats("1", "2")
    cup.beats("1", "2", score=[3, 0])
    cup.send("correct_result", game=1, winner="2")
    view = cup.view
    assert (view["voided"], view["open"], view["games"][1]["score"]) == ([], [3], [3, 0])


def test_crossed_drops_put_off_rematches():
    def rematches(**options):
        games = Cup("double_elimination", 16, **options).finish().view["games"]
        early = [frozenset(game["sides"]) for game in games if game["round"] in (1, 2, 6)]
        return len(early) - len(set(early))

    assert (rematches(), rematches(crossed_drops=False)) == (0, 4)


def test_a_correction_of_the_score_alone_voids_nothing():
    cup = Cup("single_elimination", 4).finish()
    cup.when("correct_result", game=1, winner="1").then()
    cup.when("correct_result", game=1, winner="1", score=[2, 0]).then(
        "result_corrected", "competition_finished"
    )


def test_a_walkover_that_comes_out_the_same_survives_a_correction():
    cup = Cup("double_elimination", 4)
    cup.beats("2", "3")
    cup.send("withdraw", entrant="2")
    cup.beats("1", "4")
    cup.correct("4", "1")
    assert [game["sides"] for game in cup.view["voided"]] == [["1", "2"], ["4", "3"]]
    cup.send("reinstate", entrant="2")
    assert [game["sides"] for game in cup.open()] == [["4", "2"], ["1", "3"]]


def test_a_series_is_played_and_corrected_leg_by_leg():
    cup = Cup("single_elimination", 4, best_of=3, final_best_of=5)
    cup.beats("2", "3")
    cup.when("report_leg", game=1, winner="1", score=[13, 7]).then("leg_reported")
    cup.when("report_leg", game=1, winner="1").then(
        "leg_reported",
        {"type": "results_reported", "results": [{"score": [2, 0]}]},
        {"type": "round_paired", "games": [{"best_of": 5}]},
    )
    cup.when("correct_result", game=1, leg=2, winner="4").then("result_corrected", "games_voided")
    cup.send("report_leg", game=1, winner="4")
    assert (cup.game("1", "4")["score"], cup.pairs(2)) == ([1, 2], "4-2")


def test_two_legs_can_be_drawn_in_a_league():
    cup = Cup("round_robin", 2, best_of=2, win_points=3, draw_points=1)
    for winner in "12":
        cup.send("report_leg", game=1, winner=winner)
    assert [(row["draws"], row["points"]) for row in cup.view["standings"]] == [(1, 1), (1, 1)]


def test_a_double_round_robin_swaps_sides_and_takes_results_out_of_turn():
    cup = Cup("round_robin", 3, meetings=2)
    assert [cup.pairs(round) for round in range(1, 7)] == ["3-2", "1-3", "2-1", "2-3", "3-1", "1-2"]
    assert cup.view["open"] == [1]
    cup.when("report_result", game=6, winner=None, score=[1, 1]).then("results_reported")


def test_random_rounds_take_turns_and_repeat_with_the_seed():
    first, second = (Cup("random_round", 6, rounds=6, amount=1).finish().view for _ in range(2))
    assert first == second
    assert [row["played"] for row in first["standings"]] == [2] * 6


def test_the_swiss_bye_goes_to_the_lowest_placed():
    cup = Cup("swiss_round", 5)
    assert (cup.pairs(1), len(cup.view["rounds"])) == ("1-3 2-4 5-", 3)
    cup.play_open()
    assert cup.pairs(2) == "1-2 5-3 4-"


@pytest.mark.parametrize(("format", "size"), [("swiss_round", 8), ("swiss_bracket", 16)])
def test_a_swiss_round_gives_way_to_a_correction_only_until_it_has_begun(format, size):
    def second_round(begun, **fields):
        cup = Cup(format, size)
        cup.play_open()
        before = cup.pairs(2)
        if begun:
            cup.send("report_result", game=cup.open()[-1]["game"], winner=cup.open()[-1]["sides"][0])
        cup.send("correct_result", game=1, winner=str(size // 2 + 1), **fields)
        return cup, cup.pairs(2) == before

    assert second_round(begun=False, keep_pairings=True)[1]
    cup, stands = second_round(begun=True)
    assert stands
    assert len(cup.finish().places) == size
    cup, stands = second_round(begun=False)
    right = Cup(format, size)
    right.play_open(lambda game: game["sides"][game["game"] == 1])
    assert not stands
    assert sorted(cup.pairs(2).split()) == sorted(right.pairs(2).split())


def test_a_smaller_swiss_bracket_has_lower_thresholds():
    view = Cup("swiss_bracket", 8, wins=2, losses=2).finish().view
    assert Counter((row["wins"], row["losses"]) for row in view["standings"]) == dict.fromkeys(
        [(2, 0), (2, 1), (1, 2), (0, 2)], 2
    )


def test_a_large_swiss_is_mended_near_its_rematches():
    view = Cup("swiss_round", 131, rounds=14).finish().view
    assert len({frozenset(game["sides"]) for game in view["games"]}) == 14 * 66


def test_whoever_leaves_during_the_groups_does_not_go_through():
    cup = Cup("single_elimination", 3, groups=1)
    cup.beats("1", "2")
    cup.beats("1", "3")
    cup.send("withdraw", entrant="1")
    cup.beats("2", "3")
    assert cup.pairs(4) == "2-3"
    cup.send("reinstate", entrant="1")
    assert cup.pairs(4) == "1-2"


def test_a_round_can_be_paired_by_hand():
    cup = Cup("swiss_round", 3, own_pairing=True, rounds=1)
    assert cup.view["to_pair"] == {"round": 1, "entrants": names(3)}
    cup.when("pair_round", pairs=[["1", "2"]]).then_refused("bad_pairs")
    cup.when("pair_round", pairs=[["3", "2"], [None, "1"]]).then("round_arranged", "round_paired")
    assert cup.finish().pairs(1) == "3-2 1-"


def test_names_stay_out_of_events_and_the_figures_outlive_them(db):
    with matchlog.open_log(db) as log:
        cup = Cup("round_robin", ["otter", "badger"], session=log.session("club"))
        cup.beats("otter", "badger")
    assert stored_bytes(db).count(b"otter") == 1
    tamper(db, "DELETE FROM personal WHERE text = 'otter'")
    with matchlog.open_log(db) as log:
        cup.session = log.session("club")
        assert cup.places == {"#1": 1, "badger": 2}
        assert list(cup.session.view("trophies")) == ["badger"]
        assert cup.session.check()["ok"]
