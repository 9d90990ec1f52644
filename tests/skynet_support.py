"""Small T3D maps written as UnrealEd writes them, and a stand-in for the game that flies a race."""

from math import dist
from random import Random

from support import FIXTURES, command

MAPS = FIXTURES / "maps"
QUARRY = MAPS / "CTF-Quarry.t3d"
ORCHARD = MAPS / "SR-Orchard.t3d"
RACERS = ("alder", "birch", "cedar", "elm", "fir", "hazel", "larch", "maple")


def triple(values, names="XYZ", default=0):
    return f"({','.join(f'{n}={v:.6f}' for n, v in zip(names, values, strict=True) if v != default)})"


def scale(*values):
    return f"(Scale={triple(values, default=1)},SheerAxis=SHEER_ZX)"


def rotation(pitch=0, yaw=0, roll=0):
    return f"(Pitch={pitch},Yaw={yaw},Roll={roll})"


def actor(kind, name, at=(0, 0, 0), inner=(), **properties):
    """A list stands for an array property."""
    lines = [*inner, *([f"Location={triple(at)}"] if any(at) else [])]
    for key, value in properties.items():
        is_array = isinstance(value, list)
        lines += [f"{key}({i})={item}" for i, item in enumerate(value)] if is_array else [f"{key}={value}"]
    return "\n".join(
        [f"Begin Actor Class={kind} Name={name}", *(f"    {each}" for each in lines), "End Actor"]
    )


def prism(outline, bottom, top):
    low, high = ([(x, y, z) for x, y in outline] for z in (bottom, top))
    return [low[::-1], high, *([low[i - 1], low[i], high[i], high[i - 1]] for i in range(len(outline)))]


def box(low, high):
    (x1, y1, bottom), (x2, y2, top) = low, high
    return prism([(x1, y1), (x2, y1), (x2, y2), (x1, y2)], bottom, top)


def brush(operation, polygons, at=(0, 0, 0), kind="Brush", name="Brush1", **properties):
    inner = [f"CsgOper=CSG_{operation}"] if operation else []
    inner += [f"Begin Brush Name=Model{name[5:]}", "   Begin PolyList"]
    for polygon in polygons:
        vertices = [
            f"         Vertex   {','.join(f'{each:+013.6f}' for each in vertex)}" for vertex in polygon
        ]
        inner += ["      Begin Polygon Item=OUTSIDE Link=0", *vertices, "      End Polygon"]
    return actor(kind, name, at, [*inner, "   End PolyList", "End Brush"], **properties)


def level(*actors):
    return "\n".join(["Begin Map", actor("LevelInfo", "LevelInfo0"), *actors, "End Map", ""])


def fly_race(session, seed, cutter, shortcut, tick_ms=750):
    """Bots fly to the nodes that they are given, except that `cutter` once takes the `shortcut`."""
    chance, nodes = Random(seed), session.view("flight")["nodes"]
    names = [node["name"] for node in nodes]
    skills = {bot: 0.85 + 0.15 * chance.random() for bot in RACERS}
    places = {bot: (-1900.0, -1640.0 + 40 * row, 300.0) for row, bot in enumerate(RACERS)}
    orders, cuts, now_ms = {}, {(cutter, names.index(shortcut[0])): names.index(shortcut[1])}, 0

    def send(kind, player, **fields):
        return session.send(command(kind, player=player, at_ms=now_ms, **fields)).events

    for bot in RACERS:
        send("join", bot, bot=True)
    session.send(command("start_race"))
    for bot in RACERS:
        send("report_position", bot, position=places[bot])
        orders[bot] = send("launch_bot", bot, position=places[bot])[-1]
    while orders:
        now_ms += tick_ms
        for bot in list(orders):
            way = (orders[bot]["speed"] or 1000) * skills[bot] * tick_ms / 1000
            while (left := dist(places[bot], target := nodes[orders[bot]["node"]]["position"])) <= way:
                way, places[bot], reached = way - left, target, orders[bot]["node"]
                orders[bot] = send("reach_node", bot, node=reached)[-1]
                orders[bot]["node"] = cuts.pop((bot, reached), orders[bot]["node"])
            places[bot] = [round(a + (b - a) * way / left) for a, b in zip(places[bot], target, strict=True)]
            types = {event["type"] for event in send("report_position", bot, position=places[bot])}
            if types & {"racer_finished", "finish_refused"}:
                send("end_flight", bot, result="arrived")
                del orders[bot]
