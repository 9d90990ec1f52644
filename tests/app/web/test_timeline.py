"""What the replay is told about matches, rounds, play that does not count, and lists that are cut short."""

import pytest

from matchlog.web import timeline
from serving import serving
from support import ALL_LOGS, LOGS, RECORDED, command, configure, hero, imported, joins


@pytest.fixture
def api(db, log):
    with serving(db) as client:
        yield client


def moment(api, query=""):
    return api.get(f"/api/sessions/s/moment?{query}")


def cells(panel, heading):
    tables = [block for block in panel["blocks"] if block["type"] == "table"]
    columns = [column for table in tables for column in table["columns"]]
    return [cell for column in columns if column["heading"] == heading for cell in column["cells"]]


def test_every_mark_opens_the_match_and_the_round_that_it_names(api, log):
    rounds_seen = 0
    for path in ALL_LOGS:
        name = imported(log, path).name
        for mark in api.get(f"/api/sessions/{name}/timeline")["marks"]:
            shown = api.get(f"/api/sessions/{name}/moment?view=scoreboard&version={mark['opens']['version']}")
            assert shown["where"]["match"] == mark["match"], (name, mark)
            if mark["kind"] == "match":
                assert shown["views"]["scoreboard"]["number"] == mark["match"], (name, mark)
            if mark["kind"] == "round":
                rounds_seen += 1
                assert shown["where"]["round"] == mark["round"], (name, mark)
                assert shown["where"]["not_counted"] is None, (name, mark)
                assert mark["opens"]["version"] <= mark["version"]
    assert rounds_seen > 10


def test_stepping_by_kills_meets_each_one_and_marks_those_that_the_audit_leaves_out(api, log):
    session = imported(log, LOGS / "cs2-restored-round.log", session="s")
    kills = [event["version"] for event in session.events(types="player_killed")]
    moments = [moment(api, f"view=roster&version=1&kills={n + 1}") for n in range(len(kills))]
    assert [each["version"] for each in moments] == kills
    assert moment(api, f"version={kills[2]}&kills=-2")["version"] == kills[0]
    assert moment(api, "version=1&kills=-1")["version"] == 1
    [match] = session.audit()["matches"]
    counted = sum(each["feed"][-1]["counts"] for each in moments)
    assert len(kills) > counted == sum(player["deaths"] for player in match["players"])
    assert "undone by a round backup" in {each["where"]["not_counted"] for each in moments}


def test_a_match_that_was_left_is_abandoned_and_one_that_is_not_there_is_refused(api, log, tmp_path):
    lines = (RECORDED / "openarena-duel.log").read_bytes().splitlines(keepends=True)
    (tmp_path / "cut.log").write_bytes(b"".join(line for line in lines if b" Exit: " not in line))
    imported(log, tmp_path / "cut.log", session="s")
    assert moment(api, "match=1")["where"]["stage"] == "Abandoned before its end"
    for query in ("match=99", "match=0", "match=1&round=3"):
        answer = api.ask(f"/api/sessions/s/moment?{query}")
        assert (answer.status, answer.json["code"]) == (404, "unknown_moment")


def test_the_marks_of_any_match_can_be_had(api, log, monkeypatch):
    monkeypatch.setattr(timeline, "MAX_MARKS", 1)
    imported(log, RECORDED / "openarena-duel.log", session="s")
    for query, number in (("", 3), ("?match=1", 1)):
        found = api.get(f"/api/sessions/s/timeline{query}")
        assert (found["matches"], {mark["match"] for mark in found["marks"]}) == (3, {number})


def test_squad_orders_leave_room_for_the_reasons_of_a_round_balance(api, log):
    players = [command("join", player=f"p{n}", team=str(1 + n // 16), squad=1 + n % 4) for n in range(32)]
    balancer = configure("balancer", round_sort="score_desc_round", balance_live=False)
    log.session("s").send_batch([balancer, *players, command("balance", kind="round")])
    brief, whole = moment(api), moment(api, "whole=teams")
    orders = whole["views"]["teams"]["orders"]
    real = [order for order in orders if not order["reason"].startswith("squad_")]
    assert 0 < len(real) < len(orders)
    assert cells(brief["panels"]["teams"], "Why") == [order["why"] for order in reversed(real)]
    assert brief["feed"][-1]["version"] == real[-1]["version"]
    assert brief["panels"]["teams"]["left_out"]
    assert whole["panels"]["teams"]["left_out"] is None


def test_an_old_stray_is_listed_and_one_that_survived_has_not_died(api, log):
    later = [hero(number, "a", at_ms=20_000) for number in range(2, 30)]
    survives = hero(1, None, alive=True, at_ms=9000)
    log.session("s").send_batch([configure("strays"), *joins("a"), hero(1, None), survives, *later])
    panel = moment(api)["panels"]["strays"]
    assert (cells(panel, "Hero")[0], cells(panel, "")[0]["text"]) == ("1", "survived")
    assert cells(panel, "Died") == cells(panel, "Killed") == []


def test_the_head_changes_with_its_own_session_alone(api, log):
    assert api.get("/api/head?session=s")["position"] == 0
    log.session("s").send(command("join", player="a"))
    own, whole = api.get("/api/head?session=s"), api.get("/api/head")
    log.session("other").send(command("join", player="a"))
    assert api.get("/api/head?session=s") == own == whole != api.get("/api/head")
    assert own["hash"] == log.session("s").head
