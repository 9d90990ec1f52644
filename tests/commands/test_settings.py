import pytest

import matchlog
from support import command, configure

SWITCHES = {"balancer": "wait_death", "rotation": "bots", "skynet": "bDebug", "performance": "debug"}
COUNTS = {
    "balancer": "balance_threshold",
    "rotation": "size",
    "strays": "grace_ms",
    "skynet": "laps",
    "performance": "force_value",
}


def stored(log, system, **settings):
    if system == "competition":
        sent = command("create_competition", competition="cup", format="swiss_round", options=settings)
    else:
        sent = configure(system, **settings)
    event = log.session("s").send(sent).events[-1]
    return event.get("settings") or event["options"]


def refusal(log, system, **settings):
    with pytest.raises(matchlog.Refusal) as caught:
        stored(log, system, **settings)
    return caught.value


@pytest.fixture
def log():
    with matchlog.open_log(None) as opened:
        yield opened


@pytest.mark.parametrize(("system", "name"), [*SWITCHES.items(), ("competition", "own_pairing")])
@pytest.mark.parametrize(("typed", "meant"), [(" YES ", True), ("on", True), (1, True), ("0", False)])
def test_every_system_takes_the_same_switches(log, system, name, typed, meant):
    assert stored(log, system, **{name: typed})[name] == meant


@pytest.mark.parametrize(("system", "name"), [*COUNTS.items(), ("competition", "best_of")])
def test_every_system_takes_and_refuses_the_same_numbers(log, system, name):
    for typed in (True, "2,5", 2.5, "", "nan", "inf", [3], -1):
        assert refusal(log, system, **{name: typed}).message.startswith(f"The setting {name} must be a whole")
    for typed in ("3", " +3 ", 3.0, "3.000f", ".3e1"):
        with matchlog.open_log(None) as fresh:
            assert repr(stored(fresh, system, **{name: typed})[name]) == "3"


@pytest.mark.parametrize(
    ("system", "name", "typed", "meant"),
    [
        ("balancer", "teams", "red | blue", ["red", "blue"]),
        ("balancer", "teams", [3, " 4"], ["3", "4"]),
        ("balancer", "teams", "[1],[2]", ["[1]", "[2]"]),
        ("balancer", "map_intervals", '{"dust": "2"}', {"dust": 2}),
        ("rotation", "heroes", "knight; archer", ["knight", "archer"]),
        ("rotation", "heroes", "2", 2),
        ("rotation", "camera_target", "1, 2, .5", [1, 2, 0.5]),
        ("rotation", "seats", [{"position": "1,2,3"}], [{"position": [1, 2, 3], "facing": [0, 0, 0]}]),
        ("competition", "prizes", "100,0.5", [100, 0.5]),
        ("competition", "prizes", 100, [100]),
        ("competition", "tie_breaks", "wins,seed", ["wins", "seed"]),
        ("competition", "rounds", "null", None),
    ],
)
def test_lists_and_tables_can_be_typed_as_text(log, system, name, typed, meant):
    assert stored(log, system, **{name: typed})[name] == meant


def test_an_authors_own_values_are_not_respelt(log):
    extra = {"a": "2", "b": 2.0, "c": 1, "d": True, "e": "x,y", "f": ["yes", 0, None]}
    assert repr(stored(log, "rotation", extra=extra)["extra"]) == repr(extra)


@pytest.mark.parametrize(
    ("system", "name", "typed", "cause"),
    [
        ("rotation", "heroes", 300, "not 300."),
        ("rotation", "heroes", "[a,b]", "write a list as JSON"),
        ("rotation", "seats", [{"position": [1, "up", 3]}], '"up" does not fit'),
        ("competition", "prizes", "1,000", "no thousands separator"),
        ("competition", "tie_breaks", "wins,luck", '"luck" does not fit'),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(log, system, name, typed, cause):
    assert cause in refusal(log, system, **{name: typed}).message


@pytest.mark.parametrize(
    ("system", "settings"),
    [
        ("balancer", {"teams": "a,a", "admin_list": True, "cl_kharg_island": -1, "keep_squads": 2}),
        ("balancer", {"warn_msg_display_time": 99, "console": True}),
        ("rotation", {"heroes": "a,a", "size": 0, "bots": "maybe"}),
        ("skynet", {"min_speed": 5000, "laps": 0}),
        ("performance", {"mod_player_performance_debug": -1, "force_value": 4}),
        ("competition", {"third_place": True, "best_of": 0, "rounds": "x"}),
    ],
)
def test_all_bad_values_are_named_together_and_once(log, system, settings):
    refused = refusal(log, system, **settings)
    assert refused.code == "bad_setting"
    for name in settings:
        assert refused.message.count(f"setting {name} ") + refused.message.count(f"but not {name}") == 1


def test_wrong_names_come_with_bad_values_and_the_choices_once(log):
    refused = refusal(log, "strays", x=1, sweep_ms=0, y=1)
    assert (refused.code, refused.message) == (
        "unknown_setting",
        "There is no setting 'x'. The setting sweep_ms must be a whole number from 1 up to 3,600,000, not 0. "
        "There is no setting 'y'. The choices are grace_ms, sweep_ms.",
    )


def test_a_refusal_names_at_most_fifty_problems(log):
    message = refusal(log, "strays", **{f"x{number}": 1 for number in range(5000)}).message
    assert message.count("There is no setting") == 50
    assert "were not checked" in message
