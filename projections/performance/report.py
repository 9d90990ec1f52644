"""The `performance` view, and how it is shown."""

from collections.abc import Iterator
from copy import copy
from typing import Annotated

from msgspec import UNSET, Struct, UnsetType

from matchlog.engine.display import Block, Column, Display, Table, Text, by_account, columns_of, flag
from matchlog.engine.state import Projection, State
from matchlog.engine.words import clock
from matchlog.projections.performance.formulas import Facts, Score
from matchlog.projections.performance.reasons import reasons
from matchlog.projections.performance.scores import Scores
from matchlog.projections.roster import Roster

NOBODY = "Nobody has a score at this point: it takes a start_level, or a part in a match."
_RATINGS = {1: "low", 2: "medium", 3: "high"}


class ScoreRow(Struct):
    name: Annotated[str, Column("Player")]
    total: Annotated[float, Column("Total")]
    rating: Annotated[int, Column("Rating")]
    modifiers: dict[str, float]
    no_input: list[str]
    starting_value: float
    threshold_medium: float
    threshold_high: float
    forced: bool
    over: Annotated[bool, flag("over")]
    elapsed_ms: int
    game: str | None
    facts: Facts
    match_mean: Annotated[float | None, Column("Mean")] = None
    """The total, averaged over the player's time in the match. A level has none."""
    reasons: dict[str, str] | UnsetType = UNSET


class _BreakdownRow(Struct):
    modifier: Annotated[str, Column("Modifier")]
    points: Annotated[str, Column("Points", numeric=True)]
    why: Annotated[str | None, Column("Why")] = None


class Performance(Projection):
    name = "performance"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self._roster = state[Roster]
        self._scores = state[Scores]

    def in_use(self) -> bool:
        return self._scores.is_on and bool(self._scores.facts)

    def view(self, player: str | int | None = None, breakdown: bool = False) -> dict[str, ScoreRow]:
        """The scores by account. `player` is one account, which `--set` may have read as a number."""
        if player is None:
            players = list(self._scores.facts)
        else:
            players = [member.number] if (member := self._roster.find(str(player))) else []
        explained = breakdown or self._scores.settings.debug > 0
        return {
            self._roster.key(each): self._row(each, score, explained)
            for each in players
            if (score := self._scores.score(each))
        }

    def _row(self, player: int, score: Score, explained: bool) -> ScoreRow:
        now_ms = self.state.now_ms
        return ScoreRow(
            name=self._roster.member(player).label,
            total=score.total(now_ms),
            rating=score.rating(now_ms),
            modifiers=score.modifiers(now_ms),
            no_input=[name for name, term in score.terms.items() if term is None],
            starting_value=score.settings.starting_value,
            threshold_medium=score.settings.threshold_medium,
            threshold_high=score.settings.threshold_high,
            forced=score.forced > 0,
            over=score.facts.ended_at_ms is not None,
            elapsed_ms=score.facts.elapsed_ms(now_ms),
            game=self._scores.game,
            facts=copy(score.facts),
            match_mean=self._scores.means[player].at(score, now_ms) if score.facts.match else None,
            reasons=reasons(score, now_ms) if explained else UNSET,
        )


def spaced(modifier: str) -> str:
    return modifier.replace("_", " ")


def _layout(view: dict[str, ScoreRow]) -> Iterator[Block]:
    """A breakdown for each player where the view has the reasons, and otherwise one table for all."""
    rows = sorted(view.values(), key=lambda row: (-(row.facts.match or 0), -(row.match_mean or row.total)))
    if breakdowns := [_breakdown(row, row.reasons) for row in rows if row.reasons is not UNSET]:
        yield from breakdowns
        return
    computed = [Column("In", value=_level, detail=True), Column("Modifiers", value=_in_effect)]
    yield Table(
        "Performance", rows, columns_of(ScoreRow, first=("name", "match_mean")) + computed, empty=NOBODY
    )
    if rows and (unfed := [name for name in rows[0].no_input if all(name in row.no_input for row in rows)]):
        yield Text(f"No input: {', '.join(map(spaced, unfed))}.", "soft")
    if any((row.facts.match or 0) > 1 for row in rows):
        yield Text("This is each player's last match. The view performance_matches has every match.", "soft")
    if any(row.forced for row in rows):
        yield Text("The rating is set by force_value.", "warning")


def _in_effect(row: ScoreRow) -> str:
    largest_first = sorted(row.modifiers.items(), key=lambda pair: -abs(pair[1]))
    return ", ".join(f"{spaced(name)} {value:+.2f}" for name, value in largest_first if value)


def _level(row: ScoreRow) -> str:
    level = f"match {row.facts.match}" if row.facts.match else f"attempt {row.facts.attempt}"
    return f"{level}, {'over after ' if row.over else ''}{clock(row.elapsed_ms)}"


def _breakdown(row: ScoreRow, why: dict[str, str]) -> Table:
    lines = [_BreakdownRow("Starting value", f"{row.starting_value:.2f}")]
    for name, value in row.modifiers.items():
        points = "-" if name in row.no_input else f"{value:+.2f}" if value else "0.00"
        lines.append(_BreakdownRow(spaced(name).capitalize(), points, why.get(name, "no input")))
    scale = f"rating 2 from {row.threshold_medium:g}, 3 from {row.threshold_high:g}"
    lines.append(
        _BreakdownRow(
            "Total", f"{row.total:.2f}", "the rating is set by force_value" if row.forced else scale
        )
    )
    if row.match_mean is not None:
        lines.append(_BreakdownRow("Match mean", f"{row.match_mean:.2f}", "the total over the time played"))
    return Table(f"{row.name}: rating {row.rating} ({_RATINGS[row.rating]}), {_level(row)}", lines)


DISPLAY = Display(
    Performance,
    "Performance",
    {"performance": lambda view: by_account(view, "facts", "reasons")},
    _layout,
    always_exported=True,
)
