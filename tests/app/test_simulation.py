import json
import os
import subprocess
import sys
from collections import Counter

import pytest

import matchlog
from matchlog.session import writer_of
from matchlog.systems import BUILT_IN
from support import joins


@pytest.fixture(scope="module")
def evening():
    with matchlog.open_log(None) as log:
        log.simulate("evening", seed=7, events=2000)
        yield log.session("evening")


def test_2000_events_use_every_system_and_view_and_are_mostly_facts(evening):
    types = Counter(event["type"] for event in evening.events())
    for system in BUILT_IN:
        assert not system.events or types.keys() & {kind.__struct_config__.tag for kind in system.events}
    assert {"chat_sent", "hold_ordered", "stray_kill_ordered", "move_ordered", "gate_missed"} <= types.keys()
    assert {"result_corrected", "competition_finished", "level_ended", "racer_finished"} <= types.keys()
    assert types["player_killed"] > 800
    state = writer_of(evening).state
    unused = {kind.name for system in BUILT_IN for kind in system.projections if not state[kind].in_use()}
    assert unused <= {"matches", "trophies", "performance_matches"}
    assert evening.view("trophies")
    assert evening.check()["ok"]


def test_the_head_is_the_same_in_another_process_hash_seed_time_zone_and_store(evening, any_db):
    program = [sys.executable, "-m", "matchlog", "simulate", "--seed=7", "--events=2000", "--session=other"]
    elsewhere = os.environ | {"PYTHONHASHSEED": "4242", "TZ": "Asia/Kathmandu", "MATCHLOG_DB": str(any_db)}
    printed = subprocess.run([*program, "--json"], env=elsewhere, capture_output=True, check=True).stdout
    assert json.loads(printed) == {"session": "other", "events": 2000, "head": evening.head}


def test_it_stops_at_exactly_the_count_even_inside_a_command(log, evening):
    held = next(event["version"] for event in evening.events(types="fight_seated")) - 1
    for events in (1, 2, 7, held):
        result = log.simulate(f"first-{events}", seed=7, events=events)
        assert result["events"] == log.session(result["session"]).version == events
        assert log.session(result["session"]).check()["ok"]
    assert [event["type"] for event in log.session(f"first-{held}").events(after=held - 1)] == ["chat_sent"]
    assert log.verify()["ok"]


def test_other_seeds_give_other_evenings_and_later_salts_are_secret_again(log):
    assert len({log.simulate(f"s{seed}", seed=seed, events=20)["head"] for seed in range(3)}) == 3
    for name in "ab":
        log.simulate(f"before-{name}", events=1)
        log.session(name, seed=1).send_batch(joins(["alder"]))
    assert log.session("a").head != log.session("b").head


def test_an_existing_session_is_left_alone(cli):
    assert "5 events in session simulated-1" in cli("simulate", "--events", 5).stdout
    assert "already a session 'simulated-1'" in cli("simulate", status=1).stderr
    assert cli.json("sessions")[0]["version"] == 5
