import pytest

from lobbies import balance, end_round, lobby, moved, moves, obey, of_type, passed_over, scores
from matchlog.engine.events.matches import AdminActed
from support import command, configure


def said(game):
    return [(each["at_ms"] // 1000, each["seconds_left"]) for each in of_type(game, "warning_ordered")]


def statuses(game):
    return [(order["player"], order["status"]) for order in game.view("teams")["orders"]]


def test_it_checks_warns_counts_down_and_balances():
    game = lobby("a b c", "x").wait(30_000)
    game.then("imbalance_found", *["warning_ordered"] * 4, "balance_planned", "move_ordered")
    assert said(game) == [(15, 15), (27, 3), (28, 2), (29, 1)]
    assert [each["message"] for each in of_type(game, "warning_ordered")[:2]] == [
        "The teams are unbalanced, 3 against 1. Balancing in 15 seconds.",
        "Balancing in 3...",
    ]
    assert of_type(game)[0]["at_ms"] == 30_000


def test_a_notice_is_left_out_if_it_would_still_show_during_the_countdown():
    game = lobby("a b c", "x", warn_msg_total_time=20, warn_msg_interval_time=5, warn_msg_countdown_time=2)
    assert [left for _, left in said(game.wait(35_000))] == [20, 15, 10, 2, 1]


def test_without_warn_say_the_delay_stays():
    game = lobby("a b c", "x", warn_say=False).wait(30_000)
    game.then(
        {"type": "imbalance_found", "at_ms": 15_000},
        "balance_planned",
        {"type": "move_ordered", "at_ms": 30_000},
    )


def test_with_no_warning_time_it_balances_at_the_check():
    lobby("a b c", "x", warn_msg_total_time=0).wait(15_000).then(
        "imbalance_found", "balance_planned", "move_ordered"
    )


def test_quiet_mode_warns_only_the_admins():
    game = lobby("a b c", "x", quiet_mode=True, admin_list="b").wait(15_000)
    assert of_type(game, "warning_ordered")[0]["players"] == ["b"]


def test_the_warning_ends_silently_within_a_second_of_the_teams_being_even():
    game = lobby("a b c", "x").given(command("join", player="y", team="2", at_ms=20_500))
    game.wait(60_000).then({"type": "warning_cancelled", "at_ms": 21_000})


def test_checks_that_find_nothing_write_nothing_and_stay_on_their_grid():
    game = lobby("a b", "x").wait(10**12).then()
    game.given(command("join", player="c", team="1")).wait(15_000)
    assert of_type(game, "imbalance_found")[0]["at_ms"] % 15_000 == 0


def test_a_move_is_done_only_when_the_game_reports_it_but_counts_in_the_next_check():
    game = balance(lobby("a b c", "x"))
    game.then_view("teams", {"teams": {"1": ["a", "b", "c"], "2": ["x"]}, "balanced": False})
    assert moves(balance(game)) == []
    game.wait(59_000).then()
    assert statuses(game) == [("c", "pending")]
    game.given(command("move", player="c", team="2"))
    game.then_view("teams", {"teams": {"1": ["a", "b"], "2": ["c", "x"]}, "balanced": True, "pending": []})
    assert statuses(game) == [("c", "done")]


def test_an_unanswered_order_expires_and_somebody_else_is_ordered():
    game = balance(lobby("a b c", "x")).wait(60_000).then("move_expired", "balance_planned", "move_ordered")
    assert (moved(game), passed_over(of_type(game)[0])) == (["b"], {"c": "move_failed"})


def test_a_failed_order_is_planned_again_at_once():
    game = balance(lobby("a b c", "x")).when(command("fail_move", player="c", error="SetTeamFailed"))
    game.then("move_failed", "balance_planned", {"type": "move_ordered", "player": "b", "asked_by": "retry"})
    game.when(command("fail_move", player="c")).then_refused("no_order")


def test_a_game_that_never_answers_is_left_alone_until_the_teams_change():
    game = lobby("a b c", "x").wait(10**12)
    assert (len(moves(game)), game.view("teams")["balancer"]["state"]) == (5, "given_up")
    assert len(moves(game.given(command("join", player="d", team="1")).wait(30_000))) == 1


def test_an_order_ends_when_its_player_leaves():
    assert statuses(balance(lobby("a b c", "x")).given(command("leave", player="c"))) == [("c", "cancelled")]


def test_virtual_mode_advises_once_and_says_nothing():
    lobby("a b c", "x", virtual_mode=True).wait(10**9).then(
        "imbalance_found", "balance_planned", "move_advised"
    )


def _waiting_for_c(**settings):
    game = lobby("a b c", "x", wait_death=True, **settings).wait(30_000)
    assert (moves(game), moves(game, "move_deferred")) == ([], [("c", "2", 0)])
    return game


def test_wait_death_orders_the_move_at_the_players_next_death():
    game = _waiting_for_c().when(command("kill", killer="x", victim="a")).then("player_killed")
    game.when(command("kill", killer="x", victim="c")).then(
        "player_killed", {"type": "move_ordered", "player": "c"}
    )
    assert statuses(obey(game)) == [("c", "done")]


def test_wait_death_has_a_deadline():
    _waiting_for_c(wait_death_time=20).wait(20_000).then({"type": "move_ordered", "at_ms": 50_000})


def test_a_waiting_player_is_let_off_when_the_teams_even_out():
    _waiting_for_c().when(command("leave", player="a")).then("player_left", "move_withdrawn")


def test_nobody_is_moved_late_in_a_round():
    game = lobby("a b", "x", late_round_time=100, balance_round=False)
    assert moves(game.given(command("join", player="c", team="1", at_ms=80_000)).wait(200_000)) == []
    assert moved(game.given(command("end_round"), command("start_round")).wait(30_000)) == ["c"]


def test_the_game_can_report_that_the_round_is_nearly_over():
    game = lobby("a b c", "x", late_round_percent=90).given(
        command("report_progress", percent=95, at_ms=20_000)
    )
    game.wait(60_000).then("warning_cancelled")


def test_live_balancing_pauses_for_a_round_balance():
    game = lobby("a b c", "x").given(command("tick", at_ms=28_500))
    assert [plan["kind"] for plan in of_type(end_round(game), "balance_planned")] == ["round"]
    assert said(game) == []


def _team_2_leads():
    return lobby("a b c", "x y z", undo_switches=True, admin_list="a").given(*scores(x=100))


@pytest.mark.parametrize("route", [["2"], ["spectator", "2"]])
def test_a_switch_to_the_winning_team_is_undone(route):
    game = _team_2_leads()
    for team in route:
        game.when(command("move", player="b", team=team))
    game.then("player_moved", {"type": "move_ordered", "player": "b", "team": "1", "reason": "switch_undone"})


def test_a_switch_to_the_losers_or_one_that_evens_the_teams_stands():
    _team_2_leads().when(command("move", player="y", team="1")).then("player_moved")
    game = _team_2_leads().given(command("leave", player="y"), command("leave", player="z"))
    game.when(command("move", player="b", team="2")).then("player_moved")


def test_a_change_of_sides_between_rounds_is_not_undone():
    game = _team_2_leads().given(configure("balancer", balance_round=False), command("end_round", winner="2"))
    game.when(command("move", player="b", team="2")).then("player_moved")


@pytest.mark.parametrize("how", ["by", "chat", "rcon"])
def test_an_admins_move_stands_and_is_on_record(how):
    game = _team_2_leads()
    if how == "chat":
        game.given(command("chat", player="a", text="!move b"))
    if how == "rcon":
        game.given(AdminActed("forceteam", player=2))
    game.when(command("move", player="b", team="2", by="Rowan" if how == "by" else None)).then("player_moved")
    assert game.view("teams")["players"]["b"]["last_switch"]["cause"] == "admin"
    game.given(configure("balancer", live_sort="time_asc_round"))
    assert passed_over(of_type(balance(game))[0]) == {"b": "moved_by_admin"}
