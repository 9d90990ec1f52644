"""The rating model, alone and on public matches."""

import gzip
import json
import math
from itertools import combinations
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchlog.projections.ratings import Part, Rating, Side, rated, win_chance
from support import sample

NEW = Rating()
ratings = st.builds(Rating, st.floats(-1e5, 1e5), st.floats(1, NEW.uncertainty))
teams = st.lists(ratings, min_size=1, max_size=4)


def side(place, *accounts):
    return Side(place, [Part(account) for account in accounts])


def test_a_duel_moves_both_players_and_makes_both_better_known():
    after = rated([side(0, "a"), side(1, "b")], {})
    assert after["a"].points - NEW.points == pytest.approx(NEW.points - after["b"].points)
    assert after["a"].points > NEW.points
    assert after["a"].uncertainty == after["b"].uncertainty < NEW.uncertainty


def test_a_draw_brings_players_closer():
    after = rated([side(0, "a"), side(0, "b")], {"a": Rating(1800, 100), "b": Rating(1400, 100)})
    assert 1400 < after["b"].points < after["a"].points < 1800


def test_a_free_for_all_is_rated_by_place():
    after = rated([side(0, "a"), side(1, "b"), side(1, "c"), side(3, "d")], {})
    assert after["a"].points > after["b"].points == after["c"].points > after["d"].points


def test_the_smaller_team_gains_more_by_winning():
    even = rated([side(0, "a", "b"), side(1, "c", "d")], {})
    uneven = rated([side(0, "a", "b"), side(1, "c", "d", "e")], {})
    assert uneven["a"].points > even["a"].points
    assert win_chance([NEW] * 5, [NEW] * 4) == pytest.approx(0.71, abs=0.01)


def test_team_mates_are_told_apart_by_their_own_part():
    winners = Side(0, [Part("best", 20, 5), Part("absent"), Part("worst", 5, 20)])
    after = rated([winners, side(1, "x", "y", "z")], {})
    assert after["best"].points > after["absent"].points > after["worst"].points


def test_a_player_without_an_account_counts_as_a_newcomer():
    known = rated([side(0, "a"), side(1, "b")], {})
    assert rated([side(0, "a"), side(1, None)], {}) == {"a": known["a"]}


def test_a_match_without_opponents_rates_nobody():
    assert rated([side(0, "a", "b"), side(1)], {}) == {}


@given(teams, teams)
def test_chances_add_up_and_grow_with_strength(one, other):
    assert win_chance(one, other) + win_chance(other, one) == pytest.approx(1)
    assert win_chance([each._replace(points=each.points + 50) for each in one], other) >= win_chance(
        one, other
    )


def test_the_second_half_of_the_public_matches_is_predicted():
    with gzip.open(sample("../ratings/matches.jsonl.gz")) as lines:
        matches = [json.loads(line) for line in lines]
    known, losses, mates_in_order = {}, [], []
    for number, match in enumerate(matches):
        kills, deaths = match.get("kills", {}), match.get("deaths", {})
        winners, losers = (
            [Part(player, kills.get(player, 0), deaths.get(player, 0)) for player in match["teams"][index]]
            for index in (match["winner"], 1 - match["winner"])
        )
        if number >= len(matches) // 2:
            before = [[known.get(part.account, NEW) for part in team] for team in (winners, losers)]
            losses.append(-math.log(win_chance(*before)))
            mates_in_order += [*in_order(winners, known), *in_order(losers, known)]
        known |= rated([Side(0, winners), Side(1, losers)], known)
    assert fmean(losses) <= 0.668
    assert fmean(mates_in_order) >= 0.56


def in_order(team, known):
    """For each two team mates who differ, whether the higher rated had the larger kill share."""
    fought = [part for part in team if part.kills + part.deaths]
    for one, other in combinations(fought, 2):
        lead = known.get(one.account, NEW).points - known.get(other.account, NEW).points
        better = one.kills * other.deaths - other.kills * one.deaths
        if lead and better:
            yield (lead > 0) == (better > 0)
