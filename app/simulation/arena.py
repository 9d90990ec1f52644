"""Duels in rotation, with the rest in the stands and now and then a stray hero."""

from typing import Any

from matchlog.simulation.crowd import Crowd, Regular, duel
from matchlog.simulation.server import Server

_HEROES = ("archer", "knight", "mage")


def set_up(server: Server) -> None:
    def kill(order: Any) -> None:
        server.send("report_hero", hero=order.hero, owner=None, alive=False)

    def respawn(order: Any) -> None:
        server.send("report_hero", hero=order.hero, owner=server.roster.key(order.player), alive=True)

    seats = [{"position": (-700 + 200 * seat, 900, 256), "facing": (0, -1, 0)} for seat in range(8)]
    server.send("configure", system="rotation", settings={"heroes": _HEROES, "seats": seats})
    server.send("configure", system="strays")
    server.obeying |= {"stray_kill_ordered": kill, "respawn_ordered": respawn}


def fights(server: Server, crowd: Crowd, count: int) -> None:
    server.wait(20_000, 60_000)
    server.send("start_match", map="arena")
    for seat, duellist in enumerate(crowd.duellists):
        server.send("move", player=duellist.account, team=None)
        server.send("report_hero", hero=100 + seat, owner=duellist.account)
    for number in range(count):
        server.wait(4000, 8000)
        fight, winner = _fight(server, crowd, size=2 if number % 4 == 3 else 1)
        if number == 2:
            _reconnect(server, crowd)
        if number == 5:
            server.wait(5000, 15_000)
            reason = "The result was entered for the wrong side."
            server.send("correct_fight", fight=fight, winner=1 - winner, by="referee", reason=reason)
        if number == 6:
            reason = "The lag spike did not decide the fight."
            server.send("rule", match=fight, by="referee", reason=reason, winner=str(winner))
    for duellist in crowd.duellists:
        server.send("move", player=duellist.account, team="spectator")


def _fight(server: Server, crowd: Crowd, size: int) -> tuple[int, int]:
    """The fight's number and the side that was first to three kills."""
    seated = server.send("seat_fight", size=size)["fight_seated"]
    by_account = {duellist.account: duellist for duellist in crowd.duellists}
    sides: list[list[Regular]] = [[by_account[server.roster.key(p)] for p in side] for side in seated.sides]
    kills = [0, 0]
    while max(kills) < 3:
        server.wait(4000, 20_000)
        killer, victim = duel(server, server.dice.choice(sides[0]), server.dice.choice(sides[1]))
        server.send("kill", killer=killer.account, victim=victim.account, weapon="sword")
        kills[killer in sides[1]] += 1
    server.send("settle_fight", winner=kills.index(3))
    return seated.fight, kills.index(3)


def _reconnect(server: Server, crowd: Crowd) -> None:
    """A duellist drops out for so long that the hero they left behind is swept away."""
    seat = server.dice.below(len(crowd.duellists))
    duellist = crowd.duellists[seat]
    server.send("leave", player=duellist.account)
    server.wait(6000, 9000)
    server.send("tick")
    server.wait(5000, 20_000)
    server.send("report_hero", hero=100 + seat, owner=None, removed=True)
    server.send("join", player=duellist.account)
    server.send("report_hero", hero=100 + seat, owner=duellist.account)
