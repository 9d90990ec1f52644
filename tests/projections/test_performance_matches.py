"""The performance score of imported matches."""

import pytest

from matchlog.engine.events.matches import (
    MatchRestarted,
    MatchStarted,
    RoundEnded,
    RoundPrepared,
    WarmupStarted,
)
from matchlog.engine.events.play import PlayerDamaged, PlayerKilled, ShotFired, ShotHit
from matchlog.projections.performance.weapons import is_melee
from support import ALL_LOGS, command, configure, imported, joins, sample

ALDER, BIRCH = 1, 2
NEVER_IN_A_LOG = {
    *("play_time", "alien_life_time", "fast_reload"),
    *("dodge_ranger", "boomer_kill_early", "new_level"),
}


@pytest.fixture
def match(scenario):
    return scenario.given(*joins(["alder", "birch"]), MatchStarted(line=1))


def modifier(scenario, player, name):
    return scenario.view("performance")[player]["modifiers"][name]


def assert_kills_are_the_scoreboards(session):
    board, view = session.view("scoreboard"), session.view("performance")
    kills = {player["account"]: player["kills"] for player in board["players"] if player["kills"]}
    scored = {key: row["facts"] for key, row in view.items() if row["facts"]["match"] == board["number"]}
    assert {key: facts["kills"] for key, facts in scored.items() if facts["kills"]} == kills
    deaths = {player["account"]: player["deaths"] for player in board["players"] if player["deaths"]}
    assert {key: facts["deaths"] for key, facts in scored.items() if facts["deaths"]} == deaths
    assert all(NEVER_IN_A_LOG.issubset(row["no_input"]) for row in view.values())
    return view


@pytest.mark.parametrize("path", ALL_LOGS, ids=lambda path: path.name)
def test_kills_count_as_on_the_scoreboard(memory_log, path):
    assert_kills_are_the_scoreboards(imported(memory_log, path))


@pytest.mark.parametrize(
    ("name", "fed"),
    [
        ("tf2_2021_public_koth.log", {"accuracy"}),
        ("cs16_bots_deathmatch.log", set()),
    ],
)
def test_a_public_log_feeds_only_what_it_holds(memory_log, name, fed):
    view = assert_kills_are_the_scoreboards(imported(memory_log, sample(name)))
    with_input = {each for row in view.values() for each in row["modifiers"] if each not in row["no_input"]}
    assert with_input == fed | {"enemy_kill", "melee_kills", "health", "director_stress", "restart"}


def test_health_follows_damage_deaths_and_rounds(match):
    assert modifier(match.given(PlayerDamaged(BIRCH, ALDER, 27, health=73)), "alder", "health") == -10.8
    assert modifier(match.given(PlayerKilled(None, ALDER, cause="bomb")), "alder", "health") == -60
    assert modifier(match.given(RoundEnded(), RoundPrepared()), "alder", "health") == 0


def test_shooting_shows_a_respawn_but_a_grenade_does_not(match):
    match.given(PlayerDamaged(BIRCH, ALDER, 100, health=0), PlayerKilled(BIRCH, ALDER))
    assert (
        modifier(match.given(PlayerDamaged(ALDER, BIRCH, 5, "hegrenade", health=95)), "alder", "health")
        == -60
    )
    assert modifier(match.given(PlayerDamaged(ALDER, BIRCH, 5, "ak47", health=90)), "alder", "health") == 0


def test_without_health_in_the_log_a_death_invents_none(match):
    match.given(PlayerDamaged(BIRCH, ALDER, 90), PlayerKilled(BIRCH, ALDER), ShotHit(BIRCH))
    for row in match.view("performance").values():
        assert {"health", "accuracy", "melee_kills"} <= set(row["no_input"])


def test_accuracy_is_hits_over_shots_and_at_most_all(match):
    assert modifier(match.given(ShotFired(ALDER), ShotHit(ALDER), ShotHit(ALDER)), "alder", "accuracy") == 4
    assert modifier(match.given(ShotFired(ALDER), ShotFired(ALDER)), "alder", "accuracy") == -5


def test_warm_up_counts_only_if_it_turns_out_to_be_live(match):
    assert match.given(WarmupStarted(), PlayerKilled(ALDER, BIRCH)).view("performance") == {}
    assert modifier(match.given(RoundEnded()), "alder", "enemy_kill") == 0.05


def test_a_result_outlasts_the_next_map_until_the_player_plays_on(match):
    match.given(PlayerKilled(ALDER, BIRCH), MatchStarted(line=3))
    match.then_view("performance", {"alder": {"total": 79.05, "over": True}})
    match.given(PlayerKilled(BIRCH, ALDER)).then_view("performance", {"alder": {"total": 79, "over": False}})


def test_whatif_leaves_out_play_that_a_restart_threw_away(match):
    match.given(PlayerKilled(ALDER, BIRCH), MatchRestarted(at_ms=60_000))
    match.given(PlayerKilled(ALDER, BIRCH, "knife", at_ms=70_000), command("end_match", at_ms=100_000))
    report = match.given(command("tick", at_ms=900_000)).session.whatif("performance", {"meleekill_bonus": 1})
    assert list(report["baseline"]["figures"].values()) == [0, 80_000, 0]
    assert list(report["whatif"]["players"]["alder"].values()) == ["alder", 0, 10_000, 30_000]


def test_an_imported_match_can_be_configured_and_still_checks(memory_log):
    session = imported(memory_log, next(path for path in ALL_LOGS if path.name == "tf2-time-limit.log"))
    _, *told = session.send(configure("performance")).events
    view = session.view("performance")
    assert view
    assert {each["player"]: each["rating"] for each in told} == {key: view[key]["rating"] for key in view}
    assert session.check()["ok"]


def test_melee_weapons():
    melee = ["knife_t", "weapon_bayonet", "MOD_GAUNTLET", "UT_MOD_KNIFE", "Impact Hammer", "ubersaw"]
    others = ["ak47", "taser", "UT_MOD_KNIFE_THROWN", "guillotine", "bleed_kill", "world"]
    assert list(filter(is_melee, melee + others)) == melee
