"""The original implementation's results, from `fixtures/vectors/rotation.json`."""

import json

import pytest
from msgspec.structs import astuple

from matchlog import Refusal, rotation
from matchlog.rotation import Standing
from support import FIXTURES, command, configure

VECTORS = json.loads((FIXTURES / "vectors" / "rotation.json").read_bytes())


def cases(name):
    found = VECTORS[name] + VECTORS["degenerate"].get(name, [])
    assert len(found) >= 150
    return found


def given(case, name):
    return {} if case[name] is None else {name: case[name]}


def rows(standings):
    return [list(astuple(standing)[:5]) for standing in standings]


def test_rating_change():
    for case in cases("ratingChange"):
        assert (
            rotation.rating_change(case["winners"], case["losers"], **given(case, "step")) == case["out"]
        ), case


def test_settle():
    for case in cases("settle"):
        sides = ([Standing(*row) for row in case[side]] for side in ("winners", "losers"))
        change, winners, losers = rotation.settle(*sides, **given(case, "step"))
        assert {"change": change, "winners": rows(winners), "losers": rows(losers)} == case["out"], case


def test_next_match():
    for case in cases("nextMatch"):
        standings = {player: Standing(played, rating) for player, played, rating in case["line"]}
        sides = rotation.next_match(list(standings), case["size"], standings)
        assert (sides and list(sides)) == case["out"], case


def test_after_match():
    for case in cases("afterMatch"):
        assert rotation.after_match(case["line"], case["fought"]) == case["out"], case


def test_least_used():
    for case in cases("leastUsed"):
        if case["counts"]:
            assert rotation.least_used(case["counts"], **given(case, "prefer")) == case["out"], case
        else:
            with pytest.raises(ValueError, match="no counts"):
                rotation.least_used([])


def test_leaderboard():
    for case in cases("leaderboard"):
        standings = {player: Standing(wins=wins, rating=rating) for player, wins, rating in case["players"]}
        assert rotation.leaderboard(standings, standings, case["rows"], case["viewer"]) == case["out"], case
    with pytest.raises(ValueError, match="negative"):
        rotation.leaderboard([], {}, -1)


def test_join():
    for case in cases("join"):
        existing = case["existing"] and Standing(*case["existing"])
        assert rows([rotation.join_line(existing, map(Standing, case["present_played"]))]) == [case["out"]], (
            case
        )


def test_a_huge_rating_gap_does_not_overflow():
    assert (rotation.rating_change(0, 10**9), rotation.rating_change(10**9, 0)) == (32, 0)


def accounts(players):
    return [str(player) for player in players]


@pytest.mark.parametrize("number", range(6))
def test_game_sessions_through_commands_and_the_log(log, number):
    game, session = VECTORS["game_sessions"][number], log.session("ring")
    session.send(configure("rotation", heroes=game["hero_count"]))
    for step in game["steps"]:
        if step["op"] in ("join", "leave"):
            session.send(command(step["op"], player=str(step["id"])))
        elif step["op"] == "result":
            *_, settled = session.send(
                command("settle_fight", winner=step["winner"], step=step["step"])
            ).events
            assert settled["change"] == step["change"]
        elif step["sides"] is None:
            with pytest.raises(Refusal, match="Waiting for players"):
                session.send(command("seat_fight", size=game["size"]))
        else:
            *_, seated = session.send(command("seat_fight", size=game["size"])).events
            assert (seated["sides"], seated["heroes"]) == (list(map(accounts, step["sides"])), step["heroes"])
        view = session.view("rotation")
        fields = (*VECTORS["about"]["standing"], "heroes")
        standings = [
            [int(player), *(row[field] for field in fields)] for player, row in view["standings"].items()
        ]
        assert (view["line"], sorted(standings)) == (accounts(step["line"]), step["standings"])
        board = session.view("leaderboard", options={"rows": 3, "viewer": step["board"]["viewer"]})
        assert [row["player"] for row in board["rows"]] == accounts(step["board"]["out"])
    assert log.session("ring").replay()["views"]["rotation"] == view
    assert session.check()["ok"]
