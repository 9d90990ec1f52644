"""The rotation: the line, the running fight and everyone's standing."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from matchlog.engine.events.play import PlayerKilled
from matchlog.engine.events.roster import PlayerIdentified, PlayerJoined, PlayerLeft, PlayerMoved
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
from matchlog.engine.state import Projection, State, handles
from matchlog.projections.matches.model import place_of
from matchlog.projections.roster import Roster, is_spectator
from matchlog.projections.rotation.arithmetic import Standing
from matchlog.projections.rotation.fights import Correction, Fight, Result, Sides, after, rescore
from matchlog.projections.rotation.turns import Line


def hero_choices(settings: RotationSettings) -> Sequence[int | str]:
    return range(settings.heroes) if isinstance(settings.heroes, int) else settings.heroes


class Rotation(Projection):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self.settings: RotationSettings | None = None
        self.line = Line()
        self.sitting_out: dict[int, None] = {}
        self.spectators: dict[int, None] = {}
        self.standings: dict[int, Standing] = {}
        self.first_ratings: dict[int, int] = {}
        self.last_hero: dict[int, int | str] = {}
        self.hero_counts: dict[int, Counter[int | str]] = {}
        self.extras: dict[int, dict[str, Any]] = {}
        self.fights: list[Fight] = []
        self._correction: CorrectionRequested | None = None

    @property
    def running(self) -> Fight | None:
        return self.fights[-1] if self.fights and self.fights[-1].result is None else None

    def takes_part(self, player: int) -> bool:
        return player in self.line or player in self.sitting_out or player in self.spectators

    def fights_from(self, number: int) -> list[Fight]:
        """The fight with that number and all later ones, or none if there is no such fight."""
        fights = self.fights[bisect_left(self.fights, number, key=lambda fight: fight.seated.fight) :]
        return fights if fights and fights[0].seated.fight == number else []

    def sides_of(self, fight: Fight) -> Sides:
        return [[self.standings[player] for player in side] for side in fight.seated.sides]

    @handles(RotationConfigured)
    def _configure(self, event: RotationConfigured) -> None:
        self.settings = event.in_force
        for player in self._roster.present:
            self._review(player)

    @handles(PlayerJoined, PlayerIdentified, PlayerMoved, PlayerLeft)
    def _change_roster(self, event: PlayerJoined | PlayerIdentified | PlayerMoved | PlayerLeft) -> None:
        self._review(event.player)

    @handles(PlayerSatOut)
    def _sit_out(self, event: PlayerSatOut) -> None:
        if self.takes_part(event.player):
            self._leave_line(event.player)
            self.spectators.pop(event.player, None)
            self.sitting_out[event.player] = None

    @handles(PlayerSatIn)
    def _sit_in(self, event: PlayerSatIn) -> None:
        self.sitting_out.pop(event.player, None)
        self._review(event.player)

    def _review(self, player: int) -> None:
        if self.settings is None:
            return
        member = self._roster.member(player)
        if not member.present or (member.bot and not self.settings.bots):
            self._leave_line(player)
            self.sitting_out.pop(player, None)
            self.spectators.pop(player, None)
            return
        if player not in self.standings:
            self.standings[player] = Standing(rating=self.settings.starting_rating)
            self.first_ratings[player] = self.settings.starting_rating
            self.hero_counts[player] = Counter()
            self.extras[player] = dict(self.settings.extra)
        if player in self.sitting_out:
            return
        if is_spectator(member.team) and not self.settings.spectators:
            self._leave_line(player)
            self.spectators[player] = None
        elif player not in self.line:
            self.spectators.pop(player, None)
            played = max(self.standings[player].played, self.line.fewest_played)
            self.standings[player] = replace(self.standings[player], played=played)
            self.line.put(player, played)

    def _leave_line(self, player: int) -> None:
        self.line.remove(player)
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
            played = self.standings[player].played + turns
            self.standings[player] = replace(self.standings[player], played=played)
            if player in self.line:
                self.line.put(player, played)
            if hero_of:
                self.hero_counts[player][hero_of[player]] += turns
                self.last_hero[player] = hero_of[player]

    @handles(PlayerKilled)
    def _note_kill(self, event: PlayerKilled) -> None:
        if self.fights and (fight := self.running) and event.victim in fight.fighters:
            fight.kills.append(event)

    @handles(FightSettled)
    def _settle(self, event: FightSettled) -> None:
        if fight := self.running:
            self._close(fight, Result(event.winner, event.step, event.change))
            for player in [each for each in self.line.players if each in fight.fighters]:
                self.line.remove(player)
                self.line.put(player, self.standings[player].played)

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
