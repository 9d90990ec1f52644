"""Every step of the Director Mod's timelines, sent as commands and read back from the log."""

import json

import pytest
from msgspec.structs import asdict

from matchlog.engine.events.performance import PerformanceSettings
from matchlog.testing import memory_log
from support import FIXTURES, command, configure, joins

VECTORS = json.loads((FIXTURES / "vectors" / "performance.json").read_text())
ABOUT = VECTORS["about"]


def commands_of(step, shots):
    match step["event"]:
        case "level_start":
            shots.update(fired=0, missed=0)
            return [command("start_level", attempt=step["attempt"], health=step["health"])]
        case "level_end":
            return [command("end_level")]
        case "health" | "stress" as reading:
            return [command(f"report_{reading}", **{reading: step[reading]})]
        case "shots":
            since = {name: step[name] - shots[name] for name in shots}
            shots.update(fired=step["fired"], missed=step["missed"])
            return [command("report_shots", **since)]
        case "kill":
            kill = command("kill_enemy", lifetime_ms=step["lifetime"] * 1000, melee=step["melee"])
            return [kill] * step["count"]
        case "check":
            return []
    return [command("report_feat", feat=step["event"])] * step.get("count", 1)


def assert_agrees(row, step):
    expected = step.get("recommended", step["original"])
    modifiers = dict.fromkeys(ABOUT["modifiers"], 0) | expected["modifiers"]
    assert row["modifiers"] == pytest.approx(modifiers, abs=ABOUT["tolerance"]), step
    assert row["total"] == pytest.approx(expected["total"], abs=ABOUT["tolerance"]), step
    assert row["rating"] == expected["rating"], step


@pytest.mark.parametrize("timeline", VECTORS["timelines"], ids=lambda timeline: timeline["name"])
def test_timeline(timeline):
    with memory_log() as log:
        live, shots, seen = log.session("vectors"), {}, []
        live.send_batch([configure("performance", **timeline["variables"]), *joins(["alder"])])
        for step in timeline["steps"]:
            at_ms = round(step["t"] * 1000)
            live.send_batch(each | {"player": "alder", "at_ms": at_ms} for each in commands_of(step, shots))
            assert_agrees(live.send(command("show", view="performance", at_ms=at_ms)).view["alder"], step)
            seen.append((step, {"at_ms": at_ms} if step["event"] == "check" else {"version": live.version}))
        live.send(command("tick", at_ms=at_ms))

        replayed = log.session("vectors")
        changes = list(replayed.events(types=["performance_rating_changed"]))
        for step, moment in seen:
            row = replayed.view("performance", **moment)["alder"]
            assert_agrees(row, step)
            [(key, limit)] = moment.items()
            assert [each["rating"] for each in changes if each[key] <= limit][-1] == row["rating"]
        assert replayed.check()["ok"]


def test_the_defaults_are_the_originals():
    assert asdict(PerformanceSettings()) == ABOUT["defaults"] | {"debug": 0}
