"""The types of the `scoreboard` and `matches` views. A team is keyed by the side that it holds last."""

from typing import Literal

from msgspec import Struct, field

from matchlog.projections.matches.result import Decider, Verdict

Weight = Literal["high", "medium", "low"]


class Finding(Struct):
    """Something for a referee to look at. `weight` says how much it bears on the result."""

    code: str
    message: str
    line: int | None
    version: int | None
    weight: Weight = "medium"


class Figures(Struct, kw_only=True):
    """A player's figures. One that the log cannot support is None."""

    kills: int
    deaths: int
    suicides: int
    team_kills: int
    assists: int | None
    damage: int | None
    headshots: int | None
    score: int | None


class TeamPart(Figures):
    """What a player did for one team."""

    team: str


class PlayerRow(Figures):
    """`server` holds the server's last claims. `by_team` is set for a player who changed teams."""

    name: str
    account: str
    team: str | None
    bot: bool
    left: bool
    server: dict[str, int] | None
    by_team: list[TeamPart] | None


class Standing(Struct):
    number: int
    game: str | None
    map: str | None
    mode: str | None
    complete: bool
    end_reason: str | None
    verdict: Verdict
    winner: str | None
    decided_by: Decider | None
    score: dict[str, int] | None
    server_score: dict[str, int] | None
    team_names: dict[str, str] | None
    rounds_played: int
    players: list[PlayerRow]

    @property
    def is_draw(self) -> bool:
        """A match can also lack a winner because the log does not tell who won."""
        points = self.server_score if self.verdict == "claimed" else self.score
        return self.complete and self.winner is None and (len(points or ()) > 1 or self.end_reason == "draw")


class Award(Struct):
    """What the last ruling that decides something says."""

    void: bool
    winner: str | None


class ScoreboardView(Standing):
    warmup: bool
    ruling: Award | None


class Located(Struct):
    version: int
    at_ms: int
    line: int | None


class RoundRow(Located):
    """`winner` is the side at the time of the round."""

    number: int
    winner: str | None
    winner_name: str | None
    winner_final_side: str | None
    reason: str | None
    scored: bool
    duration_ms: int | None
    server_score: dict[str, int] | None


class Incident(Located):
    """Something around the play, with the player that it concerns."""

    name: str | None
    account: str | None


class ChangeRow(Incident):
    change: str
    before: str | None = field(name="from")
    after: str | None = field(name="to")
    reason: str | None


class PauseRow(Incident):
    kind: str
    team: str | None
    duration_ms: int | None


class AdminRow(Incident):
    action: str
    value: str | None
    by: str | None


class RulingRow(Located):
    by: str | None
    reason: str | None
    winner: str | None
    void: bool


class NotCounted(Struct):
    """The play of warm-up and of false starts."""

    kills: int
    rounds: int


class MatchReport(Standing):
    local_time: str | None
    start: Located
    end: Located | None
    not_counted: NotCounted
    rounds: list[RoundRow]
    side_swaps: list[Located]
    changes: list[ChangeRow]
    pauses: list[PauseRow]
    admin_actions: list[AdminRow]
    rulings: list[RulingRow]
    findings: list[Finding]


class MatchesView(Struct):
    """`findings` are those that belong to no match."""

    game: str | None
    matches: list[MatchReport]
    findings: list[Finding]
