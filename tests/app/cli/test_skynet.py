import json
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import matchlog.skynet
from matchlog.engine.events.skynet import EVENTS, SkynetSettings, SkyNode
from skynet_support import ORCHARD, QUARRY
from support import FIXTURES, ROOT, command, configure


def send(cli, session, *commands):
    cli("send", session, input="\n".join(map(json.dumps, commands)))


@pytest.fixture
def learnt(cli):
    cli("skynet", "build", QUARRY, "--session", "friday")
    launch = command("launch_bot", player="alder", goal=0, node=6)
    crash = command("end_flight", player="alder", result="died")
    send(cli, "friday", command("join", player="alder"), launch, crash, launch, crash, launch | {"node": 5})


def drawn(cli, tmp_path, *arguments):
    cli("skynet", "draw", *arguments, "net.svg")
    return {group.get("id"): list(group) for group in ElementTree.parse(tmp_path / "net.svg").getroot()}


def test_the_printed_net_can_be_sent_as_a_command(cli):
    net = cli.json("skynet", "build", QUARRY)
    assert (net["session"], [goal["node"] for goal in net["goals"]]) == ("CTF-Quarry", [0, 1])
    assert (net["nodes"][0]["position"], net["nodes"][0]["weights"]) == ([-1800, -400, 256], [1, 0])
    send(cli, "other", configure("skynet"), command("load_net", nodes=net["nodes"], goals=net["goals"]))
    assert cli.json("show", "other", "flight")["nodes"] == cli.json("show", "CTF-Quarry", "flight")["nodes"]


def test_building_again_writes_only_what_changed(cli):
    first = cli.json("skynet", "build", QUARRY)
    before = cli.json("sessions")
    assert (cli.json("skynet", "build", QUARRY), cli.json("sessions")) == (first, before)
    assert cli.json("skynet", "build", QUARRY, "--weights", "straight")["nodes"] != first["nodes"]
    assert cli.json("skynet", "build", QUARRY) == first


def test_learning_is_carried_to_the_same_map_alone(cli, learnt):
    assert "eject at 1" in cli("skynet", "build", QUARRY, "--learn-from", "friday").stdout
    assert re.search(r"PathNode4 +2 +2 +bots eject", cli("show", "CTF-Quarry", "flight").stdout)
    assert "not SR-Orchard" in cli("skynet", "build", ORCHARD, "--learn-from", "friday", status=1).stderr


def test_the_check_fails_on_problems_and_writes_nothing(cli, db):
    assert "InventorySpot0 is in a wall" in cli("skynet", "check", QUARRY, status=1).stdout
    report = cli.json("skynet", "check", QUARRY, "--weights", "straight", status=1)
    assert [finding["code"] for finding in report["findings"]] == ["in_wall", "dead_end", "dead_end"]
    assert (cli.json("skynet", "check", ORCHARD)["ok"], db.exists()) == (True, False)


def test_the_drawing_has_every_node_link_and_death(cli, tmp_path, learnt):
    cli("configure", "friday", "skynet", "--set", "bShowLinks=true")
    red, blue = (drawn(cli, tmp_path, "friday", "--towards", goal) for goal in (0, 1))
    assert [len(red[name]) for name in ("nodes", "links", "bShowLinks", "bShowNodes")] == [13, 38, 3, 0]
    assert red["deaths"][1].text == "2/2, eject"
    assert red["nodes"][0].get("fill") == blue["nodes"][1].get("fill") != red["nodes"][1].get("fill")
    assert len(drawn(cli, tmp_path, ORCHARD)["gates"]) == 8


def test_a_name_stays_text_in_the_drawing(cli, tmp_path):
    name = "</text><script>\x01&"
    load = command(
        "load_net", nodes=[{"position": [0, 0, 0], "name": name}], goals=[{"name": name, "node": 0}]
    )
    send(cli, "odd", configure("skynet"), load)
    assert drawn(cli, tmp_path, "odd")["goals"][1].text == "</text><script>?&"


def test_the_switches_are_found_in_the_games_folders(cli, tmp_path):
    for folder in ("Maps", "System"):
        (tmp_path / folder).mkdir()
    shutil.copy(QUARRY, tmp_path / "Maps")
    (tmp_path / "System/SLV2.ini").write_text("[SLV2.SkyNet]\nbShowNodes=True\nbDebug=True\n")
    assert "Weights (bDebug)" in cli("skynet", "build", "Maps/CTF-Quarry.t3d").stdout
    assert len(drawn(cli, tmp_path, "Maps/CTF-Quarry.t3d")["bShowNodes"]) == 13


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("build", "absent.t3d"), "does not exist"),
        (("build", "."), "cannot be read"),
        (("build", QUARRY, "--goal", "Moon"), "'Moon'"),
        (("build", QUARRY, "--set", "weld=1"), "no setting"),
        (("build", QUARRY, "--ini", "absent.ini"), "does not exist"),
        (("build", QUARRY, "--learn-from", "monday"), "no session"),
        (("build", ORCHARD, "--weights", "path"), "hand weight"),
        (("draw", QUARRY, "net.svg", "--towards", 2), "no goal 2"),
        (("draw", QUARRY, "absent/net.svg"), "cannot be written"),
    ],
)
def test_a_mistake_is_one_sentence_and_writes_nothing(cli, db, arguments, cause):
    [sentence] = cli("skynet", *arguments, status=1).stderr.splitlines()
    assert (cause in sentence, db.exists()) == (True, False), sentence


def test_only_reading_a_map_needs_numpy(cli):
    cli("import", FIXTURES / "sessions/orchard.jsonl")
    script = """
import sys
sys.modules["numpy"] = None
from matchlog.cli import main
for line in ("replay orchard", "check orchard", "skynet draw orchard net.svg"):
    main(line.split(), standalone_mode=False)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "missed FirstBend in lap 1" in result.stdout
    assert (result.returncode, result.stderr) == (0, "")


def test_every_name_is_documented():
    page = (ROOT / "docs/skynet.md").read_text(encoding="utf-8")
    names = [*matchlog.skynet.__all__, *SkynetSettings.__struct_fields__, *SkyNode.__struct_fields__]
    names += [event.__struct_config__.tag for event in EVENTS]
    assert [name for name in names if f"`{name}" not in page] == []
