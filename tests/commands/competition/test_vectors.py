import json
from itertools import groupby

import pytest

from cups import Cup
from matchlog.commands.competition.swiss import pool_pairs
from matchlog.engine.events.competition import Options
from support import FIXTURES

RSTT = json.loads((FIXTURES / "vectors/rstt.json").read_text())["cases"]
MAJORS = json.loads((FIXTURES / "vectors/majors.json").read_text())["stages"]


@pytest.mark.parametrize("case", RSTT, ids=lambda case: case["id"])
def test_compat_gives_rstts_games_and_places(case):
    met = set()

    def pick(game):
        better, worse = pair = tuple(sorted(map(int, game["sides"])))
        is_upset = ([better, worse] in case["upsets"]) != (case["revenge"] and pair in met)
        met.add(pair)
        return str(worse if is_upset else better)

    cup = Cup(case["format"], case["players"], compat="rstt")
    if case["format"] == "round_robin":
        cup.send(
            "report_results", results=[{"game": g["game"], "winner": pick(g)} for g in cup.view["games"]]
        )
    view = cup.finish(pick).view
    rounds = groupby(view["games"], lambda game: game["round"])
    assert [[[*map(int, g["sides"]), int(g["winner"])] for g in games] for _, games in rounds] == case[
        "rounds"
    ]
    assert [place for _, place in sorted((int(e), place) for e, place in cup.places.items())] == case[
        "placing"
    ]


@pytest.mark.parametrize("stage", MAJORS, ids=lambda stage: stage["id"])
def test_a_real_major_stage_is_paired_as_it_was(stage):
    cup = Cup("swiss_bracket", 16, first_round=stage["first_round"])
    for games in stage["rounds"]:
        winners = {frozenset(map(str, game[:2])): str(game[2]) for game in games}
        assert {frozenset(game["sides"]) for game in cup.open()} == set(winners)
        cup.play_open(lambda game, winners=winners: winners[frozenset(game["sides"])])
    view = cup.view
    assert view["over"]
    assert [game["best_of"] for game in view["games"]].count(3) == 13
    assert [
        [row["seed"], row["wins"], row["losses"], row["tie_breaks"]["difficulty"]]
        for row in view["standings"]
    ] == stage["final_order"]
    assert [row["status"] for row in view["standings"]] == ["qualified"] * 8 + ["out"] * 8


@pytest.mark.parametrize(("round", "pairs"), [(4, [(1, 5), (2, 6), (3, 4)]), (3, [(1, 6), (2, 3), (4, 5)])])
def test_late_pools_of_six_follow_the_priority_table_and_earlier_ones_backtrack(round, pairs):
    met = {1: [], 2: [4, 5], 3: [], 4: [2], 5: [2], 6: []}
    assert pool_pairs(Options(), round, [1, 2, 3, 4, 5, 6], met) == pairs


def test_backtracking_undoes_the_latest_choice_first():
    met = {entrant: [] for entrant in range(1, 9)} | {4: [5], 5: [4]}
    assert pool_pairs(Options(), 3, list(met), met) == [(1, 8), (2, 7), (3, 5), (4, 6)]
