"""Records, points and tie-breaks."""

from collections.abc import Callable, Iterable, Mapping
from itertools import groupby
from math import fsum

from msgspec import Struct

from matchlog.engine.events.competition import FIRST_RULES, Entrant, Options, TieBreak
from matchlog.projections.competition.games import Game, forfeit_points

TiedBlocks = list[list[Entrant]]
"""Entrants, best first. Those in one block are tied."""

# Sums of points such as 0.1 must tie where they would on paper.
_DIGITS = 6


class Record(Struct):
    """One entrant's results. `wins` leaves out byes."""

    wins: int = 0
    draws: int = 0
    losses: int = 0
    byes: int = 0
    score_for: int | float = 0
    score_against: int | float = 0
    points: float = 0
    opponents: list[Entrant] = []
    earned: list[float] = []
    """The points won against each of `opponents`."""

    @property
    def tally(self) -> tuple[int, int]:
        """Wins and losses as the Swiss bracket counts them."""
        return self.wins + self.byes, self.losses

    @property
    def margin(self) -> int:
        return self.wins + self.byes - self.losses


def tied_blocks(entrants: Iterable[Entrant], merit: Callable[[Entrant], float]) -> TiedBlocks:
    merits = {entrant: merit(entrant) for entrant in entrants}
    ranked = sorted(merits, key=merits.__getitem__, reverse=True)
    return [list(block) for _, block in groupby(ranked, merits.__getitem__)]


class LeagueTable:
    def __init__(
        self, seeds: Mapping[Entrant, int], games: Iterable[Game], options: Options, rules: int
    ) -> None:
        self.records = {entrant: Record() for entrant in seeds}
        self._seeds = seeds
        self._options = options
        self._rules = rules
        for game in games:
            self._count(game)
        bye = options.win_points if options.bye_points is None else options.bye_points
        for record in self.records.values():
            record.points = round(fsum(record.earned) + record.byes * bye, _DIGITS)

    def _count(self, game: Game) -> None:
        result = game.result
        (first, second) = game.sides
        if result is None or first is None:
            return
        if second is None:
            self.records[first].byes += 1
            return
        for side, entrant, opponent in ((0, first, second), (1, second, first)):
            record = self.records[entrant]
            record.opponents.append(opponent)
            if result.winner == entrant:
                record.wins += 1
                record.earned.append(self._options.win_points)
            elif result.winner is None and not result.forfeit:
                record.draws += 1
                record.earned.append(self._options.draw_points)
            else:
                record.losses += 1
                record.earned.append(0)
            if result.score:
                record.score_for = round(record.score_for + result.score[side], _DIGITS)
                record.score_against = round(record.score_against + result.score[1 - side], _DIGITS)
            elif result.forfeit and result.winner is None and self._rules != FIRST_RULES:
                record.score_against += forfeit_points(game.best_of, self._options)

    def tie_break(self, name: TieBreak, entrant: Entrant, tied: frozenset[Entrant] = frozenset()) -> float:
        """An entrant's figure in one tie-break. Higher is better."""
        record = self.records[entrant]
        match name:
            case "head_to_head":
                against = zip(record.opponents, record.earned, strict=True)
                return round(fsum(points for opponent, points in against if opponent in tied), _DIGITS)
            case "score_difference":
                return round(record.score_for - record.score_against, _DIGITS)
            case "score_for":
                return record.score_for
            case "wins":
                return record.wins
            case "opponent_points":
                return round(fsum(self.records[opponent].points for opponent in record.opponents), _DIGITS)
            case "difficulty":
                return sum(self.records[opponent].margin for opponent in record.opponents)
            case "seed":
                return -self._seeds[entrant]

    def blocks(self, by_margin: bool = False, tie_breaks: Iterable[TieBreak] | None = None) -> TiedBlocks:
        """The ranking by points, or by wins less losses. A tie-break sees only those who are still level."""
        records = self.records
        blocks = tied_blocks(
            records, lambda each: records[each].margin if by_margin else records[each].points
        )
        for name in self._options.tie_breaks if tie_breaks is None else tie_breaks:
            blocks = [part for block in blocks for part in self._split_by(name, block)]
        return blocks

    def _split_by(self, name: TieBreak, block: list[Entrant]) -> TiedBlocks:
        tied = frozenset(block)
        return (
            tied_blocks(block, lambda entrant: self.tie_break(name, entrant, tied))
            if len(block) > 1
            else [block]
        )

    def order(self) -> list[Entrant]:
        """The entrants, best first. A tie that is left goes to the better seed."""
        return [entrant for block in self.blocks() for entrant in block]
