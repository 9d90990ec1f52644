"""How a figure is declared: as a count of credits, as a rate of other figures, or as a split of them."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from inspect import getdoc, signature
from typing import Any, TypeVar

from msgspec import Struct

from matchlog.engine.events.base import Event
from matchlog.projections.figures.play import Act, Play

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Credit(Struct, gc=False):
    """What one event adds to one player's figure. `because` holds other events that the credit rests on."""

    player: int
    act: Act[Event]
    amount: int = 1
    other: int | None = None
    """The player to whom it was done, or by whom."""
    because: Sequence[Act[Event]] = ()


Need = Callable[[Play], bool]
"""Whether a match's log can support a figure."""


@dataclass(frozen=True, eq=False)
class Figure:
    name: str
    meaning: str
    _: KW_ONLY
    heading: str | None = None
    """Its column in the topic's table, where it has one."""
    headline: bool = False
    """Whether it is also among the few columns of the scoreboard."""
    checked: bool = False
    """Whether it was compared with the values that the game, or a site, gave for a real match."""
    stated: bool = False
    """Whether it is taken from the server, which alone knows it."""
    digits: int = 2
    """How many decimals are shown, if it is not a whole number."""
    in_careers: bool = True
    listed: bool = True
    """False for a count that only serves a split."""
    is_number: bool = True


@dataclass(frozen=True, eq=False)
class Count(Figure):
    credits: Callable[[Play], Iterable[Credit]]
    _: KW_ONLY
    needs: Need = lambda play: True
    detailed: bool = False
    """Whether it rests on facts that readers did not always record."""
    needs_credit: bool = False
    """Whether it is null, not 0, for a player with no credit."""
    combine: Callable[[Iterable[int]], int] = sum


@dataclass(frozen=True, eq=False)
class Rate(Figure):
    """Anything that is worked out from other figures. It is null if one of them is."""

    formula: Callable[..., object]
    parts: tuple[str, ...]

    def of(self, parts: Mapping[str, object]) -> object:
        return None if None in parts.values() else self.formula(*parts.values())


@dataclass(frozen=True, eq=False)
class Split(Figure):
    """Other figures by a key, such as the weapon. With one name in `of`, each key has a plain number."""

    key: Callable[[Play, Credit], str | None]
    _: KW_ONLY
    of: str | tuple[str, ...]
    usual_keys: Callable[[Play], Iterable[str]] = lambda play: ()
    """Those that are listed even for a player with no credit there."""
    needs: Need = lambda play: True
    detailed: bool = False

    @property
    def parts(self) -> tuple[str, ...]:
        return (self.of,) if isinstance(self.of, str) else self.of

    def by_name(self, value: Any) -> dict[str, Any]:
        """The value under one key, as figures by name."""
        return {self.of: value} if isinstance(self.of, str) else value


@dataclass(frozen=True, eq=False)
class Topic:
    """Figures that share a table. A function gives each its name, and its docstring the meaning."""

    title: str
    games: Collection[str] | None = None
    """None for every game."""
    figures: list[Figure] = field(default_factory=list)

    def add(self, figure: Figure) -> None:
        self.figures.append(figure)

    def count(self, heading: str | None = None, **options: Any) -> Callable[[_Function], _Function]:
        """Declares a function that yields a match's credits."""
        return self._declaring(lambda fold: Count(*_described(fold), fold, heading=heading, **options))

    def rate(self, heading: str | None = None, **options: Any) -> Callable[[_Function], _Function]:
        """Declares a formula, whose parameters are named after the figures that it needs."""

        def make(formula: Callable[..., object]) -> Rate:
            parts = options.pop("parts", None) or tuple(signature(formula).parameters)
            return Rate(*_described(formula), formula, parts, heading=heading, **options)

        return self._declaring(make)

    def split(self, heading: str | None = None, **options: Any) -> Callable[[_Function], _Function]:
        """Declares a function that gives a credit's key, or None to leave the credit out."""
        return self._declaring(lambda key: Split(*_described(key), key, heading=heading, **options))

    def _declaring(self, make: Callable[[Any], Figure]) -> Callable[[_Function], _Function]:
        def declare(function: _Function) -> _Function:
            self.add(make(function))
            return function

        return declare


def _described(function: Callable[..., object]) -> tuple[str, str]:
    return function.__name__, " ".join((getdoc(function) or "").split())


def ratio(part: float, whole: float, digits: int = 2) -> float | None:
    return round(part / whole, digits) if whole else None
