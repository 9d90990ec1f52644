"""Two players go through a level, and the game reports how they do."""

from matchlog.simulation.crowd import Crowd, Regular
from matchlog.simulation.server import Server

_FEATS = ("fast_reload", "dodge_ranger", "boomer_kill_early")


def level(server: Server, crowd: Crowd) -> None:
    health = dict.fromkeys(server.dice.shuffled(crowd.duellists)[:2], 100)
    server.wait(20_000, 60_000)
    for player in health:
        server.send("start_level", player=player.account, attempt=server.between(1, 2), health=100)
    for _ in range(8):
        for player in health:
            health[player] = _skirmish(server, player, health[player])
    for player in health:
        server.send("end_level", player=player.account)


def _skirmish(server: Server, player: Regular, health: int) -> int:
    """The health that is left."""
    account, fired = player.account, server.between(10, 40)
    for _ in range(server.between(1, 3)):
        server.wait(1000, 5000)
        lifetime_ms = server.between(500, 900_000 // player.skill)
        server.send("kill_enemy", player=account, lifetime_ms=lifetime_ms, melee=server.chance(0.15))
    server.send("report_shots", player=account, fired=fired, missed=fired * (180 - player.skill) // 200)
    if server.dice.below(200) > player.skill:
        health = max(health - server.between(5, 20), 5)
        server.send("report_health", player=account, health=health)
        server.send("report_stress", player=account, stress=(100 - health) // 4)
    elif server.chance(0.4):
        server.send("report_feat", player=account, feat=server.dice.choice(_FEATS))
    return health
