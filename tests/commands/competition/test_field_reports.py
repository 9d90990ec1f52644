"""What organisers have asked of other tools."""

import matchlog
from cups import Cup


def test_a_wrong_winner_who_has_advanced_is_corrected_in_both_brackets():
    cup = Cup("double_elimination", 4)
    cup.play_open()
    cup.play_open()
    later = [cup.game(*sides)["game"] for sides in (("1", "2"), ("3", "4"))] + [cup.open()[0]["game"]]
    cup.when("correct_result", game=1, winner="4", by="Rowan", reason="wrong key").then(
        "result_corrected", {"type": "games_voided", "games": later}, "round_paired", "round_paired"
    )
    view = cup.view
    assert [game["sides"] for game in cup.open()] == [["4", "2"], ["1", "3"]]
    assert [(game["sides"], game["winner"]) for game in view["voided"]] == [
        (["1", "2"], "1"),
        (["4", "3"], "3"),
        (["3", "2"], None),
    ]
    [trail] = view["corrections"]
    assert (trail["from"]["winner"], trail["to"]["winner"], trail["voided"]) == ("1", "4", later)
    assert (trail["by"], trail["reason"]) == ("Rowan", "wrong key")
    assert cup.finish().session.check()["ok"]


def test_one_disqualification_settles_the_game_and_the_one_it_drops_into():
    cup = Cup("double_elimination", 8)
    cup.play_open()
    cup.send("withdraw", entrant="2", disqualified=True)
    games = [game for game in cup.finish().view["games"] if "2" in game["sides"]]
    assert [(game["bracket"], game["status"]) for game in games] == [
        ("upper", "played"),
        ("upper", "walkover"),
        ("lower", "walkover"),
    ]
    assert cup.places["2"] == 8


def test_when_both_sides_forfeit_the_next_opponent_walks_on():
    cup = Cup("single_elimination", 8)
    cup.send("report_result", game=cup.game("4", "5")["game"], winner=None, forfeit=True)
    cup.finish()
    assert (cup.pairs(2), cup.pairs(3)) == ("1- 2-3", "1-2")
    assert cup.places == {"1": 1, "2": 2, "3": 3, "4": 4, "5": 4, "6": 4, "7": 4, "8": 4}


def test_the_third_place_game_counts_in_the_placing():
    cup = Cup("single_elimination", 8, third_place=True)
    cup.finish(lambda game: "4" if game["bracket"] == "third_place" else min(game["sides"]))
    assert cup.places == {"1": 1, "2": 2, "4": 3, "3": 4, "5": 5, "6": 5, "7": 5, "8": 5}


def test_groups_fill_the_bracket_with_group_mates_in_opposite_halves():
    cup = Cup("single_elimination", 16, groups=4, advance=2)
    assert [row["entrant"] for row in cup.view["groups"][0]["standings"]] == ["1", "8", "9", "16"]
    for _ in range(3):
        cup.play_open()
    group_of = {row["entrant"]: each["group"] for each in cup.view["groups"] for row in each["standings"]}
    sides = [side for game in cup.open() for side in game["sides"]]
    assert sorted(map(group_of.get, sides[:4])) == sorted(map(group_of.get, sides[4:])) == list("ABCD")
    assert sorted(cup.finish().places.values()) == [1, 2, 3, 3, *[5] * 4, *[9] * 4, *[13] * 4]


def test_dropping_a_player_with_a_result_after_a_reload_leaves_a_sound_swiss_round(db):
    with matchlog.open_log(db) as log:
        cup = Cup("swiss_round", 8, session=log.session("club"))
    with matchlog.open_log(db) as log:
        cup.session = log.session("club")
        cup.send("report_result", game=cup.game("1", "5")["game"], winner=None)
        cup.send("withdraw", entrant="5")
        cup.play_open()
        assert cup.pairs(2) == "2-3 4-1 6-7 8-"
        assert cup.finish().session.check()["ok"]


def test_dropping_a_player_once_the_round_is_complete_pairs_the_next_one_again():
    cup = Cup("swiss_round", 8)
    cup.send("report_result", game=cup.game("1", "5")["game"], winner=None)
    cup.play_open()
    cup.send("withdraw", entrant="5")
    assert sorted(cup.pairs(2).split()) == ["2-3", "4-1", "6-7", "8-"]


def test_a_half_point_bye_still_bars_a_second_one():
    view = Cup("swiss_round", 17, rounds=7, bye_points=0.5).finish().view
    rested = [row for row in view["standings"] if row["byes"]]
    assert [(row["byes"], row["points"] - row["wins"]) for row in rested] == [(1, 0.5)] * 7


def test_tie_breaks_apply_in_the_organisers_order():
    def order(**options):
        cup = Cup("round_robin", ["A", "B", "C"], **options)
        for winner, loser, goals in (("A", "B", 1), ("B", "C", 5), ("C", "A", 1)):
            cup.beats(winner, loser, score={winner: goals, loser: 0})
        return cup.places

    assert order() == {"B": 1, "A": 2, "C": 3}
    assert order(tie_breaks=["head_to_head"]) == {"A": 1, "B": 1, "C": 1}
    assert order(tie_breaks=["seed", "score_difference"]) == {"A": 1, "B": 2, "C": 3}
