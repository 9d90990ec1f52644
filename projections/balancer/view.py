"""What the `teams` view holds, and how it is shown."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Struct

from matchlog.engine.display import Block, Column, Table, Text, Tone, columns_of
from matchlog.engine.state import Json
from matchlog.engine.words import clock
from matchlog.projections.balancer.messages import chances_in_words
from matchlog.projections.balancer.orders import OrderStatus, Switch

Activity = Literal["off", "stopped", "waiting", "warning", "round_wait", "given_up"]

_ACTIVITIES: dict[Activity, str] = {
    "off": "is off",
    "stopped": "does no live checks",
    "waiting": "is watching",
    "warning": "is warning the players",
    "round_wait": "is waiting after the round",
    "given_up": "is waiting for the teams to change, since its plans changed nothing",
}
_STATUS_TONES: dict[OrderStatus, Tone] = {
    "done": "good",
    "pending": "warning",
    "waiting": "warning",
    "failed": "bad",
    "expired": "bad",
}


class PlayerRow(Struct):
    name: Annotated[str, Column("Player")]
    team: str | None
    squad: Annotated[int | str, Column("Squad", lambda squad: squad or None)]
    clan: Annotated[str | None, Column("Clan", detail=True)]
    score: Annotated[int, Column("Score", detail=True)]
    kills: Annotated[int, Column("Kills", detail=True)]
    deaths: Annotated[int, Column("Deaths", detail=True)]
    kdr: Annotated[float, Column("KDR", detail=True)]
    spm: Annotated[float, Column("SPM", detail=True)]
    kpm: Annotated[float, Column("KPM", detail=True)]
    joined_at_ms: int
    skill: Annotated[float, Column("Skill", lambda skill: round(skill) if skill >= 100 else skill)]
    last_switch: Switch | None
    career_rating: Annotated[float | None, Column("Career", round)]


class PassedOverRow(Struct):
    player: str
    reason: str


class OrderRow(Struct):
    version: int
    at_ms: Annotated[int, Column("Time", clock)]
    player: str
    name: Annotated[str, Column("Player")]
    from_team: str
    team: Annotated[str, Column("Team")]
    squad: Annotated[int | str, Column("Squad", lambda squad: squad or None, detail=True)]
    reason: str
    asked_by: str
    by: str | None
    passed_over: list[PassedOverRow]
    why: Annotated[str, Column("Why")]
    status: Annotated[OrderStatus, Column("Status", lambda word: Text(word, _STATUS_TONES.get(word, "soft")))]
    closed_at_ms: int | None


class RoundSummary(Struct):
    number: int
    start_ms: int
    end_ms: int | None
    last_winner: str | None
    streak: int


class BalancerSummary(Struct):
    state: Activity
    due_ms: int | None
    last_plan: str | None


class TeamsView(Struct):
    """Players are listed by account. `teams` and `balanced` are as the game has reported them."""

    teams: dict[str, list[str]]
    balanced: bool
    game: str | None
    team_names: dict[str, str]
    unassigned: list[str]
    squads: dict[str, dict[str, list[str]]]
    clans: dict[str, list[str]]
    players: dict[str, PlayerRow]
    skill_gap: float | None
    skill_source: str
    round: RoundSummary
    pending: list[OrderRow]
    orders: list[OrderRow]
    balancer: BalancerSummary
    settings: Json | None
    from_match: int | None
    """Set where the teams and their figures are those of a match that is over."""
    win_chance: dict[str, float] | None
    """Each team's, from career ratings. None if no player in a team has one."""


def layout(view: TeamsView) -> Iterator[Block]:
    def by_squad(accounts: list[str]) -> list[PlayerRow]:
        return sorted((view.players[each] for each in accounts), key=lambda row: str(row.squad).zfill(9))

    if view.from_match:
        yield Text(f"The teams that played last, with their figures in match {view.from_match}.")
    if view.teams and not any(view.teams.values()):
        first, second = view.teams
        yield Text(
            f"Nobody is in team {first} or {second}. A player who joins or moves to one is listed here."
        )
    elif view.teams:
        sizes = " against ".join(str(len(accounts)) for accounts in view.teams.values())
        figures = f"{sizes}, skill gap {view.skill_gap:.1f}% (by {view.skill_source})"
        yield Text(f"Balanced: {figures}", "good") if view.balanced else Text(f"UNBALANCED: {figures}", "bad")
    else:
        yield Text("This mode has no teams. A match in a team mode would fill this view.", "strong")
    if view.win_chance:
        playing = [view.players[account] for accounts in view.teams.values() for account in accounts]
        rated = sum(row.career_rating is not None for row in playing)
        chances = chances_in_words(next(iter(view.win_chance.values())))
        yield Text(
            f"Chance of winning: {chances}, by the career ratings of {rated} of {len(playing)} players."
        )
    balancer = view.balancer
    due = "" if balancer.due_ms is None else f", and acts at {clock(balancer.due_ms)}"
    number = "" if view.from_match else f"Round {view.round.number}. "
    yield Text(f"{number}The balancer {_ACTIVITIES[balancer.state]}{due}.")
    if balancer.last_plan:
        yield Text(balancer.last_plan, "soft")
    for team, accounts in view.teams.items():
        yield Table(view.team_names.get(team, f"Team {team}"), by_squad(accounts), side=lambda row: row.team)
    yield Table("In no team", by_squad(view.unassigned))
    yield Table("Latest orders", view.orders[::-1], columns_of(OrderRow, last=("why",)))
