"""The `teams` view."""

import sys
from itertools import islice
from typing import Annotated

from msgspec import Meta

from matchlog.engine.display import Display, by_account
from matchlog.engine.events.balancer_settings import NAME_LISTS
from matchlog.engine.state import Json, Projection, State, plain_data
from matchlog.projections.balancer.last_teams import Lineup, last_lineup
from matchlog.projections.balancer.live_cycle import LiveBalanceCycle, players_needed
from matchlog.projections.balancer.messages import plan_in_words, reason_of
from matchlog.projections.balancer.orders import SQUAD_REASONS, Order, Orders
from matchlog.projections.balancer.rounds import Round, Rounds
from matchlog.projections.balancer.setup import Setup, squad_of
from matchlog.projections.balancer.skills import Skills, skill_gap
from matchlog.projections.balancer.view import (
    Activity,
    BalancerSummary,
    OrderRow,
    PassedOverRow,
    PlayerRow,
    RoundSummary,
    TeamsView,
    layout,
)
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.ratings import Rating, win_chance
from matchlog.projections.roster import Member, Roster

_LIVE_ORDERS = 32


class Teams(Projection):
    name = "teams"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self._history = state[MatchHistory]
        self._setup = state[Setup]
        self._rounds = state[Rounds]
        self._skills = state[Skills]
        self._orders = state[Orders]
        self._cycle = state[LiveBalanceCycle]

    def in_use(self) -> bool:
        return self._setup.on

    def view(self, orders: Annotated[int, Meta(ge=0)] = 50, squad_orders: bool = True) -> TeamsView:
        """The teams as they stand, or as they last played.

        `orders` is how many of the latest to list. `squad_orders` only rebuild the squads after a balance.
        """
        lineup = self._lineup()
        members, match = lineup.members, lineup.match or self._history.current
        teams = {team: lineup.of(team) for team in lineup.teams}
        sizes = [len(team) for team in teams.values()]
        players = [member.number for member in members]
        skills = self._skills.skills(players)
        team_skills = [[skills[member.number] for member in team] for team in teams.values()]
        still_open = [order for own in self._orders.open.values() for order in own]
        latest = self._latest_orders(orders, squad_orders)
        return TeamsView(
            teams={team: [member.key for member in own] for team, own in teams.items()},
            balanced=not players_needed(sizes, self._setup.settings.balance_threshold),
            game=self._history.game,
            team_names=dict(match.team_names),
            unassigned=[member.key for member in members if member.team not in teams],
            squads={team: _squads(own) for team, own in teams.items()},
            clans=self._clans(members),
            players={
                member.key: self._player(member, lineup.figures, skills[member.number]) for member in members
            },
            skill_gap=round(skill_gap(*team_skills), 2) if teams else None,
            skill_source=self._skills.source(players),
            round=self._round(),
            pending=[self._order(order) for order in sorted(still_open, key=lambda order: order.version)],
            orders=[self._order(order) for order in latest if order.status != "released"],
            balancer=self._balancer(),
            settings=self._public_settings() if self._setup.on else None,
            from_match=lineup.match.number if lineup.match else None,
            win_chance=self._win_chance(lineup),
        )

    def _latest_orders(self, count: int, squad_orders: bool) -> list[Order]:
        newest_first = reversed(self._orders.all)
        wanted = (each for each in newest_first if squad_orders or each.move.reason not in SQUAD_REASONS)
        return list(islice(wanted, count))[::-1]

    def left_out(self) -> str | None:
        if len(self._latest_orders(_LIVE_ORDERS, squad_orders=False)) == len(self._orders.all):
            return None
        return "Earlier orders, and those that only rebuild squads, are not listed."

    def _win_chance(self, lineup: Lineup) -> dict[str, float] | None:
        teams = [[member.number for member in lineup.of(team)] for team in lineup.teams]
        if not (careers := self._skills.careers(player for team in teams for player in team)):
            return None
        first = round(win_chance(*([careers.get(player, Rating()) for player in team] for team in teams)), 3)
        return dict(zip(lineup.teams, (first, round(1 - first, 3)), strict=True))

    def _lineup(self) -> Lineup:
        """The last match's teams once they have broken up. With the balancer on, all must have left."""
        now = Lineup(self._setup.teams, list(self._roster.present.values()), self._rounds.current)
        sizes = self._orders.sizes(with_orders=False).values()
        live = self._history.live
        is_over = live is None or not (live.has_content or all(sizes))
        if now.teams and (not any(sizes) or (is_over and not self._setup.on)):
            last = last_lineup(self._history, self._roster)
            if last and last.placing != now.placing:
                return last
        return now

    def _public_settings(self) -> Json:
        """The settings without their lists of names, since whoever knows an admin's name can take it."""
        settings = plain_data(self._setup.settings)
        return {name: value for name, value in settings.items() if name not in NAME_LISTS}

    def _clans(self, present: list[Member]) -> dict[str, list[str]]:
        clans: dict[str, list[str]] = {}
        for member in present:
            if tag := self._setup.clan_of(member):
                clans.setdefault(tag, []).append(member.key)
        return {tag: members for tag, members in clans.items() if len(members) > 1}

    def _player(self, member: Member, figures: Round, skill: float) -> PlayerRow:
        stats = figures.stats_of(member, self.state.now_ms)
        switch = self._orders.switches.get(member.number)
        career = self._skills.careers([member.number]).get(member.number)
        return PlayerRow(
            name=member.label,
            team=member.team,
            squad=squad_of(member.squad),
            clan=self._setup.clan_of(member),
            score=stats.score,
            kills=stats.kills,
            deaths=stats.deaths,
            kdr=round(stats.kdr, 2),
            spm=round(stats.spm, 2),
            kpm=round(stats.kpm, 2),
            joined_at_ms=stats.joined_at_ms,
            skill=round(skill, 2),
            last_switch=switch,
            career_rating=career.points if career else None,
        )

    def _round(self) -> RoundSummary:
        current, result = self._rounds.current, self._rounds.result
        return RoundSummary(
            number=self._rounds.ended_on_map + (current.end_ms is None),
            start_ms=current.start_ms,
            end_ms=current.end_ms,
            last_winner=result.winner if result else None,
            streak=result.streak if result else 0,
        )

    def _order(self, order: Order) -> OrderRow:
        move = order.move
        return OrderRow(
            version=order.version,
            at_ms=move.at_ms,
            player=self._roster.key(move.player),
            name=self._roster.member(move.player).label,
            from_team=move.from_team,
            team=move.team,
            squad=move.squad,
            reason=move.reason,
            asked_by=move.asked_by,
            by=self._roster.key(move.by) if move.by else None,
            passed_over=[
                PassedOverRow(self._roster.key(each.player), each.reason) for each in move.passed_over
            ],
            why=reason_of(move, self.state),
            status=order.status,
            closed_at_ms=order.closed_at_ms,
        )

    def _balancer(self) -> BalancerSummary:
        activity, due_ms = self._activity()
        plan = self._cycle.last_plan
        return BalancerSummary(activity, due_ms, plan_in_words(plan, self.state) if plan else None)

    def _activity(self) -> tuple[Activity, int | None]:
        """What the balancer is doing, and when it acts next."""
        if not self._setup.on:
            return "off", None
        if self._rounds.balance_due_ms is not None:
            return "round_wait", self._rounds.balance_due_ms
        if self._cycle.countdown:
            return "warning", self._cycle.countdown.ends_at_ms
        if not self._setup.settings.balance_live:
            return "stopped", None
        return "given_up" if self._cycle.has_given_up else "waiting", self._cycle.next_check_ms()


def _squads(members: list[Member]) -> dict[str, list[str]]:
    squads: dict[str, list[str]] = {}
    for member in members:
        if squad := squad_of(member.squad):
            squads.setdefault(str(squad), []).append(member.key)
    return dict(sorted(squads.items(), key=lambda item: (len(item[0]), item[0])))


DISPLAY = Display(
    Teams,
    "Teams",
    {"teams": lambda view: by_account(view.players, "last_switch"), "moves": lambda view: view.orders},
    layout,
    live_options={"orders": _LIVE_ORDERS, "squad_orders": False},
    left_out=Teams.left_out,
    export_options={"orders": sys.maxsize},
    always_exported=True,
)
