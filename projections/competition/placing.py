"""Places and prizes."""

from collections.abc import Iterator
from math import fsum, inf
from typing import NamedTuple

from matchlog.engine.events.competition import Entrant
from matchlog.projections.competition.bracket import Bracket
from matchlog.projections.competition.league_table import LeagueTable, TiedBlocks, tied_blocks
from matchlog.projections.competition.model import Competition


class Placing(NamedTuple):
    """An entrant's place, the `prize` for it, and whether the entrant is `out` of a knockout."""

    entrant: Entrant
    place: int
    prize: float
    out: bool


def placings(competition: Competition, table: LeagueTable | None = None) -> list[Placing]:
    """Every entrant's place as things stand. The disqualified come last, and win nothing."""
    reached: dict[Entrant, float] = {}
    if competition.bracket:
        reached = _reached(competition, competition.bracket)
        blocks = tied_blocks(competition.seeds, reached.__getitem__)
    else:
        blocks = (table or competition.table()).blocks(by_margin=competition.format == "swiss_bracket")
    barred = {entrant: None for entrant, event in competition.withdrawn.items() if event.disqualified}
    blocks = [[entrant for entrant in block if entrant not in barred] for block in blocks] + [list(barred)]
    # Where the last two both forfeit, nobody is first and the first prize is not paid.
    is_vacant = bool(reached) and inf not in reached.values()
    prizes = (0.0, *competition.options.prizes[1:]) if is_vacant else competition.options.prizes
    rows = []
    for block, above, place in places(blocks, competition):
        prize = fsum(prizes[above : above + len(block)]) / len(block)
        rows += [
            Placing(
                entrant,
                max(place, 1 + is_vacant),
                0.0 if entrant in barred else prize,
                reached.get(entrant, inf) < inf,
            )
            for entrant in block
        ]
    return rows


def places(blocks: TiedBlocks, competition: Competition) -> Iterator[tuple[list[Entrant], int, int]]:
    """Each block, how many stand above it, and its place: the best of the block, or for rstt the worst."""
    above = 0
    for block in filter(None, blocks):
        yield block, above, above + (len(block) if competition.options.compat else 1)
        above += len(block)


def _reached(competition: Competition, bracket: Bracket) -> dict[Entrant, float]:
    """The round in which each entrant went out: below 0 for a group, and infinity while still in."""
    reached = dict.fromkeys(competition.seeds, inf)
    for group in range(1, len(competition.groups) + 1):
        if (qualified := competition.qualified(group)) is not None:
            out = [each for each in competition.group_table(group).order() if each not in qualified]
            reached |= {entrant: -index for index, entrant in enumerate(out, 1)}
    for slot in bracket.slots:
        if (game := competition.games.get(slot.game)) is None:
            continue
        for side in filter(None, game.sides):
            if slot.part == "third_place":
                reached[side] = slot.round - (0.25 if side == game.winner else 0.5)
            elif game.result is None or side == game.winner or (game.winner and slot.drops_to):
                reached[side] = inf
            else:
                reached[side] = slot.drops_to if slot.drops_to and slot.part == "upper" else slot.round
    return reached
