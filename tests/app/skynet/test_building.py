import json
from math import dist

import pytest

from matchlog import MatchlogError
from matchlog.skynet import build_net, read_switches, t3d
from matchlog.testing import Scenario
from skynet_support import ORCHARD, QUARRY, actor, box, brush, level
from support import ROOT, command, configure, unavailable

HALL = brush("Subtract", box((-3000, -3000, 0), (3000, 3000, 2000)))
FLAG = actor("FlagBase", "Red", (0, 0, 50))
SAMPLES = ROOT.parent / "shared" / "samples" / "maps"


def flight_of(load):
    return Scenario().given(configure("skynet"), load).view("flight")


@pytest.fixture
def built(tmp_path):
    def build(*actors, name="map", **options):
        (tmp_path / f"{name}.t3d").write_text(level(*actors))
        return flight_of(build_net(tmp_path / f"{name}.t3d", **options))

    return build


def column(view, key):
    return {node["name"]: node[key] for node in view["nodes"]}


def linked(view, name):
    return [view["nodes"][link]["name"] for link in column(view, "links")[name]]


def found(view):
    return [(finding["code"], finding["message"]) for finding in view["findings"]]


def sky(name, x, y=0, z=300, **properties):
    return actor("SkyNode", name, (x, y, z), **properties)


def test_nodes_rise_above_the_floor_or_halfway_to_the_roof(built):
    view = built(
        HALL,
        brush("Add", box((900, -100, 200), (1100, 100, 250))),
        brush("Subtract", box((-1100, -100, -9000), (-900, 100, 10))),
        FLAG,
        actor("PathNode", "Under", (1000, 0, 40)),
        actor("InventorySpot", "Over", (1000, 0, 900)),
        actor("Botpack.JumpSpot", "Pit", (-1000, 0, 70)),
        actor("ModNode", "Custom", (0, 1000, 50), Paths=[7]),
        actor("Light", "Lamp", (0, -1000, 50)),
    )
    heights = {name: position[2] for name, position in column(view, "position").items()}
    assert (view["support"], heights) == (
        1,
        {"Red": 256, "Under": 100, "Over": 506, "Pit": 326, "Custom": 256},
    )


def test_near_nodes_are_welded_if_they_see_each_other(built):
    points = [
        actor("PathNode", name, (x, 0, 50)) for name, x in (("Near", 100), ("Far", 200), ("Behind", -60))
    ]
    actors = (HALL, brush("Add", box((-40, -500, 0), (-20, 500, 2000))), FLAG, *points)
    view = built(*actors)
    assert column(view, "welded") == {"Red": ["Near"], "Far": [], "Behind": []}
    assert column(view, "position")["Red"] == [0, 0, 256]
    changed = built(*actors, settings={"weld_radius": 0, "node_height": 128})
    assert [position[2] for position in column(changed, "position").values()] == [128] * 4


def test_tagged_points_alone_become_nodes_at_their_own_height(built):
    view = built(
        HALL,
        FLAG,
        actor("PathNode", "A", (0, 0, 900), Tag='"SKYNODE"', bPlayersOnly=True, ExtraCost=255),
        actor("PathNode", "B", (500, 0, 30), Tag="SkyNode", bPlayerOnly=True, ExtraCost=255),
        actor("PathNode", "C", (900, 0, 30), Tag="skynode"),
    )
    assert (view["support"], [at[2] for at in column(view, "position").values()]) == (2, [900, 30, 30])
    assert [(each["code"], each["level"], each["message"][0]) for each in view["findings"]] == [
        ("open_to_walkers", "note", "C")
    ]


def test_placed_nodes_bring_their_properties(built):
    properties = {"randomLinkAdjust": 0, "suggestedSpeed": 0.5, "bOffensiveNode": True, "linkRadius": 2000}
    actors = (
        *(HALL, FLAG, actor("FlagBase", "Blue", (1500, 0, 50), Team=1)),
        actor("PathNode", "Ignored", (0, 900, 50), Tag="SKYNODE"),
        actor("SkyNet", "Net", linkRadius=100, randomLinkAdjust=0.3, laps=5, bNoAutoWeightNodes=True),
        sky("A", 0, weight=[255, -666], **{"adjustWeight(1)": 0.25}, **properties),
        sky("B", 50, **{"Weights(1)": 2}),
        sky("C", 1500),
    )
    view = built(*actors)
    assert view["nodes"][0].items() >= (properties | {"adjustWeight": [0, 0.25]}).items()
    assert [view[key] for key in ("support", "linkRadius", "randomLinkAdjust", "laps")] == [3, 100, 0.3, 5]
    assert column(view, "weights") == {"A": [255, -666], "B": [0, 2], "C": [0, 0]}
    assert column(view, "links") == {"A": [1, 2], "B": [0], "C": []}
    wider = built(*actors, weighting="path", settings={"linkRadius": 1460})
    assert column(wider, "weights")["C"] == [0, 1]


def test_five_links_reach_out_of_a_cluster(built):
    cluster = [sky(f"N{step}", -20 * step) for step in range(8)]
    view = built(HALL, FLAG, *cluster, sky("Across", 1100), sky("Beyond", 1201, 5))
    assert linked(view, "N0") == ["N1", "Across", "N2", "N3", "N4"]


def test_a_goal_belongs_to_the_nearest_node_that_sees_it(built):
    actors = (HALL, brush("Add", box((40, -500, 0), (60, 500, 2000))), FLAG, sky("Hidden", 100))
    assert built(*actors, sky("Open", -900))["goals"] == [{"name": "Red", "node": 1, "position": [0, 0, 50]}]
    assert [code for code, _ in found(built(*actors))] == ["goal_unseen"]


def test_goals_by_game_type(built):
    actors = (
        HALL,
        actor("FortStandard", "Gate", (0, 900, 50)),
        actor("FlagBase", "Blue", (900, 0, 50), Team=1),
        actor("ControlPoint", "Bridge", (0, -900, 50)),
        actor("FortStandard", "Core", (-900, 0, 50)),
    )

    def goals(*more, **options):
        return [goal["name"] for goal in built(*actors, *more, **options)["goals"]]

    assert goals(FLAG) == ["Red", "Blue"]
    assert goals(name="AS-Keep") == ["Gate", "Core"]
    assert goals(name="DOM-Mill") == ["Bridge"]
    assert goals(goals=["core", "BLUE"]) == ["Core", "Blue"]
    assert "wrong_team" in dict(found(built(*actors)))


def test_the_final_node_keeps_its_link_to_the_lowest_weight(built):
    crowd = [sky(f"N{step}", 20 * step, weight=2 + step) for step in range(1, 8)]
    start = sky("Start", 1000, bGate=True, weight=1)
    view = built(HALL, start, *crowd, sky("Last", -100, bGateNode=True, bFinalNode=True, weight=20))
    assert (view["race"], linked(view, "Last")[-1], view["goals"][0]["node"]) == (True, "Start", 8)


def test_the_check_names_what_is_wrong_with_a_course(built):
    view = built(
        HALL,
        brush(
            "Add", box((-9, -9, -9), (9, 9, 9)), (0, 2000, 300), name="Brush7", MainScale="(SheerRate=0.5)"
        ),
        sky("Start", 0, bGateNode=True, weight=1, CollisionRadius=200),
        sky("Twin", 240, bGateNode=True, weight=2),
        sky("Spur", -1100, weight=1.5),
        sky("Last", 1400, bGateNode=True, bFinalNode=True, weight=3),
        sky("Alone", -2900, 2900, weight=1.7),
        sky("Buried", 0, 2000, weight=1.2),
    )
    assert found(view) == [
        ("sheared", "The brush Brush7 has a SheerRate, which is ignored."),
        ("in_wall", "Buried is in a wall or outside the level."),
        ("dead_end", "Spur is a dead end: no link leads on towards finish."),
        ("no_route", "Alone has no route to finish."),
        ("gates_overlap", "The gate Start overlaps Twin."),
        ("no_loop", "The course does not loop: the final node Last has no link to the start, Start."),
    ]


def test_a_gate_in_a_wall_stays_part_of_the_course(built):
    view = built(HALL, *(sky(f"G{n}", 500 * n, z=z, bGate=True, weight=n) for n, z in enumerate((9, -9, 9))))
    assert column(view, "links") == {"G0": [2], "G1": [], "G2": [0]}
    assert {"in_wall", "gate_skipped", "no_loop"} <= {code for code, _ in found(view)}


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-16"),
        lambda text: b"\xfe\xff" + text.encode("utf-16-be"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\n", "").encode(),
        lambda text: text.replace("\r", "").replace("    ", "\t").rstrip().encode(),
        lambda text: ("exported on Friday\n\n" + text.replace("=", " = ") + "\0\x1a").encode(),
        lambda text: (
            text.replace("Begin", "BEGIN").replace("Vertex", "vertex").replace("Loc", "LOC").encode()
        ),
    ],
)
def test_a_map_reads_alike_however_it_was_saved(tmp_path, save):
    title = 'LevelInfo0\r\n Title="Müller\'s "End Map" … Location=(X=1)"\r\n EndTime=3'
    (tmp_path / QUARRY.name).write_bytes(save(QUARRY.read_bytes().decode().replace("LevelInfo0", title)))
    assert build_net(tmp_path / QUARRY.name) == build_net(QUARRY)


def refusal(path, content, **options):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(MatchlogError) as raised:
        build_net(path, **options)
    return raised.value


@pytest.mark.parametrize("encoding", ["ascii", "utf-16"])
def test_a_map_that_is_cut_anywhere_is_called_cut_off(tmp_path, encoding):
    whole = QUARRY.read_bytes().decode().encode(encoding)
    cuts = [*range(40, len(whole) - 20, 211), *range(len(whole) - 20, len(whole) - 5)]
    assert {refusal(tmp_path / "cut.t3d", whole[:size]).code for size in cuts} == {"cut_off_map"}


@pytest.mark.parametrize(
    ("content", "code", "cause"),
    [
        ("", "not_a_map", "no `Begin Map`"),
        (b"\xc1\x83\x2a\x9e" + bytes(range(256)) * 9, "not_a_map", "export the whole level"),
        ("Begin PolyList\nEnd PolyList\n", "not_a_map", "only a part"),
        (level(HALL, actor("PathNode", "A", (0, 0, 9))), "no_goals", "--goal"),
        (level(HALL, actor("FortStandard", "A")), "no_nodes", "no navigation points"),
        (level(HALL, actor("FlagBase", "A", (0, 0, -9))), "no_nodes", "in a wall"),
        (level(FLAG), "no_geometry", "no subtracted brush"),
        (level(HALL, FLAG, actor("StaticMeshActor", "Rock")), "newer_engine", "static meshes"),
        ("Begin Map Name=/Game/Arena\n Begin Level NAME=PersistentLevel\n", "newer_engine", "line 2"),
        (level(HALL, sky("A", 0, bGate=True), sky("B", 500, bGate=True)), "no_hand_weights", "weight(0)"),
        (level(HALL, actor("FlagBase", "A", Location="(X=1,5,Z=2)")), "bad_map", "Location of A"),
        (level(HALL, actor("FlagBase", "A", Location="(X=nan)")), "bad_map", "line 48"),
        (level(HALL.replace("+02000.000000", "1.#INF"), FLAG), "bad_map", "line 15: the vertex"),
        (level(HALL.replace("End Brush", ""), FLAG), "bad_map", "before the brush has ended"),
        (level(FLAG.replace("End Actor", ""), HALL), "bad_map", "before Red has ended"),
        (level(HALL, FLAG) * 2, "bad_map", "one map"),
        ("Begin Map\n" + "Begin Object\n" * 99, "map_too_large", "32 blocks"),
        (level(HALL, *[FLAG] * 65), "map_too_large", "64 goals"),
        (level(HALL, FLAG, *[actor("PathNode", "A", (0, 0, 9))] * 1500), "map_too_large", "pairs of nodes"),
    ],
    ids=lambda value: value if len(value) < 30 and isinstance(value, str) else "",
)
def test_a_bad_map_gets_its_cause(tmp_path, content, code, cause):
    error = refusal(tmp_path / "bad.t3d", content)
    assert (error.code, cause in error.message) == (code, True), error.message


@pytest.mark.parametrize("limit", ["MAX_MAP_BYTES", "MAX_ACTORS", "MAX_VERTICES"])
def test_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(t3d, limit, 5)
    assert "over the limit" in refusal(tmp_path / "large.t3d", ORCHARD.read_bytes()).message


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_switches_come_from_their_own_section(tmp_path, encoding):
    text = "; Müller\n[SLV2.Util]\nbShowLinks=True\nx\n[slv2.skynet]\n bShowNodes = TRUE ; dots\nbdebug=1\n"
    (tmp_path / "SLV2.ini").write_text(text, encoding, newline="\r\n")
    assert read_switches(tmp_path / "SLV2.ini") == {"bShowNodes": True, "bShowLinks": False, "bDebug": True}


@pytest.mark.parametrize(("text", "cause"), [("[SLV2.SkyNet]\nbDebug=ture", "ture"), ("bDebug=1", "section")])
def test_a_switch_is_not_guessed(tmp_path, text, cause):
    (tmp_path / "SLV2.ini").write_text(text)
    with pytest.raises(MatchlogError, match=cause):
        read_switches(tmp_path / "SLV2.ini")


@pytest.mark.parametrize("name", ["eggandbacon", "basementctf", "bloodprisonctf", "runningmanctf"])
def test_on_a_sample_the_flags_connect_and_every_route_arrives(name):
    if not SAMPLES.exists():
        unavailable("../shared has no sample maps")
    expected = json.loads((SAMPLES / "expected.json").read_text())[f"{name}.t3d"]
    scenario = Scenario().given(configure("skynet"), build_net(SAMPLES / f"{name}.t3d"))
    view = scenario.given(command("join", player="alder")).view("flight")
    nodes, walled = view["nodes"], [code for code, _ in found(view)].count("in_wall")
    points = sum(count for kind, count in expected["actors"].items() if kind not in ("Brush", "LevelInfo"))
    assert walled == expected["measured_not_grepped"]["nav_points_in_solid"]
    assert sum(1 + len(node["welded"]) for node in nodes) == points - walled
    assert all(
        dist(node["position"], nodes[to]["position"]) <= 1200 for node in nodes for to in node["links"]
    )
    for number, goal in enumerate(view["goals"]):
        assert goal["position"] == expected["flags_by_team"][str(number)]
        assert None not in nodes[goal["node"]]["weights"]
        # Every step rises in weight, so a walk can end nowhere but at the goal.
        routed = [index for index, node in enumerate(nodes) if node["weights"][number] is not None]
        scenario.given(command("launch_bot", player="alder", goal=number, node=goal["node"]))
        replies = scenario.session.send_batch(command("reach_node", player="alder", node=n) for n in routed)
        for index, reply in zip(routed, replies, strict=True):
            order = reply.events[-1]
            assert order["type"] == ("direct_flight_ordered" if index == goal["node"] else "node_chosen")
            assert (
                index == goal["node"]
                or nodes[order["node"]]["weights"][number] > nodes[index]["weights"][number]
            )
