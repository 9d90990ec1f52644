"""What the id Tech 3 reader keeps from line to line."""

from msgspec import Struct

from matchlog.games.reader import Memory


class HeldKill(Struct):
    """A `MOD_SUICIDE` line. Only the next line tells a real suicide from a team change or a kick."""

    slot: int
    killer: int | None
    victim: int
    line: int


class Touch(Struct):
    """A player touched their own team's flag."""

    player: int
    team: str
    line: int


class Flag(Struct):
    """A flag that is away from its base."""

    carrier: int | None = None
    dropped_at_ms: int = 0
    doubt: Touch | None = None


class IdTech3Memory(Memory):
    slots: dict[int, int] = {}
    carried: dict[int, int] = {}
    """Slots of the game before, whose players have not connected again yet."""
    map: str | None = None
    mode: str | None = None
    opened: bool = False
    started_ms: int = 0
    began_ms: int = 0
    """When a player last entered the field."""
    warmup: bool = False
    after_warmup: bool = False
    exited: bool = False
    held: HeldKill | None = None
    telefrags: tuple[int, int] | None = None
    """The slot and count of the telefrags in the lines just before."""
    restored: bool = False
    head_hits: dict[int, int] = {}
    """Each victim whose last hit was to the head, with the attacker."""
    flags: dict[str, Flag] = {}
    doubts: list[Touch] = []
    last_touch: Touch | None = None
    captures: dict[str, int] = {}
    capture_limit: int = 0
