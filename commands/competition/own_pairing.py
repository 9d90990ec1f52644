"""Pairing a round by hand, or from a policy that the log does not hold."""

from collections import Counter
from collections.abc import Iterator

from matchlog.commands.competition.lookup import known_entrant, started_competition
from matchlog.commands.fields import Label
from matchlog.engine.context import Context
from matchlog.engine.errors import Refusal, quoted
from matchlog.engine.events.base import Event
from matchlog.engine.events.competition import Entrant, RoundArranged
from matchlog.engine.system import Command
from matchlog.projections.competition.model import Competition
from matchlog.projections.competition.pools import round_to_pair


class PairRound(Command, frozen=True, tag="pair_round"):
    """Pairs everyone in the waiting round once. Null in place of an opponent is a bye."""

    competition: Label
    pairs: tuple[tuple[Label | None, Label | None], ...]

    def decide(self, context: Context) -> Iterator[Event]:
        yield self.event(started_competition(context.state, self.competition))

    def event(self, competition: Competition) -> RoundArranged:
        if (due := round_to_pair(competition)) is None:
            raise Refusal("nothing_to_pair", f"No round of {quoted(self.competition)} is waiting for pairs.")
        round, pool = due

        def number(name: str | None) -> Entrant | None:
            return None if name is None else known_entrant(competition, name)

        pairs = [(number(first), number(second)) for first, second in self.pairs]
        given, expected = Counter(side for pair in pairs for side in pair), Counter(pool)
        for entrant, name in competition.names.items():
            if given[entrant] != expected[entrant]:
                problem = (
                    f"must be paired once in round {round}" if expected[entrant] else "is not in this round"
                )
                raise Refusal("bad_pairs", f"{quoted(name)} {problem}.")
        if not competition.bracket:
            pairs = [(first or second, first and second) for first, second in pairs if first or second]
        elif 2 * len(pairs) > len(pool):
            raise Refusal("bad_pairs", f"Round {round} has room for {len(pool) // 2} pairs, byes included.")
        else:
            pairs += [(None, None)] * (len(pool) // 2 - len(pairs))
        return RoundArranged(self.competition, round, tuple(pairs))
