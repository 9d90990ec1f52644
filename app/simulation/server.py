"""The game server's side of a simulation: it sends commands, keeps the time and carries out orders."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from matchlog.engine.context import Dice
from matchlog.engine.deciding import decide, inputs_of
from matchlog.engine.draft import Draft
from matchlog.engine.errors import MatchlogError, Refusal, quoted
from matchlog.engine.events.base import Event, Outcome, tag_of
from matchlog.engine.records import Head
from matchlog.engine.registry import Registry, view_of
from matchlog.engine.store import Store
from matchlog.projections.roster import Member, Roster

_EVENTS_PER_COMMIT = 10_000
_FAREWELLS = ("gg", "gg all", "good night", "thanks for the games", "same time next week")


class Enough(Exception):
    """The last command reached or passed the number of events that was asked for."""


class Server:
    """The server decides as a writer does, but builds no replies and commits seldom."""

    def __init__(
        self,
        store: Store,
        registry: Registry,
        session: str,
        seed: str,
        events: int,
        progress: Callable[[int, int], None] | None,
    ) -> None:
        self.dice = Dice(f"simulation\n{seed}")
        self.now_ms = 0
        self.obeying: dict[str, Callable[[Any], None]] = {}
        """What the game does about each type of order."""
        self._draft = Draft(store, registry, session, registry.projections, seed)
        self.roster = self._draft.state[Roster]
        self._wanted = events
        self._fitting = 1
        self._progress = progress
        self._orders: deque[tuple[Callable[[Any], None], Event]] = deque()
        self._is_obeying = False

    def between(self, low: int, high: int) -> int:
        return low + self.dice.below(high - low + 1)

    def chance(self, share: float) -> bool:
        return self.dice.fraction() < share

    def wait(self, low_ms: int, high_ms: int) -> None:
        self.now_ms += self.between(low_ms, high_ms)

    def member(self, account: str) -> Member:
        member = self.roster.find(account)
        assert member is not None, f"{account} has not joined"
        return member

    def view(self, name: str, **options: Any) -> Any:
        return view_of(self._draft.state[self._draft.registry.view(name)], options)

    def send(self, type: str, **fields: Any) -> dict[str, Any]:
        """The command's last outcome of each type. Orders are carried out before it returns."""
        draft = self._draft
        before = len(draft.unsaved)
        decide(draft, draft.registry.read_command({"type": type, **fields}), self.now_ms)
        if draft.state.version > self._wanted:
            raise Enough
        self._fitting = draft.state.version
        outcomes = {}
        for event in draft.unsaved[before:]:
            if isinstance(event, Outcome):
                outcomes[tag := tag_of(event.__class__)] = event
                if tag in self.obeying:
                    self._orders.append((self.obeying[tag], event))
        if len(draft.unsaved) >= _EVENTS_PER_COMMIT:
            self._commit(self._fitting)
        if self._orders and not self._is_obeying:
            self._obey()
        return outcomes

    def _obey(self) -> None:
        self._is_obeying = True
        while self._orders:
            carry_out, order = self._orders.popleft()
            self.wait(20, 120)
            # The order may have been overtaken, as when its player has just left.
            with suppress(Refusal):
                carry_out(order)
        self._is_obeying = False

    def finish(self, speakers: Sequence[str]) -> Head:
        """A command cannot be cut short, so farewells take the place of one that did not fit."""
        draft = self._draft
        self._commit(self._fitting)
        draft.unsaved.clear()
        for _ in range(self._wanted - self._fitting):
            words = {
                "type": "chat",
                "player": self.dice.choice(speakers),
                "text": self.dice.choice(_FAREWELLS),
            }
            [said] = inputs_of(draft, draft.registry.read_command(words), draft.head.at_ms)
            draft.add(said)
        self._commit(self._wanted)
        return draft.head

    def _commit(self, until: int) -> None:
        draft = self._draft
        with draft.store.writing(draft.session):
            if draft.store.head(draft.session) != draft.head:
                raise MatchlogError(
                    "session_changed",
                    f"Something else wrote to session {quoted(draft.session)}, so the simulation stopped.",
                )
            draft.save(until)
        if self._progress:
            self._progress(until, self._wanted)
