"""Public server logs, against the results that their servers and source projects state."""

import json
from functools import cache

import pytest

import matchlog
from matchlog.projections.accounts import canonical
from support import audit_of, codes, figures, imported, sample

CS2 = ["cs2_2026_inferno.log", "cs2_2026_mirage.log", "cs2_2025_http_overtime.log"]
CSGO = ["csgo_2018_cache_bots.log", "csgo_2021_nuke_tournament.log"]
TF2 = ["tf2_2022_highlander.log", "tf2_2021_public_koth.log"]
ID_TECH_3 = ["quake3_qgames.log", "quake3_long_uptime.log", "openarena_ctf.log"]
OTHERS = ["cs16_bots_deathmatch.log", "tf2_2021_public_cut.log", "ut99_dm_turbine.log"]


def truth(name):
    stated = json.loads(sample("expected.json").read_bytes())["files"][name]["ground_truth"]
    return {key: entry["value"] for key, entry in stated.items()}


@cache
def report(name):
    return audit_of(sample(name))


def match_of(name):
    [match] = report(name)["matches"]
    return match


def by_account(match, *names):
    return {player["account"]: {name: player[name] for name in names} for player in match["players"]}


@pytest.mark.parametrize("name", CS2 + CSGO + TF2 + ID_TECH_3 + OTHERS)
def test_every_line_is_read(name):
    assert report(name)["source"]["unread_lines"] == 0


@pytest.mark.parametrize("name", CS2 + CSGO + TF2)
def test_results(name):
    match, stated = match_of(name), truth(name)
    assert match["score"] == match["server_score"] == stated["final_score"]
    assert "score_mismatch" not in codes(match)
    assert (match["map"], match["team_names"]) == (stated.get("map"), stated.get("team_names_at_end"))
    assert match["rounds_played"] == sum(stated["final_score"].values())


@pytest.mark.parametrize("name", CS2)
def test_cs2_scoreboards_before_the_last_round(name):
    with matchlog.open_log(None) as log:
        session = imported(log, sample(name))
        *_, last_claim = session.events(types="figures_claimed")
        ours = by_account(
            session.view("scoreboard", version=last_claim["version"]), "kills", "deaths", "assists"
        )
    differences = [
        (account, figure, row[figure], recounted)
        for account, row in truth(name)["scoreboard_before_last_round"].items()
        for figure, recounted in ours[account].items()
        if recounted != row[figure]
    ]
    # The server adds a kill, with no kill line, in the round in which this player goes to spectate.
    assert differences == ([("[U:1:815242336]", "kills", 8, 7)] if "overtime" in name else [])
    assert "player_mismatch" not in codes(match_of(name))


def test_the_tournament_is_clean_and_agrees_with_its_accolade():
    match = match_of("csgo_2021_nuke_tournament.log")
    assert codes(match) == []
    for account, kills in truth("csgo_2021_nuke_tournament.log")["accolade_kills"].items():
        assert by_account(match, "kills")[canonical(account)] == {"kills": kills}


@pytest.mark.parametrize("name", [*TF2, "tf2_2021_public_cut.log"])
def test_tf2_round_winners(name):
    assert [each["winner"] for each in match_of(name)["rounds"]] == truth(name)["round_winners"]


def test_highlander_agrees_with_its_source_project():
    name = "tf2_2022_highlander.log"
    match, stated = match_of(name), truth(name)["source_tests"]
    assert stated["player"].items() <= by_account(match, "kills", "deaths", "assists").items()
    assert len(match["players"]) == stated["players"]
    # Stamps are whole seconds; the server's own Round_Length is 377.62.
    assert abs(match["rounds"][1]["duration_ms"] / 1000 - stated["second_round_seconds"]) <= 1
    with matchlog.open_log(None) as log:
        assert len(list(imported(log, sample(name)).events(types="chat_sent"))) == stated["chat_messages"]


def test_cs16_players():
    stated = truth("cs16_bots_deathmatch.log")["players"]
    assert figures(match_of("cs16_bots_deathmatch.log"), "kills", "deaths") == {
        name: (row["kills"], row["deaths"]) for name, row in stated.items()
    }


def test_ut99_players():
    stated = truth("ut99_dm_turbine.log")["players"].values()
    assert figures(match_of("ut99_dm_turbine.log"), "score", "kills", "deaths", "suicides") == {
        row["name"]: (row["score"], row["kills"], row["deaths"], row["suicides"]) for row in stated
    }


@pytest.mark.parametrize("name", ID_TECH_3)
def test_id_tech3_finished_games(name):
    finished = [match for match in report(name)["matches"] if match["complete"]]
    for match, game in zip(finished, truth(name)["finished_games"], strict=True):
        assert (match["map"], match["end"]["line"]) == (game["map"], game["exit_line"])
        assert set(codes(match)) <= {"team_kill"}
        is_ctf = "red" in game
        assert match["score"] == ({"red": game["red"], "blue": game["blue"]} if is_ctf else None)
        listed = [player for player in match["players"] if player["server"]]
        assert sorted((p["name"], p["server"]["score"] if is_ctf else p["score"]) for p in listed) == sorted(
            (row["name"], row["score"]) for row in game.get("scoreboard", [])
        )
