"""What the Half-Life reader keeps from line to line."""

from matchlog.engine.events.base import Personal
from matchlog.games.reader import Memory


class HalfLifeMemory(Memory):
    userids: dict[int, int] = {}
    health: dict[int, int] = {}
    bombed: dict[int, int] = {}
    """When each player last died to the bomb."""
    feigned: int | None = None
    """The victim of the last kill line, if that was feigned."""
    stats_columns: list[str] = []

    usual_sides: dict[int, str] = {}
    crossed_ms: dict[int, int | None] = {}
    """Players now opposite their usual side, and since when; None if no line said so."""
    team_names: dict[str, Personal] = {}

    map: str | None = None
    mode: str | None = None
    ended_ms: int | None = None
    played: bool = False
    warmup: bool = False
    rounds: int = 0
    round_open: bool = False
    stage_won: bool = False
    restart_pending: bool = False
    restoring: bool = False
    won_ms: int | None = None
    captured_ms: int | None = None
    score: dict[str, int] = {}
    score_before_round: dict[str, int] = {}
    claimed_since_win: bool = False
