"""The `rotation` view: the line, and the standings from seated fights and from the game's own duels."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import asdict, replace

from matchlog.engine.display import Display, by_account
from matchlog.engine.events.rotation import RotationSettings
from matchlog.engine.state import Projection, State, plain_data
from matchlog.projections.roster import Roster
from matchlog.projections.rotation.arithmetic import Standing, after_match, change_for, next_match
from matchlog.projections.rotation.duels import Duel, Duels
from matchlog.projections.rotation.fights import Fight, Result, after
from matchlog.projections.rotation.line import Rotation, hero_choices
from matchlog.projections.rotation.view import RotationView, StandingRow, layout


class Standings(Projection):
    """No rule reads this, so a ruling on a duel cannot change what was decided after it."""

    name = "rotation"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self._duels = state[Duels]
        self._rotation = state[Rotation]

    @property
    def settings(self) -> RotationSettings:
        return self._rotation.settings or RotationSettings()

    def with_duels(self, duels: list[Duel]) -> dict[int, Standing]:
        """Everyone's standing. A seated fight keeps the points that were recorded for it."""
        rotation = self._rotation
        counted = [duel for duel in duels if not duel.needs_ruling]
        if not counted:
            return rotation.standings
        standings = {
            player: Standing(standing.played, rotation.first_ratings[player])
            for player, standing in rotation.standings.items()
        }
        fights: list[Fight | Duel] = [*rotation.fights, *counted]
        for each in sorted(fights, key=_version):
            if isinstance(each, Duel):
                self._settle_duel(each, standings)
            elif each.result:
                before = [[standings[player] for player in side] for side in each.seated.sides]
                standings |= each.by_player(after(before, each.result))
        return standings

    def _settle_duel(self, duel: Duel, standings: dict[int, Standing]) -> None:
        settings = self.settings
        newcomer = Standing(rating=settings.starting_rating)
        before = [[standings.get(player, newcomer)] for player in duel.fighters]
        change = change_for(before, duel.winner, settings.rating_step)
        settled = after(before, Result(duel.winner, settings.rating_step, change))
        for player, [standing] in zip(duel.fighters, settled, strict=True):
            standings[player] = replace(standing, played=standing.played + 1)

    def row(self, player: int, standing: Standing) -> StandingRow:
        hero_counts = self._rotation.hero_counts.get(player, Counter())
        return StandingRow(
            **asdict(standing),
            name=self._roster.member(player).label,
            heroes=[hero_counts[hero] for hero in hero_choices(self.settings)],
            extra=plain_data(self._rotation.extras.get(player, self.settings.extra)),
        )

    def in_use(self) -> bool:
        return self._rotation.settings is not None or bool(self._duels.listed())

    def view(self) -> RotationView:
        rotation, key = self._rotation, self._roster.key
        fight, duels = rotation.running, self._duels.listed()
        last = next((each for each in reversed(rotation.fights) if each.result), None)
        line = after_match(rotation.line.players, fight.fighters if fight else ())
        coming = next_match(line, self.settings.size, rotation.standings)
        return RotationView(
            line=[key(player) for player in rotation.line.players],
            fight=self._accounts(fight.seated.sides) if fight else None,
            fight_number=fight.seated.fight if fight else None,
            fight_heroes=fight.seated.heroes if fight else None,
            last_fight=self._accounts(last.seated.sides) if last else None,
            sitting_out=[key(player) for player in rotation.sitting_out],
            standings={
                key(player): self.row(player, each) for player, each in self.with_duels(duels).items()
            },
            settings=rotation.settings,
            next_fight=self._accounts(coming) if coming else None,
            spectators=[key(player) for player in rotation.spectators],
            duels_counted=sum(not duel.needs_ruling for duel in duels),
            duels_to_rule=[duel.match for duel in duels if duel.needs_ruling],
        )

    def _accounts(self, sides: Iterable[Iterable[int]]) -> list[list[str]]:
        return [[self._roster.key(player) for player in side] for side in sides]


def _version(fight: Fight | Duel) -> int:
    return fight.version if isinstance(fight, Duel) else fight.place.version


ROTATION_DISPLAY = Display(
    Standings, "Rotation", {"rotation": lambda view: by_account(view.standings)}, layout
)
