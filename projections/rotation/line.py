"""The rotation: the line, the running fight and everyone's standing."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec.structs import asdict, replace

from matchlog.engine.display import Display, by_account
from matchlog.engine.events.play import PlayerKilled
from matchlog.engine.events.roster import PlayerIdentified, PlayerJoined, PlayerLeft
from matchlog.engine.events.rotation import (
    CorrectionRequested,
    ExtraSet,
    FightCorrected,
    FightSeated,
    FightSettled,
    FightVoided,
    PlayerSatIn,
    PlayerSatOut,
    RotationConfigured,
    RotationSettings,
    VoidRequested,
)
from matchlog.engine.state import Projection, State, handles, plain_data
from matchlog.projections.matches.model import place_of
from matchlog.projections.roster import Roster
from matchlog.projections.rotation.arithmetic import Standing, after_match, join_line
from matchlog.projections.rotation.fights import Correction, Fight, Result, Sides, after, rescore
from matchlog.projections.rotation.view import RotationView, StandingRow, layout


def hero_choices(settings: RotationSettings) -> Sequence[int | str]:
    return range(settings.heroes) if isinstance(settings.heroes, int) else settings.heroes


class Rotation(Projection):
    name = "rotation"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self.settings: RotationSettings | None = None
        self.line: list[int] = []
        self.sitting_out: list[int] = []
        self.standings: dict[int, Standing] = {}
        self.hero_counts: dict[int, Counter[int | str]] = {}
        self.extras: dict[int, dict[str, Any]] = {}
        self.fights: list[Fight] = []
        self._correction: CorrectionRequested | None = None

    @property
    def running(self) -> Fight | None:
        return self.fights[-1] if self.fights and self.fights[-1].result is None else None

    def fights_from(self, number: int) -> list[Fight]:
        """The fight with that number and all later ones, or none if there is no such fight."""
        fights = self.fights[bisect_left(self.fights, number, key=lambda fight: fight.seated.fight) :]
        return fights if fights and fights[0].seated.fight == number else []

    def sides_of(self, fight: Fight) -> Sides:
        return [[self.standings[player] for player in side] for side in fight.seated.sides]

    @handles(RotationConfigured)
    def _configure(self, event: RotationConfigured) -> None:
        self.settings = event.settings
        for player in self._roster.present:
            self._review(player)

    @handles(PlayerJoined, PlayerIdentified, PlayerLeft)
    def _change_roster(self, event: PlayerJoined | PlayerIdentified | PlayerLeft) -> None:
        self._review(event.player)

    @handles(PlayerSatOut)
    def _sit_out(self, event: PlayerSatOut) -> None:
        if event.player in self.line:
            self._leave_line(event.player)
            self.sitting_out.append(event.player)

    @handles(PlayerSatIn)
    def _sit_in(self, event: PlayerSatIn) -> None:
        if event.player in self.sitting_out:
            self.sitting_out.remove(event.player)
            self._review(event.player)

    def _review(self, player: int) -> None:
        if self.settings is None:
            return
        member = self._roster.member(player)
        if not member.present or (member.bot and not self.settings.bots):
            self._leave_line(player)
            self.sitting_out = [each for each in self.sitting_out if each != player]
        elif player not in self.line and player not in self.sitting_out:
            standing = self.standings.get(player) or Standing(rating=self.settings.starting_rating)
            self.standings[player] = join_line(standing, map(self.standings.__getitem__, self.line))
            self.hero_counts.setdefault(player, Counter())
            self.extras.setdefault(player, dict(self.settings.extra))
            self.line.append(player)

    def _leave_line(self, player: int) -> None:
        self.line = [each for each in self.line if each != player]
        if fight := self.running:
            fight.interrupted.add(player)

    @handles(ExtraSet)
    def _set_extra(self, event: ExtraSet) -> None:
        self.extras.get(event.player, {}).update(event.values)

    @handles(FightSeated)
    def _seat(self, event: FightSeated) -> None:
        self.fights.append(Fight(place_of(event, self.state.version), event))
        self._count_turn(self.fights[-1], self.fights[-1].fighters, 1)

    def _count_turn(self, fight: Fight, players: Sequence[int], turns: int) -> None:
        heroes = fight.seated.heroes
        hero_of = dict(zip(fight.fighters, heroes[0] + heroes[1], strict=True)) if heroes else {}
        for player in players:
            self.standings[player] = replace(
                self.standings[player], played=self.standings[player].played + turns
            )
            if hero_of:
                self.hero_counts[player][hero_of[player]] += turns

    @handles(PlayerKilled)
    def _note_kill(self, event: PlayerKilled) -> None:
        if (fight := self.running) and event.victim in fight.fighters:
            fight.kills.append(event)

    @handles(FightSettled)
    def _settle(self, event: FightSettled) -> None:
        if fight := self.running:
            self._close(fight, Result(event.winner, event.step, event.change))
            self.line = after_match(self.line, fight.fighters)

    @handles(VoidRequested)
    def _note_void(self, event: VoidRequested) -> None:
        if fight := self.running:
            fight.void_request = event

    @handles(FightVoided)
    def _void(self, event: FightVoided) -> None:
        if (fight := self.running) and self.settings:
            self._close(fight, Result(None, self.settings.rating_step, 0, void=True))
            self._count_turn(fight, event.refunded, -1)

    def _close(self, fight: Fight, result: Result) -> None:
        fight.before, fight.result, fight.first_result = self.sides_of(fight), result, result
        self.standings |= fight.by_player(after(fight.before, result))

    @handles(CorrectionRequested)
    def _note_correction(self, event: CorrectionRequested) -> None:
        self._correction = event

    @handles(FightCorrected)
    def _correct(self, event: FightCorrected) -> None:
        def recorded(fight: Fight, result: Result, before: Sides) -> Result:
            if fight.seated.fight == event.fight:
                result = Result(event.winner, event.step, 0, event.void)
            return replace(result, change=event.changes.get(fight.seated.fight, result.change))

        for fight, before, result in rescore(self.fights_from(event.fight), recorded):
            if fight.seated.fight == event.fight and fight.result:
                place = place_of(event, self.state.version)
                fight.corrections.append(Correction(place, self._correction, fight.result, result))
            fight.before, fight.result = before, result
            for player, standing in fight.by_player(after(before, result)).items():
                self.standings[player] = replace(standing, played=self.standings[player].played)

    def row(self, player: int) -> StandingRow:
        choices = hero_choices(self.settings) if self.settings else ()
        return StandingRow(
            **asdict(self.standings[player]),
            name=self._roster.member(player).label,
            heroes=[self.hero_counts[player][hero] for hero in choices],
            extra=plain_data(self.extras[player]),
        )

    def in_use(self) -> bool:
        return self.settings is not None

    def view(self) -> RotationView:
        key, fight = self._roster.key, self.running
        last = next((each for each in reversed(self.fights) if each.result), None)

        def sides(of: Fight | None) -> list[list[str]] | None:
            return None if of is None else [[key(player) for player in side] for side in of.seated.sides]

        return RotationView(
            line=[key(player) for player in self.line],
            fight=sides(fight),
            fight_number=fight.seated.fight if fight else None,
            fight_heroes=fight.seated.heroes if fight else None,
            last_fight=sides(last),
            sitting_out=[key(player) for player in self.sitting_out],
            standings={key(player): self.row(player) for player in self.standings},
            settings=self.settings,
        )


ROTATION_DISPLAY = Display(
    Rotation, "Rotation", {"rotation": lambda view: by_account(view.standings)}, layout
)
