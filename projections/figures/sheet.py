"""The values of a match's figures, and their evidence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import inf
from typing import Any

from matchlog.engine.state import Json, State
from matchlog.projections.figures.catalogue import figures_in
from matchlog.projections.figures.declaring import Count, Credit, Figure, Rate, Split
from matchlog.projections.figures.play import Play
from matchlog.projections.matches.model import Match
from matchlog.projections.matches.standing import players_in
from matchlog.projections.matches.views import PlayerRow

_Credits = Mapping[str, Sequence[Credit] | None]
"""By the name of each count. None stands for one that the log cannot support."""

READ_AGAIN = "An earlier matchlog read this match; `matchlog import --again FILE` would give more figures."
# All of a match's events are in memory while its figures are counted.
_MOST_EVENTS = 200_000
TOO_LONG = f"A match of more than {_MOST_EVENTS:,} events has no figures beyond the scoreboard's."


def are_wanted(match: Match, asked: bool | None) -> bool:
    """A view of a sent match is asked for between commands, where it must stay quick."""
    return match.game is not None if asked is None else asked


def is_too_long(match: Match, state: State) -> bool:
    return (match.end.version if match.end else state.version) - match.attempt.start.version > _MOST_EVENTS


class Sheet:
    def __init__(self, match: Match, state: State) -> None:
        self.play = Play(match, state)
        self._figures = figures_in(match.game)
        self._credits: dict[str, dict[int, list[Credit]] | None] = {
            name: self._count(figure) for name, figure in self._figures.items() if isinstance(figure, Count)
        }

    @property
    def lacks_detail(self) -> bool:
        """Whether a new reading of the source would give figures that this one cannot."""
        return not self.play.match.attempt.detailed and any(
            isinstance(figure, Count | Split) and figure.detailed for figure in self._figures.values()
        )

    def fill_in(self, rows: Iterable[PlayerRow]) -> None:
        match, roster = self.play.match, self.play.roster
        numbers = {roster.key(player): player for player in players_in(match, with_bystanders=True)}
        for row in rows:
            row.figures = self.of(numbers[row.account])

    def of(self, player: int) -> Json:
        names = [name for name, figure in self._figures.items() if figure.listed]
        return self._values(names, self._credits_of(player))

    def value(self, name: str, player: int, until: float = inf) -> Any:
        """One figure, from the credits up to a version."""
        credits = self._credits_of(player)
        so_far = {
            count: (own := credits[count]) and [each for each in own if each.act.version <= until]
            for count in self.counts_behind(self._figures[name])
        }
        return self._value(self._figures[name], so_far)

    def evidence(self, name: str, player: int) -> Iterator[tuple[str, Credit]]:
        """Each credit behind the figure, with the name of the count that it goes to."""
        credits, figure = self._credits_of(player), self._figures[name]
        if self._values([name], credits)[name] is not None:
            for count in self.counts_behind(figure):
                for credit in credits[count] or ():
                    if not isinstance(figure, Split) or figure.key(self.play, credit) is not None:
                        yield count, credit

    def _is_supported(self, figure: Count | Split) -> bool:
        return (self.play.match.attempt.detailed or not figure.detailed) and figure.needs(self.play)

    def _count(self, figure: Count) -> dict[int, list[Credit]] | None:
        if not self._is_supported(figure):
            return None
        by_player = defaultdict(list)
        for credit in figure.credits(self.play):
            by_player[credit.player].append(credit)
        return by_player

    def _credits_of(self, player: int) -> _Credits:
        return {name: None if each is None else each.get(player, ()) for name, each in self._credits.items()}

    def counts_behind(self, figure: Figure) -> list[str]:
        if isinstance(figure, Count):
            return [figure.name]
        assert isinstance(figure, Rate | Split)
        behind = (self.counts_behind(self._figures[part]) for part in figure.parts)
        return list(dict.fromkeys(name for names in behind for name in names))

    def _values(self, names: Iterable[str], credits: _Credits) -> Json:
        return {name: self._value(self._figures[name], credits) for name in names}

    def _value(self, figure: Figure, credits: _Credits) -> Any:
        if isinstance(figure, Count):
            own = credits[figure.name]
            if own is None or (figure.needs_credit and not own):
                return None
            return figure.combine([each.amount for each in own] or [0])
        if isinstance(figure, Rate):
            return figure.of(self._values(figure.parts, credits))
        assert isinstance(figure, Split)
        return self._split(figure, credits) if self._is_supported(figure) else None

    def _split(self, figure: Split, credits: _Credits) -> Json | None:
        counts = {name: credits[name] for name in self.counts_behind(figure)}
        if all(each is None for each in counts.values()):
            return None
        by_key: dict[str, dict[str, Any]] = defaultdict(
            lambda: {name: None if each is None else [] for name, each in counts.items()}
        )
        for name, own in counts.items():
            for credit in own or ():
                if (key := figure.key(self.play, credit)) is not None:
                    by_key[key][name].append(credit)
        # Numbers, such as those of rounds, are sorted as numbers.
        keys = sorted(
            {*by_key, *figure.usual_keys(self.play)}, key=lambda key: key.zfill(9) if key.isdigit() else key
        )
        if isinstance(figure.of, str):
            return {key: self._value(self._figures[figure.of], by_key[key]) for key in keys}
        return {key: self._values(figure.of, by_key[key]) for key in keys}
