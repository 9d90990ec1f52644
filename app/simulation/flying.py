"""SkyNet: bots race round a course, and then raid across a valley with one dangerous pass."""

from math import isqrt
from typing import Any

from matchlog.simulation.server import Server

_BOTS = ("bot:kestrel", "bot:merlin", "bot:osprey", "bot:swift")
_GRID = (-2600, -1600, 300)
_GATES = (
    *((-1000, -1600, 300), (1200, -1500, 420), (2400, 0, 600)),
    *((1200, 1500, 500), (-1300, 1400, 380), (-2400, -400, 300)),
)
_VALLEY = (
    *((-3000, 0, 300), (-2000, 0, 400), (-1000, 700, 500), (0, 800, 600), (1000, 700, 500)),
    *((-1000, -700, 450), (0, -850, 450), (1000, -700, 450), (2000, 0, 400), (3000, 0, 300)),
)
_VALLEY_LINKS = ((1,), (0, 2, 5), (1, 3), (2, 4), (3, 8), (1, 6), (5, 7), (6, 8), (4, 7, 9), (8,))
_GUARDED_PASS = 3


def set_up(server: Server) -> None:
    server.send("configure", system="skynet")


def race(server: Server) -> None:
    """One bot cuts a corner on its last lap. Ends with the bots still on the server, for `raids`."""
    gates = [
        {"name": f"Gate{index + 1}", "position": position, "links": [(index + 1) % len(_GATES)]}
        | {"weights": [index + 1], "bGateNode": True, "bFinalNode": position == _GATES[-1]}
        | {"CollisionRadius": 200, "CollisionHeight": 200}
        for index, position in enumerate(_GATES)
    ]
    server.wait(20_000, 60_000)
    server.send("load_net", map="SR-Circuit", nodes=gates, laps=2)
    for bot in _BOTS:
        server.send("join", player=bot, name=bot.removeprefix("bot:").title(), team="spectator", bot=True)
    server.send("start_race", players=_BOTS)
    cutter, reports = server.dice.choice(_BOTS), []
    for bot in _BOTS:
        server.send("report_position", player=bot, position=_GRID)
        server.send("launch_bot", player=bot, node=0)
        route = [*range(len(_GATES))] * 2
        if bot == cutter:
            del route[-4]
        speed = server.between(900, 1100)
        at_ms, place = server.now_ms, _GRID
        for step, node in enumerate(route, 1):
            at_ms += _distance(place, _GATES[node]) * 1000 // (speed + server.between(-80, 80))
            place = _GATES[node]
            reports.append((at_ms, bot, node, step == len(route)))
    for at_ms, bot, node, is_last in sorted(reports):
        server.now_ms = at_ms
        server.send("report_position", player=bot, position=_GATES[node])
        if is_last:
            server.send("end_flight", player=bot, result="arrived")
        else:
            server.send("reach_node", player=bot, node=node)
    server.send("end_race")


def raids(server: Server, count: int) -> None:
    nodes = [
        {"name": f"SkyNode{index}", "position": position, "links": links, "bOffensiveNode": index in (1, 8)}
        for index, (position, links) in enumerate(zip(_VALLEY, _VALLEY_LINKS, strict=True))
    ]
    goals = [{"name": "RedFlag", "node": 0}, {"name": "BlueFlag", "node": len(_VALLEY) - 1}]
    server.wait(20_000, 60_000)
    server.send("load_net", map="CTF-Valley", nodes=nodes, goals=goals)
    for number in range(count):
        server.wait(2000, 8000)
        bot, goal = _BOTS[number % len(_BOTS)], number % 2
        start = _VALLEY[0 if goal else -1]
        skill = (_BOTS.index(bot) + 1) / len(_BOTS)
        orders = server.send("launch_bot", player=bot, goal=goal, position=start, skill=skill)
        server.send("end_flight", player=bot, result=_fly(server, bot, orders))
    for bot in _BOTS:
        server.send("leave", player=bot)


def _fly(server: Server, bot: str, orders: dict[str, Any]) -> str:
    while chosen := orders.get("node_chosen"):
        server.wait(900, 1400)
        if server.chance(0.45 if chosen.node == _GUARDED_PASS else 0.02):
            return "died"
        orders = server.send("reach_node", player=bot)
        if "node_chosen" in orders and server.chance(0.1):
            orders |= server.send("report_enemies", player=bot, spare=server.chance(0.5))
        if "eject_ordered" in orders:
            break
    return "ejected" if "eject_ordered" in orders else "arrived"


def _distance(start: tuple[int, int, int], end: tuple[int, int, int]) -> int:
    """The distance in whole numbers, which are the same on every machine."""
    return isqrt(sum((a - b) ** 2 for a, b in zip(start, end, strict=True)))
