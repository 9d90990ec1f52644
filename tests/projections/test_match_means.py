"""The presets for matches, and the mean of the total over a match."""

from statistics import correlation, fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from matchlog.engine.events.matches import (
    MatchEnded,
    MatchStarted,
    RoundEnded,
    RoundsRolledBack,
    RoundStarted,
)
from matchlog.engine.events.performance import PerformanceConfigured, PerformanceSettings
from matchlog.engine.events.play import (
    KillAssisted,
    PlayerDamaged,
    PlayerKilled,
    SecondHalfStarted,
    ShotFired,
    ShotHit,
)
from matchlog.engine.events.roster import PlayerJoined, PlayerLeft
from matchlog.engine.events.session import GameRecognised
from matchlog.engine.state import State
from matchlog.projections.performance.report import Performance
from support import RECORDED, configure, imported, joins, sample

ALDER, BIRCH = 1, 2
LOGS = [
    *("openarena-ctf.log", "openarena-duel.log", "openarena-tdm.log", "openarena_ctf.log"),
    *("cs16_bots_deathmatch.log", "csgo_2018_cache_bots.log", "tf2_2021_public_cut.log"),
    *("cs2_2025_http_overtime.log", "cs2_2026_inferno.log", "cs2_2026_mirage.log"),
    *("csgo_2021_nuke_tournament.log", "tf2_2021_public_koth.log", "tf2_2022_highlander.log"),
]


@pytest.fixture
def match(scenario):
    return scenario.given(GameRecognised("csgo"), *joins(["alder", "birch"]), MatchStarted(line=1))


def row(scenario, player):
    return scenario.view("performance")[player]


def ranks(values):
    return [sum(other < value for other in values) + values.count(value) / 2 for value in values]


def measured(session):
    """The number of players, the rank correlation, the best player's place and the spread."""
    net = {
        (match["number"], player["account"]): player["kills"]
        + (player["assists"] or 0) / 2
        - player["deaths"]
        for match in session.view("matches")["matches"]
        for player in match["players"]
    }
    rows = sorted(session.view("performance").items(), key=lambda item: -item[1]["match_mean"])
    pairs = [(each["match_mean"], net.get((each["facts"]["match"], key))) for key, each in rows]
    means, sums = zip(*(pair for pair in pairs if pair[1] is not None), strict=True)
    return len(means), correlation(ranks(means), ranks(sums)), sums.index(max(sums)) + 1, means[0] - means[-1]


@pytest.mark.parametrize("name", LOGS)
def test_the_mean_ranks_the_players_of_real_logs(memory_log, name):
    path = RECORDED / name if (RECORDED / name).exists() else sample(name)
    players, rank_correlation, best_place, spread = measured(imported(memory_log, path))
    print(f"| `{name}` | {players} | {rank_correlation:.2f} | {best_place} | {spread:.0f} |")
    assert rank_correlation >= 0.7
    assert best_place <= -(-players // 3)
    assert spread >= 15


def test_every_match_of_a_session_has_its_scores(memory_log):
    session = imported(memory_log, RECORDED / "openarena-duel.log")
    scores = session.view("performance_matches")["scores"]
    assert [each["match"] for each in scores] == [1, 1, 2, 2, 3, 3]
    assert [each["match_mean"] for each in scores if each["name"] == "Birch"] == [
        each["match_mean"] for each in session.view("performance").values() if each["name"] == "Birch"
    ]


PLAY = [
    *(PlayerKilled(ALDER, BIRCH, "knife"), PlayerKilled(ALDER, BIRCH), PlayerKilled(BIRCH, ALDER)),
    *(PlayerDamaged(BIRCH, ALDER, 30, "ak47", health=70), PlayerDamaged(ALDER, BIRCH, 9, "ak47", health=91)),
    *(KillAssisted(ALDER, BIRCH), ShotFired(ALDER), ShotHit(ALDER), RoundEnded("CT"), RoundStarted()),
    PerformanceConfigured(PerformanceSettings(starting_value=50), "arena"),
]


@given(st.lists(st.sampled_from(PLAY), max_size=12))
def test_the_mean_is_that_of_the_totals_second_by_second(play):
    state = State([Performance], look_up=None, past=None)
    totals = []
    for second, event in enumerate(
        [GameRecognised("csgo"), PlayerJoined(ALDER), MatchStarted(), PLAY[0], *play]
    ):
        state.version, state.now_ms = second + 1, 1000 * second
        for fold in state.folds.get(type(event), ()):
            fold(replace(event, at_ms=state.now_ms))
        state.now_ms += 500
        totals += [each.total for each in state[Performance].view("#1").values()]
    state.now_ms += 500
    assert state[Performance].view()["#1"].match_mean == pytest.approx(fmean(totals), abs=0.001)


def test_a_death_costs_health_for_good_and_more_for_a_while(match):
    def penalties():
        return [row(match, "birch")["modifiers"][name] for name in ("health", "restart", "director_stress")]

    match.given(PlayerKilled(ALDER, BIRCH))
    assert penalties() == [-1.5, -15, -15]
    match.given(KillAssisted(BIRCH, ALDER, at_ms=30_000), RoundStarted(at_ms=40_000))
    assert penalties() == [-1.5, -5, -7.5]
    match.given(MatchEnded())
    assert penalties() == [-1.5, 0, 0]
    assert row(match, "birch")["modifiers"]["enemy_kill"] == 0.75


def test_time_away_is_left_out(match):
    match.given(PlayerKilled(ALDER, BIRCH), PlayerKilled(ALDER, BIRCH, at_ms=10_000))
    match.given(PlayerLeft(ALDER, at_ms=20_000), MatchEnded(at_ms=900_000))
    assert row(match, "alder")["match_mean"] == 79 + (1.5 + 3) / 2


def test_rounds_that_a_backup_undid_are_left_out(match):
    match.given(RoundStarted(), PlayerKilled(ALDER, BIRCH), RoundEnded("CT", at_ms=10_000), RoundStarted())
    match.given(PlayerKilled(BIRCH, ALDER), RoundEnded("CT", at_ms=50_000), RoundsRolledBack({"CT": 1}))
    assert row(match.given(MatchEnded(at_ms=60_000)), "alder")["match_mean"] == 80.5


def test_a_second_half_goes_on_from_the_first(match):
    match.given(PlayerKilled(ALDER, BIRCH), MatchEnded(at_ms=10_000), SecondHalfStarted(at_ms=500_000))
    match.given(PlayerKilled(ALDER, BIRCH), MatchEnded(at_ms=510_000))
    assert row(match, "alder")["match_mean"] == 79 + (1.5 + 3) / 2


def test_a_variable_that_is_set_replaces_the_presets_even_at_its_default(match):
    match.given(configure("performance", enemy_killed_bonus=0.05), PlayerKilled(ALDER, BIRCH))
    assert row(match, "alder")["total"] == 79.05
    assert row(match, "birch")["modifiers"]["restart"] == -15


def test_a_session_from_before_presets_keeps_its_scores_until_it_asks(match):
    match.given(PlayerKilled(ALDER, BIRCH), PerformanceConfigured(PerformanceSettings()))
    match.given(configure("performance", threshold_high=90))
    assert [row(match, player)["total"] for player in ("alder", "birch")] == [79.05, 79]
    match.given(configure("performance", match_preset="auto"))
    assert [row(match, player)["total"] for player in ("alder", "birch")] == [80.5, 77.5]
