import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchlog.testing import Scenario
from matchlog.testing.strategies import sessions
from support import codes, command, configure, figures, hero, joins

SEAT, VOID = command("seat_fight"), command("void_fight")


def won_by(side, **fields):
    return command("settle_fight", winner=side, **fields)


@pytest.fixture
def ring(scenario):
    return scenario.given(configure("rotation"), *joins("abc"))


def test_those_already_present_are_in_line_but_bots_only_if_wanted(scenario):
    scenario.given(*joins("ab"), command("join", player="bot", bot=True), configure("rotation"))
    scenario.then_view("rotation", {"line": ["a", "b"]})
    scenario.given(configure("rotation", bots=True)).then_view("rotation", {"line": ["a", "b", "bot"]})


def test_configuring_records_every_value_and_keeps_the_others(scenario):
    scenario.given(configure("rotation", size=2)).when(configure("rotation", heroes=["x", "y"]))
    scenario.then(
        {"type": "rotation_configured", "settings": {"size": 2, "rating_step": 32, "heroes": ["x", "y"]}}
    )
    scenario.when(configure("rotation")).then()


def test_a_fight_says_why_those_players(ring):
    ring.given(SEAT, won_by(1)).when(SEAT).then(
        "fight_requested",
        {
            "type": "fight_seated",
            "fight": 2,
            "sides": [["c"], ["a"]],
            "picked": [{"player": "c", "played": 0, "place": 1}, {"player": "a", "played": 1, "rating": 984}],
            "next_up": {"player": "b", "played": 1, "place": 3},
        },
    )


@pytest.mark.parametrize(
    ("before", "sent", "code"),
    [
        ([SEAT], SEAT, "fight_running"),
        ([SEAT], command("start_match"), "fight_running"),
        ([SEAT], command("end_match"), "fight_running"),
        ([SEAT], command("correct_fight", fight=1, winner=0), "fight_running"),
        ([SEAT], won_by(2), "malformed_command"),
        ([SEAT], won_by(0, step=-1), "malformed_command"),
        ([SEAT], command("settle_fight"), "malformed_command"),
        ([], SEAT | {"size": 2}, "not_enough_players"),
        ([], SEAT | {"size": 0}, "malformed_command"),
        ([], won_by(0), "no_fight"),
        ([], VOID, "no_fight"),
        ([], command("sit_out", player="x"), "unknown_player"),
        ([], hero(1, "x"), "unknown_player"),
        ([command("leave", player="a")], command("sit_in", player="a"), "not_in_rotation"),
        ([SEAT, won_by(0)], command("correct_fight", fight=2, winner=0), "unknown_fight"),
        ([SEAT, won_by(0)], command("correct_fight", fight=1), "unclear_correction"),
        ([SEAT, won_by(0)], command("correct_fight", fight=1, winner=0, void=True), "unclear_correction"),
        ([], configure("rotation", heros=2), "unknown_setting"),
        ([], configure("rotation", size=0), "bad_setting"),
        ([], configure("rotation", heroes=["x", "x"]), "bad_setting"),
        ([], configure("rotation", extra={"$personal": "0" * 64}), "bad_setting"),
        ([], configure("rotaton"), "unknown_system"),
        ([], command("set_extra", player="a", values={"coins": 1}), "unknown_field"),
        ([], command("show", view="leaderboard", options={"rows": -1}), "bad_option"),
        ([], command("show", view="leaderboard", options={"row": 1}), "unknown_option"),
    ],
)
def test_refusals_write_nothing(ring, before, sent, code):
    head = ring.given(*before).session.head
    assert ring.when(sent).then_refused(code).session.head == head


def test_nothing_is_seated_before_the_rotation_is_on(scenario):
    scenario.given(*joins("ab")).when(SEAT).then_refused("system_off")


def test_extra_fields_are_made_once_and_survive_a_rejoin(scenario):
    scenario.given(configure("rotation", extra={"coins": 5, "badges": []}), *joins("a"))
    scenario.when(command("set_extra", player="a", values={"badges": ["first"]})).then("extra_set")
    scenario.given(command("leave", player="a"), configure("rotation", extra={"coins": 0}), *joins("ab"))
    extras = {player: row["extra"] for player, row in scenario.view("rotation")["standings"].items()}
    assert extras == {"a": {"coins": 5, "badges": ["first"]}, "b": {"coins": 0}}


def test_sitting_out_keeps_the_record_and_saves_up_no_turns(ring):
    ring.given(SEAT, command("sit_out", player="a"), won_by(0), *[SEAT, won_by(0)] * 3)
    ring.then_view("rotation", {"line": ["c", "b"], "sitting_out": ["a"]})
    ring.when(command("sit_in", player="a")).then("player_sat_in")
    ring.then_view(
        "rotation", {"line": ["c", "b", "a"], "standings": {"a": {"played": 3, "rating": 1016, "wins": 1}}}
    )


def test_a_draw_moves_ratings_towards_each_other_and_ends_streaks(scenario):
    scenario.given(configure("rotation"), *joins("ab"), SEAT, won_by(0, step=200), SEAT)
    scenario.when(won_by(None)).then(
        "fight_reported", {"type": "fight_settled", "winner": None, "change": -8}
    )
    scenario.then_view(
        "rotation",
        {"standings": {"a": {"rating": 1092, "streak": 0, "draws": 1}, "b": {"rating": 908, "losses": 1}}},
    )


def test_a_void_fight_gives_the_turn_back_to_those_who_stayed(scenario):
    scenario.given(
        configure("rotation", heroes=2), *joins("abc"), SEAT, command("leave", player="b"), *joins("b")
    )
    scenario.when(VOID).then("void_requested", {"type": "fight_voided", "refunded": ["a"]})
    standings = {"a": {"played": 0, "heroes": [0, 0]}, "b": {"played": 1, "heroes": [0, 1], "rating": 1000}}
    scenario.then_view("rotation", {"line": ["a", "c", "b"], "fight": None, "standings": standings})


def test_a_correction_recomputes_later_ratings_and_keeps_the_trail(ring):
    ring.given(SEAT, won_by(0), SEAT, won_by(0), SEAT)
    correction = command("correct_fight", fight=1, winner=1, by="host", reason="wrong key")
    ring.when(correction).then(
        "correction_requested", {"type": "fight_corrected", "changes": {"1": 16, "2": 17}}
    )
    ring.when(correction).then()
    standings = {
        "a": {"rating": 1001, "wins": 1, "losses": 1, "streak": 1},
        "b": {"rating": 1016},
        "c": {"rating": 983},
    }
    ring.then_view("rotation", {"standings": standings})
    first, second, _ = ring.session.audit()["matches"]
    [trail] = first["fight"]["corrections"]
    assert (first["winner"], trail["from"]["winner"], trail["to"]["winner"], trail["by"]) == (
        "1",
        0,
        1,
        "host",
    )
    assert (second["fight"]["first_result"]["change"], second["fight"]["result"]["change"]) == (15, 17)


def test_a_fight_is_a_match_of_its_fighters_alone(scenario):
    scenario.given(command("start_match", map="pit"), configure("rotation", size=2), configure("strays"))
    scenario.given(*(join | {"team": "same"} for join in joins("abcde")), SEAT, hero(9, None))
    scenario.given(
        *(command("kill", killer=killer, victim=victim) for killer, victim in ("ab", "ad", (None, "e")))
    )
    scenario.wait(5000).given(won_by(0))
    [match] = scenario.session.audit()["matches"]
    assert (match["number"], match["map"], match["winner"], codes(match)) == (1, "pit", "0", ["team_kill"])
    assert figures(match, "team", "kills", "deaths") == {
        "a": ("0", 1, 0),
        "d": ("0", 0, 1),
        "c": ("1", 0, 0),
        "b": ("1", 0, 1),
    }
    assert [(kill["killer"], kill["victim"]) for kill in match["fight"]["kills"]] == [("a", "b"), ("a", "d")]
    assert [(stray["hero"], stray["killed_at_ms"]) for stray in match["strays_killed"]] == [(9, 4000)]


def ahead_of(view, player):
    order = sorted(view["line"], key=lambda each: view["standings"][each]["played"])
    return set(order[: order.index(player)])


@given(sessions(configure={"rotation": {}}))
def test_nobody_gains_a_turn_by_arriving_late_or_leaving(sent):
    scenario = Scenario()
    for each in sent:
        before = scenario.view("rotation")
        after = scenario.when(each).view("rotation")
        for arrived in set(after["line"]) - set(before["line"]):
            played = {player: after["standings"][player]["played"] for player in before["line"]}
            assert {player for player in played if played[player] == min(played.values())} <= ahead_of(
                after, arrived
            )
            assert (
                after["standings"][arrived]["played"]
                >= before["standings"].get(arrived, {"played": 0})["played"]
            )
    for player in scenario.view("rotation")["line"]:
        before = scenario.view("rotation")
        after = scenario.given(command("leave", player=player), *joins([player])).view("rotation")
        assert ahead_of(before, player) <= ahead_of(after, player)


RESULTS = st.fixed_dictionaries({"winner": st.sampled_from([0, 1, None]), "step": st.integers(0, 64)})


@given(st.lists(RESULTS | st.just({"void": True}), min_size=1, max_size=12), st.integers(1, 2), st.data())
def test_corrected_ratings_equal_those_of_the_right_results_from_the_start(right, size, data):
    scenario = Scenario().given(configure("rotation", size=size), *joins("abcde"))
    for _ in right:
        scenario.given(SEAT, data.draw(st.sampled_from([won_by(0), won_by(1), won_by(None), VOID])))
    for number, result in data.draw(st.permutations(list(enumerate(right, 1)))):
        scenario.given(command("correct_fight", fight=number, **result))
    ratings, wins = dict.fromkeys("abcde", 1000), dict.fromkeys("abcde", 0)
    for seated, result in zip(scenario.session.events(types="fight_seated"), right, strict=True):
        if not result.get("void"):
            means = [sum(ratings[player] for player in side) / size for side in seated["sides"]]
            gainer = int(means[1] <= means[0]) if result["winner"] is None else result["winner"]
            expected = 1 / (1 + 10 ** ((means[1 - gainer] - means[gainer]) / 400))
            change = int(result["step"] * ((0.5 if result["winner"] is None else 1) - expected) + 0.5)
            for side, fighters in enumerate(seated["sides"]):
                for player in fighters:
                    ratings[player] += change if side == gainer else -change
                    wins[player] += side == result["winner"]
    scenario.then_view(
        "rotation", {"standings": {p: {"rating": ratings[p], "wins": wins[p]} for p in ratings}}
    )


def test_a_spectator_is_not_picked_and_returns_at_the_back(ring):
    ring.given(command("move", player="a", team="Spectator"))
    ring.when(SEAT).then("fight_requested", {"type": "fight_seated", "sides": [["b"], ["c"]]})
    ring.given(won_by(0), command("move", player="a", team=None))
    ring.then_view("rotation", {"line": ["b", "c", "a"], "spectators": [], "standings": {"a": {"played": 1}}})


def test_the_view_says_who_fights_next(ring):
    ring.given(SEAT, won_by(0), SEAT, won_by(0), command("leave", player="b"), *joins("b"))
    view = ring.view("rotation")
    assert view["line"] == ["c", "a", "b"] and view["next_fight"] == [["c"], ["b"]]
    ring.when(SEAT).then("fight_requested", {"type": "fight_seated", "sides": view["next_fight"]})


def test_the_leaderboard_has_the_current_hero_and_an_activity_line(ring):
    ring.given(hero("wraith", "a")).then_view("leaderboard", {"rows": [{"hero": "wraith"}]}, rows=1)
    ring.given(configure("rotation", heroes=["x", "y"]), SEAT, won_by(1))
    ring.then_view("leaderboard", {"rows": [{"player": "b", "hero": "y", "activity": "1-0 · 1016"}]}, rows=1)
