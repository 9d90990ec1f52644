"""Who is on the server: a fixed pool of regulars who come and go."""

from typing import NamedTuple

from matchlog.simulation.server import Server

TEAMS = ("red", "blue")

_DUELLISTS = "acacia baobab cypress ebony ginkgo juniper mahogany sequoia".split()
_TEAM_PLAYERS = (
    "alder ash aspen bamboo beech birch cedar cherry chestnut dogwood elder elm fir hawthorn hazel holly "
    "larch laurel linden maple myrtle oak olive pine poplar rowan spruce sycamore teak walnut willow yew"
).split()
_CLANS = ("ELK", "FOX", "OWL")


class Regular(NamedTuple):
    account: str
    name: str
    clan: str | None
    skill: int


class Crowd:
    """Duellists watch the team matches, and team players sit out the duels."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self.duellists = [self._regular(name) for name in _DUELLISTS]
        self._away = server.dice.shuffled(self._regular(name) for name in _TEAM_PLAYERS)
        self.playing: list[Regular] = []
        self._arrived: list[Regular] = []

    def everyone(self) -> list[Regular]:
        return self._arrived + self.playing

    def team_of(self, regular: Regular) -> str | None:
        return self._server.member(regular.account).team

    def gather(self) -> None:
        for index in range(16):
            self.arrive(TEAMS[index % 2])
        for duellist in self.duellists:
            self._server.wait(500, 4000)
            self._server.send("join", player=duellist.account, name=duellist.name, team="spectator")
            self._arrived.append(duellist)

    def come_or_go(self) -> None:
        """The server holds 12 to 24 team players, and a newcomer takes either team."""
        if len(self.playing) < self._server.between(13, 24):
            self.arrive(self._server.dice.choice(TEAMS))
        else:
            self.leave(self._server.dice.choice(self.playing))

    def arrive(self, team: str) -> None:
        server, regular = self._server, self._away.pop(0)
        is_new = server.roster.find(regular.account) is None
        squads = [server.member(each.account).squad for each in self.playing if self.team_of(each) == team]
        squad = next(number for number in range(1, 9) if squads.count(number) < 3)
        server.wait(500, 4000)
        server.send(
            "join",
            player=regular.account,
            name=regular.name,
            team=team,
            squad=squad if server.chance(0.6) else 0,
            clan=regular.clan,
        )
        self.playing.append(regular)
        server.send("sit_out", player=regular.account)
        if is_new:
            server.send("report_skill", player=regular.account, skill=regular.skill * 10)

    def leave(self, regular: Regular) -> None:
        self._server.send("leave", player=regular.account)
        self.playing.remove(regular)
        self._away.append(regular)

    def _regular(self, tree: str) -> Regular:
        server = self._server
        clan = server.dice.choice(_CLANS) if server.chance(0.3) else None
        return Regular(f"sim:{tree}", tree.title(), clan, server.between(40, 160))


def duel(server: Server, first: Regular, second: Regular) -> tuple[Regular, Regular]:
    """The winner and the loser. The more skilled wins more often."""
    return (first, second) if server.dice.below(first.skill + second.skill) < first.skill else (second, first)
