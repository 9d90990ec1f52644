"""A draft for a batch of commands, which folds a run of events together when no decision looks at them."""

from collections.abc import Iterable

from matchlog.engine.context import Bookkeeping
from matchlog.engine.draft import Draft
from matchlog.engine.events.base import Event
from matchlog.engine.registry import Registry
from matchlog.engine.snapshots.code import is_built_in
from matchlog.engine.state import Projection
from matchlog.engine.store import Store


class BatchDraft(Draft):
    """Deciding a hundred commands and then folding their events is quicker than taking turns.

    An event waits only until a projection is asked for, another event cannot wait, or the draft is saved.
    So every decision sees what it would have seen, and a fold that fails still undoes the commit.
    """

    def __init__(
        self,
        store: Store,
        registry: Registry,
        session: str,
        *,
        seed: str | None,
        prompt: Iterable[type[Projection]],
    ) -> None:
        """`prompt` are the projections that most decisions read. They must depend on no other."""
        super().__init__(store, registry, session, registry.projections, seed=seed, catches_up=False)
        self.state.prompt = frozenset([Bookkeeping, *prompt])
        self._can_wait: dict[type[Event], bool] = {}

    def add(self, event: Event) -> None:
        state, kind = self.state, type(event)
        if kind not in self._can_wait:
            self._can_wait[kind] = all(map(self._is_patient, state.folds.get(kind, ())))
        # Timers read the state after every event.
        if self._can_wait[kind] and not self.rules.timers:
            self.unsaved.append(event)
            state.waiting.append(event)
            state.version += 1
            self.last_ms = state.now_ms = event.at_ms
            return
        if state.waiting:
            state.fold_waiting()
        Draft.add(self, event)

    def _is_patient(self, fold: object) -> bool:
        """A mod's fold is not, so that its failure meets the command that caused it."""
        owner = type(getattr(fold, "__self__", None))
        return issubclass(owner, Projection) and is_built_in(owner) and owner not in self.state.prompt

    def save(self, until: int) -> list[str]:
        self.state.fold_waiting()
        return super().save(until)
