import pytest

from lobbies import balance, lobby, moved, moves, obey, of_type, passed_over, scores, squads
from support import command, configure


@pytest.mark.parametrize(
    ("first", "second", "threshold", "needed"),
    [("a b", "x", 1, 0), ("a b c", "x", 1, 1), ("a b c d e f", "", 1, 3), ("a b c d e f g", "x", 4, 1)],
)
def test_only_as_many_move_as_bring_the_teams_within_the_threshold(first, second, threshold, needed):
    assert len(moves(balance(lobby(first, second, balance_threshold=threshold)))) == needed


def test_the_threshold_is_one_on_a_nearly_empty_server():
    assert moved(balance(lobby("a b c", balance_threshold=3))) == ["c"]


def test_players_in_no_team_are_neither_counted_nor_moved():
    game = lobby("a b c", "x").given(
        *(command("join", player=team, team=team) for team in ("0", "spectator"))
    )
    assert moved(balance(game.given(command("join", player="unknown")))) == ["c"]


@pytest.mark.parametrize(
    ("figure", "lowest", "highest"),
    [("kpm", "b", "c"), ("spm", "b", "c"), ("kdr", "b", "a"), ("score", "b", "a"), ("time", "a", "c")],
)
def test_the_ten_sorts_take_rates_over_each_players_own_minutes(figure, lowest, highest):
    for direction, first in (("asc", lowest), ("desc", highest)):
        game = lobby("a b", "x", live_sort=f"{figure}_{direction}_round", balance_live=False)
        game.given(command("join", player="c", team="1", at_ms=540_000), *scores(a=900, b=10, c=200))
        game.given(*(command("kill", killer=killer, victim="x") for killer in "aaacc"))
        assert moved(game.when(command("balance", kind="live", at_ms=600_000))) == [first]


@pytest.mark.parametrize(("sort", "first"), [("skill_asc", "b"), ("skill_desc", "a"), ("rank_desc", "c")])
def test_skill_and_rank_sorts_use_what_the_game_reports(sort, first):
    game = lobby("a b c", "x", live_sort=sort)
    for player, skill, rank in (("a", 9, 2), ("b", 1, 1), ("c", 5, 40)):
        game.given(command("report_skill", player=player, skill=skill, rank=rank))
    assert moved(balance(game)) == [first]


def test_without_reports_the_skill_is_the_rating_in_this_log():
    game = lobby("a b c", "x", live_sort="skill_desc")
    game.given(configure("rotation"), command("seat_fight"), command("settle_fight", winner=1))
    assert (moved(balance(game)), game.view("teams")["skill_source"]) == (["b"], "rating")


def test_ties_go_by_join_order_in_both_directions():
    assert moved(balance(lobby("a b c", "x", live_sort="score_desc_round"))) == ["a"]


def test_the_squadless_go_first_and_into_no_squad():
    assert moves(balance(lobby("a b/1 c/1 d/2", "x"))) == [("a", "2", 0)]


def test_a_squad_that_fits_moves_whole_into_the_lowest_empty_squad():
    game = balance(lobby("a/1 b/1 c/1 d/1 e/2 f/2 g/3 h/3", "x/1 y/3"))
    assert moves(game)[:2] == [("g", "2", 2), ("h", "2", 2)]
    assert [order["reason"] for order in of_type(game)] == ["whole_squad", "whole_squad", "split_squad"]


def test_a_squad_that_is_too_large_gives_up_drawn_members_who_arrive_together():
    picks = set()
    for draws in range(6):
        game = lobby("a/1 b/1 c/2 d/2 e/2 f/2", "x/1 y/1", virtual_mode=True)
        for _ in range(draws + 1):
            balance(game)
        drawn = moves(game, "move_advised")
        assert [(player in "cdef", team, squad) for player, team, squad in drawn] == [(True, "2", 2)] * 2
        picks.add(frozenset(drawn))
    assert len(picks) > 1


def test_with_no_empty_squad_arrivals_fill_the_smallest_and_the_rest_get_none():
    game = lobby("a/1 b/1 c/1 d/1 e/2 f/2 g/2 h/2", "x/1", squads_per_team=1, live_sort="score_asc_round")
    assert [squad for _, _, squad in moves(balance(game))] == [1, 1, 1]
    game = lobby("a/1 b/1 c/1 d/1 e/2 f/2 g/2 h/2", "x/1 y/1 z/1", squads_per_team=1)
    assert [squad for _, _, squad in moves(balance(game))] == [1, 0]


def test_without_keep_squads_those_who_stay_keep_their_squads():
    game = balance(lobby("a b/1 c/1 d/1", "x", keep_squads_live=False))
    assert moves(game) == [("d", "2", 0)]
    assert squads(obey(game)) == [["bc"], []]


def test_a_player_who_changes_team_and_keeps_the_squad_number_is_in_that_squad():
    game = lobby("a/1", "x/1").given(command("move", player="a", team="2", squad=1))
    assert squads(game) == [[], ["ax"]]


def test_a_clan_member_is_passed_over_while_most_of_the_clan_is_on_that_team():
    [order] = of_type(balance(lobby("a b//elk c//ELK", "x", keep_clans_live=True)))
    assert (order["player"], passed_over(order)) == ("a", {"b": "with_clan", "c": "with_clan"})
    assert order["message"] == (
        "a to team 2: first by time_desc_round of those in no squad on the bigger team; asked by a command; "
        "passed over: c (with most of the clan), b (with most of the clan)."
    )


@pytest.mark.parametrize("second", ["x//elk", "x"])
def test_an_evenly_split_clan_and_a_clan_of_one_protect_nobody(second):
    assert moved(balance(lobby("a b c//elk", second, keep_clans_live=True))) == ["c"]


def test_clans_are_ignored_if_nobody_else_can_go_and_the_setting_stays():
    game = balance(lobby("a//elk b//elk c//elk", "x", keep_clans_live=True))
    assert [(order["player"], order["despite"]) for order in of_type(game)] == [("c", "with_clan")]
    assert game.view("teams")["settings"]["keep_clans_live"]


def test_a_mixed_squad_is_judged_by_its_commonest_clan_and_each_clan_is_recounted_alone():
    first = "a/1 b/1 c/1 d/1 e/2 f/2 g/2 h/3/owl i/4/elk j/4/elk k/4/owl"
    game = lobby(first, "x//elk y//elk z//owl", keep_clans_live=True)
    assert moved(balance(game)) == ["i", "j", "k", "h"]


def test_a_clan_tag_is_read_from_the_name():
    game = lobby("a", "x", keep_clans_live=True)
    game.given(*(command("join", player=name, name=name, team="1") for name in ("^1[Elk]b", "[ELK] c")))
    assert moved(balance(game)) == ["a"]


def test_no_more_move_than_the_other_team_has_room_for():
    game = balance(lobby("a b c d e f g", "x", max_players=4))
    assert (moved(game), of_type(game, "balance_planned")[0]["obstacle"]) == (["g"], "server_full")


def test_the_whitelist_holds_players_and_clans_once_it_is_on():
    lists = {"player_move_wlist": "d", "clan_safe_wlist": "elk"}
    assert moved(balance(lobby("a b//ELK c//ELK d", "x", **lists))) == ["d"]
    [order] = of_type(balance(lobby("a b//ELK c//ELK d", "x", use_white_list=True, **lists)))
    assert (order["player"], passed_over(order)) == ("a", dict.fromkeys("bcd", "whitelisted"))


def test_a_newcomer_is_immune_and_the_check_waits_until_somebody_is_not():
    game = lobby("a b c", "x", join_immunity_time=100)
    assert of_type(balance(game), "balance_planned")[0]["obstacle"] == "protected"
    game.given(command("leave", player="c"), command("join", player="c", team="1", at_ms=50_000))
    [order] = of_type(game.wait(75_000))
    assert (order["at_ms"], order["player"], passed_over(order)) == (120_004, "b", {"c": "just_joined"})


def _after_c_was_moved(**settings):
    game = obey(balance(lobby("a b c", "x", **settings)))
    return game.given(command("leave", player="a"), command("leave", player="b"))


def test_nobody_is_moved_back_while_somebody_else_can_go():
    game = _after_c_was_moved().given(configure("balancer", live_sort="time_asc_round"))
    [order] = of_type(balance(game))
    assert (order["player"], passed_over(order)) == ("x", {"c": "just_moved"})


def test_immunity_after_a_move_holds_even_if_nobody_else_can_go():
    pinned = {"use_white_list": True, "player_move_wlist": "x"}
    assert moved(balance(_after_c_was_moved(**pinned))) == ["c"]
    assert moved(balance(_after_c_was_moved(move_immunity_time=60, **pinned))) == []


def test_balancing_needs_the_balancer_on(scenario):
    balance(scenario).then_refused("system_off")


@pytest.mark.parametrize("squad", [0, 1])
def test_a_player_whose_clan_is_mostly_on_the_other_team_goes_first(squad):
    game = balance(lobby(f"a/{squad}/ELK b/1 c d", "e//ELK f//ELK", keep_clans_live=True))
    assert [(order["player"], order["reason"]) for order in of_type(game)] == [("a", "to_clan")]


def test_an_evenly_split_clan_gives_no_priority():
    assert moved(balance(lobby("a//ELK b c", "e//ELK", keep_clans_live=True))) == ["c"]
