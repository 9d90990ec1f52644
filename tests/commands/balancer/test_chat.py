import pytest

from lobbies import lobby, moved, moves, of_type, scores
from matchlog.engine.events.balancer_settings import BalancerSettings
from support import command, configure, stored_bytes


def server(first="rowan pike", second="vole", **settings):
    return lobby(first, second, admin_list="rowan", **settings)


def say(game, text, player="rowan", **fields):
    """What is said back, which must be to the sender alone."""
    replies = of_type(game.when(command("chat", player=player, text=text, **fields)), "reply_ordered")
    assert {reply["player"] for reply in replies} <= {player}
    return "\n".join(reply["message"] for reply in replies)


def setting(game, name):
    return game.view("teams")["settings"][name]


@pytest.mark.parametrize("text", ["!move", "@move", "/move", "  !  MOVE  "])
def test_anyone_can_move_while_the_teams_are_balanced(text):
    game = server("rowan pike/1")
    assert say(game, text, "pike", audience="team") == "You are being moved to team 2."
    assert moves(game) == [("pike", "2", 0)]


@pytest.mark.parametrize(
    "text", ["!movement", "move", "well !move", "!move vole", "!balance live", "!get warn_say"]
)
def test_other_chat_and_admin_commands_from_players_are_ignored(text):
    server().when(command("chat", player="pike", text=text)).then("chat_sent")


def test_move_is_refused_with_the_reason():
    assert (
        say(server("rowan pike wren"), "!move", "pike") == "You cannot move while the teams are unbalanced."
    )
    assert say(server(max_players=4), "!move", "vole") == "The other team is full."
    assert (
        say(server().given(command("move", player="pike", team="0")), "!move", "pike")
        == "pike is not in a team."
    )
    game = server(undo_switches=True).given(*scores(vole=5))
    assert say(game, "!move", "pike") == "You cannot move to the winning team."


def test_an_admin_moves_a_player_by_part_of_the_name_with_no_balance_check():
    game = server("rowan pike wren", "vole")
    assert say(game, "!move VOL") == "vole is being moved to team 1."
    assert of_type(game)[0]["message"] == "vole to team 1: an admin's move; asked by rowan."
    assert say(game, "!move w") == "That could be any of rowan, wren."
    assert say(game, "!move {x}") == "No player's name contains '{x}'."


def test_stop_check_cancels_a_warning_and_start_check_begins_the_wait():
    game = server("rowan pike wren").wait(16_000)
    assert say(game, "!stop check") == "The live balancer is stopped."
    game.wait(100_000).then()
    assert (say(game, "!Start Check"), setting(game, "balance_live")) == (
        "The live balancer is started.",
        True,
    )
    assert of_type(game.wait(15_000), "imbalance_found")[0]["at_ms"] == game.clock.now_ms


def test_round_stats_are_for_all_or_for_those_whose_name_has_the_text():
    game = server().given(*scores(pike=300), command("kill", killer="pike", victim="vole", at_ms=120_002))
    assert len(say(game, "!show round stats").splitlines()) == 4
    assert say(game, "!show round stats IK").splitlines() == [
        "Round statistics after 2.00 minutes",
        "1. pike: score 300, kills 1, deaths 0, kdr 2.00, spm 150.00, kpm 0.50, joined 0:00",
    ]
    assert say(game, "!show round stats owl") == "No player's name contains 'owl'."


def test_balance_runs_at_once_reports_its_moves_and_restarts_the_timer():
    game = server("rowan pike wren").wait(20_000)
    assert (say(game, "!balance live"), moved(game)) == ("Live balance: 1 move: wren.", ["wren"])
    assert of_type(game)[0]["by"] == "rowan"
    assert say(game, "!balance live") == "Live balance: no moves, since the teams are balanced."
    game.wait(14_000).then()
    assert say(server(balance_round=False), "!balance round").startswith("Round balance: 1 move")


@pytest.mark.parametrize("form", ["{} = {}", "{}={}", "{} to {}", "{} TO {}", "{} {}"])
def test_the_forms_of_set(form):
    game = server()
    assert say(game, "!set " + form.format("balance_threshold", 4)) == "balance_threshold = 4"
    assert setting(game, "balance_threshold") == 4


@pytest.mark.parametrize(
    ("typed", "value"), [("", True), ("1", True), ("YES", True), ("no", False), ("0", False)]
)
def test_the_spellings_of_true_and_false(typed, value):
    game = server(warn_say=not value)
    say(game, f"!set warn_say {typed}")
    assert setting(game, "warn_say") is value


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ("set warn_say 10", "The setting warn_say must be true or false"),
        ("set balance_threshold", "The setting balance_threshold must be a whole number from 1"),
        ("set balance_threshold 0", "must be a whole number from 1 up to 1,000,000, not 0."),
        ("set round_wait_time -1", "must be a whole number from 1"),
        ("set warn_msg_interval_time 0", "must be a whole number from 1"),
        ("set warn_msg_countdown_time 16", "must be at most warn_msg_total_time, 15."),
        ("set warn_say =", "a bare = or to is not a value"),
        ("set live_sort to", "a bare = or to is not a value"),
        ("set live_sort KDR_asc_round", "must be one of"),
        ("set admin_list", "must be a list"),
        ("set Warn_Say no", "did you mean 'warn_say'?"),
        ("get balance_treshold", "did you mean 'balance_threshold'?"),
        ("get", "needs a name"),
        ("enable keep", "could be any of keep_squads_live"),
    ],
)
def test_a_bad_name_or_value_is_answered_and_changes_nothing(text, reply):
    game = server()
    assert reply in say(game, f"!{text}")
    game.then("chat_sent", "reply_requested", "reply_ordered")


def test_get_settings_enable_and_wlist_info():
    game = server(cl_kharg_island=2, player_move_wlist="pike")
    assert say(game, "!get cl_kharg_island") == "cl_kharg_island = 2"
    assert say(game, "!get live_sort") == "live_sort = time_desc_round"
    assert say(game, "!set admin_list rowan; Old Vole|x") == "admin_list = rowan, Old Vole, x"
    assert len(say(game, "!settings").splitlines()) == len(BalancerSettings.__struct_fields__)
    assert say(game, "!wlist_info pike") == "pike is not whitelisted."
    assert say(game, "!enable white") == "use_white_list = true"
    assert say(game, "!wlist_info pike") == "pike is whitelisted, and is never moved."
    assert say(game, "!disable warn_say") == "warn_say = false"
    assert say(game, "!set keep_squads no") == "keep_squads_live = false\nkeep_squads_round = false"


@pytest.mark.parametrize(
    ("settings", "account", "name", "is_admin"),
    [
        ({"admin_list": "Ash,Rowan"}, "x1", "Rowan", True),
        ({"admin_list": "Rowan"}, "x1", "rowan", False),
        ({"admin_list": "Rowan"}, "x1", "Rowan2", False),
        ({"admin_list": ["STEAM_0:1:5"]}, "[U:1:11]", "Rowan", True),
        ({"admin_list": ["STEAM_0:1:5"]}, "x1", "STEAM_0:1:5", False),
        ({"admin_list": "pike"}, "x1", "pike", False),
        ({"admin_accounts": "x1"}, "x1", "Rowan", True),
        ({"admin_accounts": "x2"}, "x1", "x2", False),
    ],
)
def test_who_is_an_admin(settings, account, name, is_admin):
    game = lobby("pike", **settings).given(command("join", player=account, name=name))
    assert bool(say(game, "!get warn_say", account)) is is_admin


def test_the_console_runs_a_command_as_the_first_admin_and_is_not_stored():
    game = server("rowan pike wren").when(configure("balancer", console="!balance live"))
    game.then(
        {"type": "balance_requested", "by": "rowan", "asked_by": "console"},
        *("balance_planned", "move_ordered"),
        {"type": "reply_ordered", "player": None},
    )
    game.given(configure("balancer", warn_say=False, console="set round_interval 3"))
    assert (setting(game, "warn_say"), setting(game, "round_interval")) == (False, 3)
    assert "console" not in game.view("teams")["settings"]
    game.when(configure("balancer", warn_say=True, console="!dance")).then_refused("bad_setting")


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"cl_atlantis": 1}, "unknown_setting"),
        ({"cl_grand_bazaar": -1}, "bad_setting"),
        ({"teams": ["a", "a"]}, "bad_setting"),
        ({"teams": ["a", "b", "c"]}, "bad_setting"),
        ({"balance_threshold": 1.5}, "bad_setting"),
        ({"balance_threshold": True}, "bad_setting"),
    ],
)
def test_configure_refuses(settings, code):
    server().when(configure("balancer", **settings)).then_refused(code)


def test_names_stay_out_of_events_and_a_password_out_of_the_log(log, db):
    [event] = log.session("s").send(configure("balancer", admin_list="Rowan", **{"pass": "hunter2"})).events
    assert event["message"] == "Ignored, since matchlog has no use for them: pass."
    assert b"hunter2" not in stored_bytes(db)
    assert b'"Rowan' not in stored_bytes(db)


@pytest.mark.parametrize("text", ["!get zzz", "!set zzz = 1", "!enable zzz", "!enable e", "!get live_srot"])
def test_a_mistyped_setting_gets_one_short_line(text):
    assert 0 < len(say(server(), text)) < 80
