"""Team matches, with the balancer at work."""

from collections import Counter
from typing import Any

from matchlog.simulation.crowd import TEAMS, Crowd, Regular, duel
from matchlog.simulation.server import Server

_MAPS = ("foundry", "harbour", "quarry", "reservoir", "terminal")
_WEAPONS = (
    "rifle",
    "rifle",
    "rifle",
    "carbine",
    "carbine",
    "shotgun",
    "sniper",
    "pistol",
    "grenade",
    "knife",
)
_CHAT = (
    *("nice shot", "gg", "need ammo", "cover me", "sniper on the roof", "two on the left", "my bad"),
    *("one more map?", "teams?", "lag", "brb", "push now", "well played", "schön!", "!move"),
)


def set_up(server: Server) -> None:
    def move(order: Any) -> None:
        player = server.roster.key(order.player)
        if server.chance(0.02):
            server.send("fail_move", player=player, error="PlayerNotDead")
        else:
            server.send("move", player=player, team=order.team, squad=order.squad)

    settings = {"teams": TEAMS, "round_mode": "fewest_moves", "keep_clans_live": True, "round_interval": 2}
    server.send("configure", system="balancer", settings=settings)
    server.send("configure", system="performance")
    server.obeying["move_ordered"] = move


def match(server: Server, crowd: Crowd, rounds: int, kills: int) -> None:
    """Each round has about `kills` kills, and goes to the team that made more."""
    server.wait(20_000, 60_000)
    server.send("start_match", map=server.dice.choice(_MAPS), mode="team_deathmatch", rounds=rounds)
    won = dict.fromkeys(TEAMS, 0)
    for number in range(rounds):
        server.wait(8000, 12_000)
        server.send("start_round")
        if number == 1:
            _walk_out(server, crowd)
        frags = _round(server, crowd, server.between(kills * 3 // 4, kills * 5 // 4))
        winner = max(TEAMS, key=frags.__getitem__)
        won[winner] += 1
        server.send("end_round", winner=winner, margin=abs(frags[TEAMS[0]] - frags[TEAMS[1]]))
    server.send("end_match", winner=max(TEAMS, key=won.__getitem__), score=won)
    for _ in range(server.between(1, 4)):
        server.wait(300, 2000)
        server.send("chat", player=server.dice.choice(crowd.playing).account, text="gg")


def _walk_out(server: Server, crowd: Crowd) -> None:
    """Three leave one team and three join the other, which gives the live balancer work."""
    bigger, smaller = sorted(TEAMS, key=lambda team: -len(_side(crowd, team)))
    for regular in _side(crowd, smaller)[:3]:
        crowd.leave(regular)
        crowd.arrive(bigger)


def _side(crowd: Crowd, team: str) -> list[Regular]:
    return [regular for regular in crowd.playing if crowd.team_of(regular) == team]


def _round(server: Server, crowd: Crowd, kills: int) -> Counter[str | None]:
    dice, frags = server.dice, Counter[str | None]()
    for _ in range(kills):
        server.wait(200, 4000)
        if (roll := dice.fraction()) < 0.09:
            _interlude(server, crowd, roll)
        first = dice.choice(crowd.playing)
        team = crowd.team_of(first)
        # A few tries find an enemy nearly always. The rest are team kills and suicides.
        for _ in range(7):
            if crowd.team_of(second := dice.choice(crowd.playing)) != team:
                break
        killer, victim = duel(server, first, second)
        frags[crowd.team_of(killer)] += 1 if crowd.team_of(second) != team else -1
        weapon = dice.choice(_WEAPONS)
        headshot = weapon not in ("grenade", "knife") and dice.below(600) < killer.skill
        server.send("kill", killer=killer.account, victim=victim.account, weapon=weapon, headshot=headshot)
    return frags


def _interlude(server: Server, crowd: Crowd, roll: float) -> None:
    someone = server.dice.choice(crowd.playing).account
    if roll < 0.001:
        server.send("pause", player=someone)
        server.wait(20_000, 60_000)
        server.send("resume")
    elif roll < 0.012:
        crowd.come_or_go()
    elif roll < 0.022:
        server.send("kill", killer=None, victim=someone, weapon="fall")
    else:
        audience = "team" if server.chance(0.3) else "all"
        server.send("chat", player=someone, text=server.dice.choice(_CHAT), audience=audience)
