"""Pairing policies written in Python. The log holds the pairs that they chose, never the code."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias, TypeVar

from matchlog.commands.competition import swiss
from matchlog.commands.competition.circle import first_without_rematch
from matchlog.commands.competition.own_pairing import PairRound
from matchlog.engine.errors import MatchlogError
from matchlog.engine.events.competition import Entrant, Pair
from matchlog.projections.competition.bracket import crossed
from matchlog.projections.competition.model import Competition
from matchlog.projections.competition.pools import LowerRound, Tally, next_lower_round

_Item = TypeVar("_Item", bound=Hashable)
_Policy = TypeVar("_Policy")
_ByRecord: TypeAlias = Mapping[Tally | None, _Policy] | _Policy | None
Candidates = Iterable[Sequence[tuple[str, str]]]
Records = dict[str, dict[str, Any]]
Sides = list[str | None]


@dataclass(frozen=True, kw_only=True)
class Policies:
    """Rules of pairing. The first four may be mappings by (wins, losses), with None for other records."""

    matching: _ByRecord[Callable[[list[int]], Sequence[int]]] = None
    seeder: _ByRecord[Callable[[list[str], Records], Sequence[str]]] = None
    generator: _ByRecord[Callable[[list[str]], Candidates]] = None
    evaluator: _ByRecord[Callable[[list[Sequence[tuple[str, str]]], Records], Candidates]] = None
    lower: Callable[[Sides], Sequence[str | None]] | None = None
    injector: Callable[[Sides, Sides], Sequence[str | None]] | None = None


def check_applies(policies: Policies, competition: Competition) -> None:
    for name, policy in vars(policies).items():
        format = "double_elimination" if name in ("lower", "injector") else "swiss_bracket"
        if policy and not (competition.format == format and competition.options.own_pairing):
            raise MatchlogError(
                "bad_policy", f"The policy {name} needs a {format} with the option own_pairing."
            )


def pairing(competition: Competition, round: int, policies: Policies) -> PairRound:
    """The command that pairs the waiting round. Where there is no policy, the format's own rule holds."""
    if lower := next_lower_round(competition):
        sides = _lower_sides(competition, lower, policies)
        return PairRound(competition.name, tuple(zip(sides[::2], sides[1::2], strict=True)))
    table = competition.table()
    pairs: list[Pair]
    if competition.format == "swiss_round":
        pairs = swiss.swiss_round(competition, round, table)
    else:
        pairs = swiss.swiss_bracket(
            competition, round, table, _SwissPolicies(competition, round, policies).pair
        )
    names = competition.names
    return PairRound(competition.name, tuple((names.get(a or 0), names.get(b or 0)) for a, b in pairs))


def _reordered(policy: str, before: Sequence[_Item], after: Iterable[_Item]) -> list[_Item]:
    if Counter(result := list(after)) != Counter(before):
        raise MatchlogError(
            "bad_policy", f"The policy {policy} must give back all that it was given, once each."
        )
    return result


def _lower_sides(competition: Competition, lower: LowerRound, policies: Policies) -> Sides:
    survivors = [competition.names.get(each or 0) for each in lower.survivors]
    dropped = [competition.names.get(each or 0) for each in lower.dropped]
    if not dropped:
        return (
            _reordered("lower", survivors, policies.lower(list(survivors))) if policies.lower else survivors
        )
    if policies.injector:
        return _reordered("injector", survivors + dropped, policies.injector(survivors, dropped))
    if competition.options.crossed_drops:
        dropped = crossed(dropped, len(competition.arranged) // 2)
    return [side for pair in zip(survivors, dropped, strict=True) for side in pair]


def _for_record(policy: _ByRecord[_Policy], tally: Tally) -> _Policy | None:
    return policy.get(tally, policy.get(None)) if isinstance(policy, Mapping) else policy


class _SwissPolicies:
    def __init__(self, competition: Competition, round: int, policies: Policies) -> None:
        self._competition = competition
        self._round = round
        self._policies = policies
        table = competition.table()
        names = competition.names
        self._records: Records = {
            names[entrant]: {
                "seed": competition.seeds[entrant],
                "wins": record.tally[0],
                "losses": record.losses,
                "difficulty": table.tie_break("difficulty", entrant),
                "opponents": [names[opponent] for opponent in record.opponents],
            }
            for entrant, record in table.records.items()
        }

    def pair(self, tally: Tally, pool: list[Entrant], met: swiss.Met) -> Sequence[tuple[Entrant, Entrant]]:
        names, numbers = self._competition.names, self._competition.numbers
        options = self._competition.options
        order = self._ordered(tally, [names[entrant] for entrant in pool])
        pool = [numbers[name] for name in order]
        generator = _for_record(self._policies.generator, tally)
        evaluator = _for_record(self._policies.evaluator, tally)
        if not (generator or evaluator):
            return swiss.pool_pairs(options, self._round, pool, met)
        usual = (
            [(names[a], names[b]) for a, b in each] for each in swiss.candidates(options, self._round, pool)
        )
        candidates = generator(list(order)) if generator else usual
        if evaluator:
            candidates = evaluator(list(islice(candidates, swiss.MAX_CANDIDATES)), self._records)
        chosen = first_without_rematch(
            candidates, {name: row["opponents"] for name, row in self._records.items()}
        )
        _reordered("generator or evaluator", order, (name for pair in chosen for name in pair))
        return [(numbers[first], numbers[second]) for first, second in chosen]

    def _ordered(self, tally: Tally, names: list[str]) -> list[str]:
        if matching := _for_record(self._policies.matching, tally):
            positions = range(len(names))
            names = [names[index] for index in _reordered("matching", positions, matching(list(positions)))]
        if seeder := _for_record(self._policies.seeder, tally):
            names = _reordered("seeder", names, seeder(list(names), self._records))
        return names
