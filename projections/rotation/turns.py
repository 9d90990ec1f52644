"""The order in which players wait."""

from collections import Counter

from msgspec import Struct, field


class Line(Struct):
    """The waiting players in order. No step walks the line, so a join costs the same in any lobby."""

    played: dict[int, int] = {}
    players_by_played: Counter[int] = field(default_factory=Counter)

    def __contains__(self, player: int) -> bool:
        return player in self.played

    def __len__(self) -> int:
        return len(self.played)

    @property
    def players(self) -> list[int]:
        return list(self.played)

    @property
    def fewest_played(self) -> int:
        return min(self.players_by_played, default=0)

    def put(self, player: int, played: int) -> None:
        """A player who is in the line keeps their place, and any other goes to the back."""
        self._uncount(player)
        self.played[player] = played
        self.players_by_played[played] += 1

    def remove(self, player: int) -> None:
        self._uncount(player)
        self.played.pop(player, None)

    def _uncount(self, player: int) -> None:
        if (played := self.played.get(player)) is not None:
            self.players_by_played[played] -= 1
            if not self.players_by_played[played]:
                del self.players_by_played[played]
