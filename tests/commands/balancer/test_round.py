import pytest

from lobbies import balance, end_round, lobby, moved, moves, obey, of_type, scores, skills, squads, teams
from support import command

BY_SCORE = {"round_sort": "score_desc_round", "balance_live": False}


def planned(game):
    return of_type(game, "balance_planned")


@pytest.mark.parametrize(("winner", "dealt"), [("1", ["bd", "ace"]), ("2", ["ace", "bd"])])
def test_the_best_and_every_tie_go_to_the_losers(winner, dealt):
    game = lobby("a b c", "d e", **BY_SCORE).given(*scores(a=5, b=4, c=3, d=2, e=1))
    assert teams(obey(end_round(game, winner))) == dealt


def test_it_waits_uses_the_finished_rounds_figures_and_then_resets_them():
    game = lobby("a b", "c d", round_wait_time=10, **BY_SCORE).given(
        command("end_round", winner="1", at_ms=60_000)
    )
    game.given(*scores(d=9, c=5), command("start_round", at_ms=65_000)).wait(4999).then()
    assert teams(obey(game.wait(1))) == ["bc", "ad"]
    game.then_view("teams", {"players": {"d": {"score": 0, "joined_at_ms": 4}}})


def test_squads_are_dealt_whole_and_cross_without_a_squad_one_way_and_then_the_other():
    game = lobby("a/1 b/1 c/2 d/2", "w/1 x/1 y z", **BY_SCORE).given(*scores(a=9, w=5, c=1))
    assert moves(end_round(game)) == [
        *[("w", "1", 0), ("a", "2", 0), ("x", "1", 0), ("b", "2", 0)],
        *[("y", "1", 0), ("c", "2", 0), ("z", "1", 0), ("d", "2", 0)],
        *[("a", "2", 1), ("b", "2", 1), ("c", "2", 2), ("d", "2", 2), ("w", "1", 1), ("x", "1", 1)],
    ]
    assert obey(game).view("teams")["pending"] == []


def test_a_game_may_report_only_where_a_player_ends_up():
    game = end_round(lobby("a/1 b/1", "x y", **BY_SCORE))
    for player, (team, squad) in {player: (team, squad) for player, team, squad in moves(game)}.items():
        game.given(command("move", player=player, team=team, squad=squad))
    assert game.view("teams")["pending"] == []


def test_a_squads_kdr_comes_from_its_mean_kills_and_deaths():
    game = lobby("a/1 b/1 c/2 d/2", "", round_sort="kdr_desc_round")
    game.given(*(command("kill", killer=k, victim="b") for k in "aaaac"))
    assert teams(obey(end_round(game))) == ["ab", "cd"]


def test_without_keep_squads_every_squad_is_dissolved():
    game = obey(end_round(lobby("a/1 b/1", "x/1 y/1", keep_squads_round=False)))
    assert squads(game) == [[], []]


def test_a_clan_is_packed_into_squads_of_four_which_are_dealt_first_and_stay_together():
    game = lobby(
        "a/1/elk b/1/elk c/2/elk p/2 q/3 r/3", "d//elk e//elk s t", keep_clans_round=True, **BY_SCORE
    )
    obey(end_round(game.given(*scores(q=100))))
    assert (teams(game), squads(game)) == (["pqrst", "abcde"], [["p", "qr"], ["abcd", "e"]])


def test_ordinary_squads_give_way_to_clans_when_there_are_too_many():
    game = lobby("a/1/elk p/1 q/2", "b/1/elk r/1 s/2", keep_clans_round=True, squads_per_team=2, **BY_SCORE)
    assert sorted(squad for team in squads(obey(end_round(game))) for squad in team) == ["ab", "pq", "r", "s"]


def test_an_unbalanced_deal_is_balanced_live():
    game = obey(end_round(lobby("a/1 b/1 c/1 d/1", "")))
    assert list(map(len, teams(game))) == [2, 2]


def test_a_full_server_is_skipped_kicks_nobody_and_blocks_nothing():
    game = end_round(lobby("a b", "x y", max_players=4))
    game.then({"type": "balance_planned", "moves": 0, "obstacle": "server_full"})
    assert moved(game.given(command("leave", player="x"), command("leave", player="y")).wait(30_000)) == ["b"]


def test_with_one_free_slot_the_first_move_goes_into_it():
    game = end_round(lobby("a b", "x", max_players=4, **BY_SCORE).given(*scores(a=3, x=2, b=1)))
    assert moved(game) == ["a", "x", "b"]
    obey(game)


def test_a_whitelisted_player_stays_and_the_rest_are_dealt_around_them():
    game = lobby("a b", "x y", use_white_list=True, player_safe_wlist="a", **BY_SCORE).given(
        *scores(a=9, b=8)
    )
    assert teams(obey(end_round(game))) == ["ay", "bx"]


@pytest.mark.parametrize(
    ("settings", "match", "rounds"),
    [
        ({}, {}, [1, 2, 3, 4]),
        ({"balance_round": False}, {}, []),
        ({"round_interval": 2}, {}, [2, 4]),
        ({"round_interval": 9}, {"rounds": 4}, [4]),
        ({"round_interval": 2}, {"rounds_played": 1}, [1, 3]),
        ({"round_interval": 2, "cl_grand_bazaar": 3}, {"map": "grand_bazaar", "mode": "cl"}, [3]),
        ({"round_interval": 2, "cl_grand_bazaar": 3}, {"map": "MP_001", "mode": "ConquestLarge0"}, [3]),
        ({"round_interval": 2, "cl_grand_bazaar": 3}, {"map": "grand_bazaar", "mode": "rl"}, [2, 4]),
        ({"round_interval": 2, "cl_grand_bazaar": 0}, {"map": "grand_bazaar", "mode": "cl"}, [2, 4]),
        ({"map_intervals": {"de_nuke": 4}}, {"map": "de_nuke"}, [4]),
    ],
)
def test_which_rounds_are_balanced(settings, match, rounds):
    game = lobby("a", "x", **settings).given(
        command("end_round"), command("tick", at_ms=5000), command("start_match", **match)
    )
    assert [number for number in range(1, 5) if planned(end_round(game))] == rounds


def test_a_match_without_rounds_is_one_round():
    game = lobby("a b", "x y", **BY_SCORE).given(command("start_match"), *scores(a=4, b=3, x=2))
    assert teams(obey(game.given(command("end_match", score={"1": 9, "2": 3})).wait(3000))) == ["by", "ax"]


def test_a_forced_balance_works_while_it_is_off_keeps_the_figures_and_knows_the_last_loser():
    game = lobby("a b c", "", balance_round=False, **BY_SCORE).given(*scores(a=3, b=2, c=1))
    assert moved(balance(game, "round")) == ["a", "c"]
    assert obey(game).view("teams")["players"]["a"]["score"] == 3
    assert teams(obey(balance(game.given(command("end_round", winner="2")), "round"))) == ["ac", "b"]


def test_a_scramble_can_need_a_rout_and_then_never_comes_twice_running():
    game = lobby("a b", "x y", scramble_after_margin=100)
    obstacles = []
    for margin in (99, 100, 300, 300):
        obstacles.append(planned(end_round(game, margin=margin))[0].get("obstacle"))
        obey(game)
    assert obstacles == ["no_rout", None, "just_scrambled", None]


def test_a_scramble_can_need_a_streak():
    game = lobby("a b", "x y", scramble_after_streak=2)
    obstacles = [planned(end_round(game, winner))[0].get("obstacle") for winner in "1222"]
    assert obstacles == ["no_rout", "no_rout", None, "no_rout"]


@pytest.mark.parametrize("mode", ["deal", "fewest_moves"])
def test_a_clan_above_the_cap_is_divided_and_a_smaller_one_stays_whole(mode):
    owls, elks = " ".join(f"{name}//OWL" for name in "abcdefghi"), "x//ELK y//ELK z//ELK"
    game = end_round(lobby(owls, f"{elks} p q r s", keep_clans_round=True, max_clan_size=5, round_mode=mode))
    assert all(
        "larger than max_clan_size" in each["message"]
        for each in of_type(game)
        if each["player"] in "abcdefghi" and each["team"] != each["from_team"]
    )
    after = teams(obey(game))
    assert sorted(sum(name in team for name in "abcdefghi") for team in after) == [4, 5]
    assert any(team.endswith("xyz") for team in after)


def test_fewest_moves_swaps_one_pair_where_a_deal_would_move_more():
    game = lobby("a b c d", "w x y z", round_mode="fewest_moves")
    end_round(game.given(*skills(a=50, b=30, c=10, d=10, w=10, x=10, y=20, z=20)))
    game.then(
        {"type": "balance_planned", "skill_gap": 50, "skill_gap_after": 0}, "move_ordered", "move_ordered"
    )
    assert moves(end_round(obey(game))) == []


def test_fewest_moves_keeps_squads_and_clans_and_says_when_that_costs_the_tolerance():
    game = lobby("a/1 b/1/elk c//elk", "x y z", round_mode="fewest_moves", keep_clans_round=True)
    end_round(game.given(*skills(a=9, b=9, c=9, x=1, y=1, z=1)))
    game.then({"type": "balance_planned", "moves": 0, "obstacle": "tolerance_unmet"})
