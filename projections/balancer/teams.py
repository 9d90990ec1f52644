"""The `teams` view."""

from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import asdict

from matchlog.engine.events.balancer_settings import NAME_LISTS
from matchlog.engine.state import Projection, State, plain_data
from matchlog.projections.balancer.live_cycle import LiveBalanceCycle, players_needed
from matchlog.projections.balancer.messages import plan_in_words, reason_of
from matchlog.projections.balancer.orders import Order, Orders
from matchlog.projections.balancer.rounds import Rounds
from matchlog.projections.balancer.setup import Setup, squad_of
from matchlog.projections.balancer.skills import Skills, skill_gap
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.roster import Member, Roster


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

    def view(self, orders: Annotated[int, Meta(ge=0)] = 50) -> dict[str, Any]:
        """`teams` and `balanced` are as the game has reported them. `orders` is how many to list."""
        setup, present = self._setup, list(self._roster.present.values())
        teams = {team: [member for member in present if member.team == team] for team in setup.teams}
        skills = self._skills.skills(self._roster.present)
        by_team = [[skills[member.number] for member in members] for members in teams.values()]
        still_open = sorted(
            (each for own in self._orders.open.values() for each in own), key=lambda o: o.version
        )
        latest = self._orders.all[-orders:] if orders else []
        return {
            "teams": {team: [member.key for member in members] for team, members in teams.items()},
            "balanced": not players_needed(list(map(len, teams.values())), setup.settings.balance_threshold),
            "game": self._history.game,
            "team_names": dict(self._history.current.team_names),
            "unassigned": [member.key for member in present if member.team not in teams],
            "squads": {team: _squads(members) for team, members in teams.items()},
            "clans": self._clans(present),
            "players": {member.key: self._player(member, skills[member.number]) for member in present},
            "skill_gap": round(skill_gap(*by_team), 2) if by_team else None,
            "skill_source": self._skills.source,
            "round": self._round(),
            "pending": [self._order(order) for order in still_open],
            "orders": [self._order(order) for order in latest if order.status != "released"],
            "balancer": self._balancer(),
            "settings": self._settings() if setup.on else None,
        }

    def _settings(self) -> Any:
        """Anyone may read a view, and whoever knows an admin's name can take it."""
        settings = asdict(self._setup.settings)
        return plain_data({name: value for name, value in settings.items() if name not in NAME_LISTS})

    def _clans(self, present: list[Member]) -> dict[str, list[str]]:
        clans: dict[str, list[str]] = {}
        for member in present:
            if tag := self._setup.clan_of(member):
                clans.setdefault(tag, []).append(member.key)
        return {tag: members for tag, members in clans.items() if len(members) > 1}

    def _player(self, member: Member, skill: float) -> dict[str, Any]:
        row = asdict(self._rounds.current.row(member, self.state.now_ms)) | {"skill": skill}
        switch = self._orders.switches.get(member.number)
        return {
            "name": member.label,
            "team": member.team,
            "squad": squad_of(member.squad),
            "clan": self._setup.clan_of(member),
            **{name: round(value, 2) for name, value in row.items() if name != "player"},
            "last_switch": switch and asdict(switch),
        }

    def _round(self) -> dict[str, Any]:
        current, result = self._rounds.current, self._rounds.result
        return {
            "number": self._rounds.ended_on_map + (current.end_ms is None),
            "start_ms": current.start_ms,
            "end_ms": current.end_ms,
            "last_winner": result and result.winner,
            "streak": result.streak if result else 0,
        }

    def _order(self, order: Order) -> dict[str, Any]:
        move, key = order.move, self._roster.key
        return {
            "version": order.version,
            "at_ms": move.at_ms,
            "player": key(move.player),
            "name": self._roster.member(move.player).label,
            **{name: getattr(move, name) for name in ("from_team", "team", "squad", "reason", "asked_by")},
            "by": move.by and key(move.by),
            "passed_over": [{"player": key(each.player), "reason": each.reason} for each in move.passed_over],
            "why": reason_of(move, self.state),
            "status": order.status,
            "closed_at_ms": order.closed_at_ms,
        }

    def _balancer(self) -> dict[str, Any]:
        cycle, round_due_ms = self._cycle, self._rounds.balance_due_ms
        if not self._setup.on:
            state, due_ms = "off", None
        elif round_due_ms is not None:
            state, due_ms = "round_wait", round_due_ms
        elif cycle.countdown:
            state, due_ms = "warning", cycle.countdown.ends_at_ms
        elif not self._setup.settings.balance_live:
            state, due_ms = "stopped", None
        else:
            state, due_ms = "given_up" if cycle.has_given_up else "waiting", cycle.next_check_ms()
        last_plan = cycle.last_plan and plan_in_words(cycle.last_plan, self.state)
        return {"state": state, "due_ms": due_ms, "last_plan": last_plan}


def _squads(members: list[Member]) -> dict[str, list[str]]:
    squads: dict[str, list[str]] = {}
    for member in members:
        if squad := squad_of(member.squad):
            squads.setdefault(str(squad), []).append(member.key)
    return dict(sorted(squads.items(), key=lambda item: (len(item[0]), item[0])))
