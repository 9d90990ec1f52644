"""Sending winners and losers on through a bracket. A result and its correction take the same path."""

from collections import defaultdict
from collections.abc import Iterable
from heapq import heappop, heappush

from msgspec.structs import replace

from matchlog.engine.events.competition import (
    Change,
    GamesVoided,
    Pair,
    Pairing,
    Result,
    RoundPaired,
    WalkoversAwarded,
)
from matchlog.projections.competition.bracket import Bracket, Slot
from matchlog.projections.competition.games import Game, new_game
from matchlog.projections.competition.model import UNKNOWN, Competition


def walkover(competition: Competition, game: Game) -> Result | None:
    """The result of an unplayed game from which a side has withdrawn."""
    if game.result or competition.withdrawn.keys().isdisjoint(game.sides):
        return None
    present = [side for side in game.sides if side not in competition.withdrawn]
    winner = present[0] if present else None
    score = None if competition.has_first_rules else game.forfeit_score(winner, competition.options)
    return Result(game.number, winner, score, forfeit=True)


def fed_by(bracket: Bracket, games: Iterable[int]) -> set[int]:
    """The slots whose sides these games decide."""
    slots: set[int] = set()
    from_groups = False
    for number in games:
        if slot := bracket.by_game.get(number):
            slots.update(bracket.followers.get(slot.index, ()))
        elif not from_groups:
            from_groups = True
            slots.update(bracket.entries)
    return slots


class BracketUpdate:
    """Brings later games up to date. Byes and walkovers go first, so a game that ends up the same stays."""

    def __init__(self, competition: Competition, bracket: Bracket) -> None:
        self._competition = competition
        self._bracket = bracket
        self._pending: dict[int, Game | None] = {}
        self._voided: list[int] = []
        self._paired: dict[int, list[Pairing]] = defaultdict(list)
        self._awarded: list[Result] = []

    def through(self, slots: Iterable[int]) -> list[Change]:
        queue = sorted(slots)
        last = -1
        while queue:
            index = heappop(queue)
            if index != last and self._review(self._bracket.slots[index]):
                for follower in self._bracket.followers.get(index, ()):
                    heappush(queue, follower)
            last = index
        name = self._competition.name
        events: list[Change] = [GamesVoided(name, tuple(self._voided))] if self._voided else []
        events += [RoundPaired(name, round, tuple(games)) for round, games in self._paired.items()]
        return [*events, WalkoversAwarded(name, tuple(self._awarded))] if self._awarded else events

    def _review(self, slot: Slot) -> bool:
        """Updates a slot's game, and says whether the games that it feeds may have changed."""
        number = slot.game
        sides = self._sides(slot)
        before = self._competition.games.get(number)
        if (before and before.sides) == sides:
            return False
        if sides:
            self._paired[slot.round].append(Pairing(number, sides, slot.best_of))
        if before and before.sides[::-1] == sides:
            self._pending[number] = before.turned_round()
            return True
        if before:
            self._voided.append(number)
        game = sides and new_game(number, slot.round, sides, slot.best_of)
        if game and (result := walkover(self._competition, game)):
            self._awarded.append(result)
            game = replace(game, result=result)
        self._pending[number] = game
        return bool(before or (game and game.result))

    def _sides(self, slot: Slot) -> Pair | None:
        """The sides of a slot's game, or None while it cannot be played."""
        first = self._competition.occupant(slot.sources[0], self._pending)
        second = self._competition.occupant(slot.sources[1], self._pending)
        if UNKNOWN in (first, second):
            return None
        if slot.is_reset:
            number = self._bracket.slots[slot.sources[0].number].game
            final = self._pending.get(number) or self._competition.games[number]
            # The upper bracket's champion is the grand final's second side.
            if second is None or second != final.sides[1]:
                return None
        return (second, None) if first is None else (first, second)
