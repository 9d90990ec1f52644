from random import Random

import pytest

from cups import Cup, names
from matchlog import MatchlogError, competition
from matchlog.competition import Contender, Policies


def play(cup, solver=None, **options):
    return competition.play(cup.session, "cup", solver or competition.better_wins(), **options)


@pytest.mark.parametrize(
    ("solver", "levels", "chance"),
    [
        (competition.better_wins(), (1, 1), 1),
        (competition.better_wins(), (1, 2), 0),
        (competition.bradley_terry(), (3, 1), 0.75),
        (competition.bradley_terry(), (0, 0), 0.5),
        (competition.coin_flip(), (9, 1), 0.5),
        (competition.logistic(), (1400, 1000), 10 / 11),
        (competition.logistic(base=2, scale=1), (0, 1), 1 / 3),
        (competition.logistic(), (0, 1e300), 0),
    ],
)
def test_a_solver_gives_the_first_side_its_chance(solver, levels, chance):
    first, second, dice = Contender("a", 1, levels[0]), Contender("b", 2, levels[1]), Random(1)
    wins = sum(solver(first, second, dice) is first for _ in range(4000))
    assert wins / 4000 == pytest.approx(chance, abs=0.025)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"solver": competition.bradley_terry(), "levels": {"1": -1}}, "levels of 0 or more"),
        ({"solver": competition.better_wins(with_draw=True), "levels": {"1": 1}}, "cannot be a draw"),
        ({"solver": lambda first, second, chance: "1"}, "one of its two contenders"),
        ({"levels": {"oak": 1}}, "no entrant 'oak'"),
        ({"policies": Policies(lower=reversed)}, "needs a double_elimination"),
    ],
)
def test_what_cannot_be_played_is_refused(options, words):
    with pytest.raises(MatchlogError, match=words):
        play(Cup("single_elimination", 2), **options)


def test_the_seed_alone_decides_the_results():
    places = [play(Cup("swiss_round", 9), competition.coin_flip(), seed=seed) for seed in (1, 1, 2)]
    assert places[0] == places[1] != places[2]


def test_odds_agree_with_the_arithmetic_and_write_nothing():
    cup = Cup("single_elimination", 4, prizes=[10], final_best_of=3)
    cup.beats("4", "1")
    cup.beats("2", "3")
    version = cup.session.version
    rows = competition.odds(cup.session, "cup", competition.bradley_terry(), runs=600)
    # Levels of 3 and 1 give the second seed three legs in four.
    assert (rows[0]["entrant"], rows[0]["win"]) == ("2", pytest.approx(27 / 32, abs=0.04))
    assert rows[0]["prize"] == pytest.approx(10 * rows[0]["win"])
    assert rows[-1]["places"] == [{"place": 3, "chance": 1}]
    assert (cup.session.version, cup.view["open"]) == (version, [3])


@pytest.mark.parametrize("start", [False, True])
@pytest.mark.parametrize(
    ("format", "options"),
    [("double_elimination", {"groups": 2}), ("swiss_round", {}), ("swiss_bracket", {"wins": 2, "losses": 2})],
)
def test_each_run_of_the_odds_is_what_play_would_log(format, options, start):
    cup = Cup(format, 8, start=start, **options)
    levels = {name: int(name) * 5 % 8 for name in names(8)}
    rows = competition.odds(cup.session, "cup", competition.better_wins(), runs=3, levels=levels)
    assert {row["entrant"]: row["mean_place"] for row in rows} == play(cup, levels=levels)


@pytest.mark.parametrize("format", ["swiss_bracket", "swiss_round", "double_elimination"])
def test_with_no_policy_own_pairing_gives_the_formats_own_games(format):
    own, usual = Cup(format, 16, own_pairing=True), Cup(format, 16)
    assert play(own) == play(usual)
    assert [own.pairs(round) for round in range(1, 12)] == [usual.pairs(round) for round in range(1, 12)]


@pytest.mark.parametrize(
    ("policies", "pairs"),
    [
        (Policies(matching=lambda positions: [0, 2, 1, 3]), "1-2 3-4"),
        (Policies(seeder=lambda pool, records: sorted(pool, key=lambda n: -records[n]["seed"])), "4-2 3-1"),
        (Policies(generator={(0, 0): lambda pool: [[("1", "4"), ("2", "3")]]}), "1-4 2-3"),
        (Policies(generator={(1, 0): lambda pool: []}, matching={None: lambda each: each[::-1]}), "4-2 3-1"),
        (
            Policies(
                generator=lambda pool: [[("1", "4"), ("2", "3")], [("2", "1"), ("4", "3")]],
                evaluator=lambda candidates, records: candidates[1:],
            ),
            "2-1 4-3",
        ),
    ],
)
def test_each_swiss_policy_shapes_the_round(policies, pairs):
    cup = Cup("swiss_bracket", 4, wins=2, losses=2, own_pairing=True)
    competition.pair(cup.session, "cup", policies)
    assert cup.pairs(1) == pairs
    assert competition.pair(cup.session, "cup", policies) is None


def test_the_lower_brackets_policies_are_not_needed_to_check_the_log():
    cup = Cup("double_elimination", 4, own_pairing=True)
    play(cup, policies=Policies(lower=lambda sides: sides[::-1], injector=lambda up, down: down + up))
    assert (cup.pairs(3), cup.pairs(4)) == ("3-4", "2-3")
    assert cup.session.check()["ok"]


def test_a_policy_that_loses_an_entrant_is_refused():
    cup = Cup("swiss_bracket", 16, own_pairing=True)
    with pytest.raises(MatchlogError, match="seeder must give back all"):
        competition.pair(cup.session, "cup", Policies(seeder=lambda pool, records: pool[1:]))
