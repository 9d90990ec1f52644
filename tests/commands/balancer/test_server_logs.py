"""The balancer on matches that a game server ran."""

import pytest

from lobbies import lobby
from support import LOGS, RECORDED, command, imported, sample


def plans(session, **settings):
    return session.whatif("balancer", settings)["whatif"]["outcomes"].get("balance_planned", 0)


def test_skill_leaves_out_what_the_audit_leaves_out():
    game = lobby("a b", "c d")
    game.given(command("kill", killer="a", victim="c"), command("start_match"))
    game.then_view("teams", {"skill_gap": 0})
    game.given(command("kill", killer="c", victim="a"), command("end_match", winner="2"))
    game.given(command("kill", killer="b", victim="d"), command("start_match"))
    game.given(command("kill", killer="c", victim="a"))
    skills = {player: row["skill"] for player, row in game.view("teams")["players"].items()}
    assert skills == {"a": 0.33, "b": 1, "c": 3, "d": 1}


@pytest.mark.parametrize("path", [LOGS / "cs2-restored-round.log", LOGS / "cs2-http-crash.log"])
def test_skill_follows_backups_and_crashes(log, path):
    session = imported(log, path)
    [match] = session.audit()["matches"]
    expected = {
        row["account"]: round((row["kills"] + 1) / (row["deaths"] + 1), 2) for row in match["players"]
    }
    skills = {player: row["skill"] for player, row in session.view("teams")["players"].items() if row["team"]}
    assert skills and skills.items() <= expected.items()


def test_a_game_of_short_rounds_is_balanced_after_the_match(log):
    session = imported(log, sample("csgo_2018_cache_bots.log"))
    assert plans(session) == 1
    assert plans(session, balance_after="round") > 10 > plans(session, round_interval=5) > 1


def test_a_sent_match_can_be_balanced_as_a_whole():
    game = lobby("a b", "c d", balance_after="match", round_sort="score_desc_round")
    game.given(command("start_match"), command("report_score", player="b", score=9))
    game.given(command("end_round", winner="1")).wait(5000).then()
    game.given(command("start_round"), command("end_round", winner="2"), command("end_match", winner="1"))
    assert {"player": "b", "team": "2"}.items() <= next(
        each for each in game.wait(3000).events if each.get("player") == "b"
    ).items()


def test_a_finished_log_shows_the_last_teams_that_played(log):
    goodbyes = b"".join(b" 59:00 ClientDisconnect: %d\n" % slot for slot in range(8))
    session = imported(log, (RECORDED / "openarena-tdm.log").read_bytes() + goodbyes)
    view, match = session.view("teams"), session.audit()["matches"][-1]
    assert view["from_match"] == match["number"]
    assert {(key, row["team"], row["kills"]) for key, row in view["players"].items()} == {
        (row["account"], row["team"], row["kills"]) for row in match["players"] if not row["left"]
    }
