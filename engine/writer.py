"""The append loop: check the id, catch up, fire timers, decide, validate, commit, and only then reply."""

from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple, Protocol

import msgspec

from matchlog.engine.batching import BatchDraft
from matchlog.engine.context import Bookkeeping
from matchlog.engine.deciding import decide, pass_time
from matchlog.engine.digests import salted
from matchlog.engine.draft import Draft
from matchlog.engine.erasures import masked_id
from matchlog.engine.errors import Refusal, quoted
from matchlog.engine.events.base import Event
from matchlog.engine.events.session import ClockAnchored
from matchlog.engine.kept import KeptReplay
from matchlog.engine.records import Receipt
from matchlog.engine.registry import Registry, view_of
from matchlog.engine.state import Projection, State
from matchlog.engine.store import Store
from matchlog.engine.stores.database import retrying
from matchlog.engine.system import Command, Show


class Accepted(msgspec.Struct, frozen=True, gc=False):
    """The command's events are those from `first_version` to `last_version`."""

    first_version: int
    last_version: int


class Shown(NamedTuple):
    version: int
    view: Any


class Written(msgspec.Struct):
    """The events of one commit with their bodies, so that replies need not read them."""

    first_version: int
    events: list[Event] = []
    bodies: list[str] = []


Result = Accepted | Shown | Refusal


class Informant(Protocol):
    """Adds facts from the rest of the log to some commands. They are stored, so replay needs no informant."""

    subjects: frozenset[type[Command]]

    def prepare(self, state: State, commands: Sequence[Command]) -> None:
        """Looks up what a batch needs, before the session is locked."""

    def inform(self, draft: Draft, command: Command) -> None:
        """Records the facts that go with a command that was just accepted."""


def accept_once(draft: Draft, command: Command, accept: Callable[[], Accepted]) -> Accepted:
    """Calls `accept`, unless the command's id shows that it was accepted before."""
    if command.id is None:
        return accept()
    key = str(command.id)
    content = msgspec.json.encode(msgspec.structs.replace(command, id=key), order="sorted").decode()
    receipt = draft.unsaved_receipts.get(key) or draft.store.receipt(draft.session, key)
    if receipt is None and draft.state[Bookkeeping].has_erasures:
        receipt = draft.store.receipt(draft.session, masked_id(key))
    if receipt:
        if receipt.digest not in ("", salted(receipt.salt, content)):
            raise Refusal("id_reused", f"The id {quoted(key)} was already used for a different command.")
        return Accepted(receipt.first_version, receipt.last_version)
    accepted = accept()
    salt = draft.store.new_salt()
    draft.unsaved_receipts[key] = Receipt(
        key, salt, salted(salt, content), accepted.first_version, accepted.last_version
    )
    return accepted


class Writer:
    """Decides the commands of one session.

    Timers that fired for a refused command or a `show` stay in the draft, unsaved, for the next
    accepted command to commit. That spares a replay, which is the only way to undo a fold.
    """

    def __init__(
        self,
        store: Store,
        registry: Registry,
        session: str,
        seed: str | None,
        informant: Informant | None = None,
        prompt: Sequence[type[Projection]] = (),
    ) -> None:
        """`prompt` is as for a `BatchDraft`."""
        self._informant = informant
        self._store = store
        self._registry = registry
        self._session = session
        self._seed = seed
        make = partial(BatchDraft, store, registry, session, seed=seed, prompt=prompt)
        self._kept = KeptReplay(store, session, make)
        self._accepted_version = 0
        self._accepted_ms = 0
        self.written = Written(1)

    @property
    def state(self) -> State:
        return self._kept.held.state

    def submit(self, commands: Sequence[Command], unix_ms: int | None = None) -> list[Result]:
        """Decides the commands in one commit. Those without a time take theirs from `unix_ms`, if given."""
        only_shows = set(map(type, commands)) <= {Show}
        if not only_shows and not self._store.exists():
            # Decided in memory first, so that refusals do not leave an empty file behind.
            with closing(Store(None)) as scratch:
                results = Writer(scratch, self._registry, self._session, self._seed).commit(commands, unix_ms)
            if not any(isinstance(result, Accepted) for result in results):
                return results
        results = retrying(lambda: self.commit(commands, unix_ms, writes=not only_shows))
        if not only_shows:
            self._kept.take_snapshot_if_due(is_whole=True)
        return results

    def commit(self, commands: Sequence[Command], unix_ms: int | None, writes: bool = True) -> list[Result]:
        """Makes one attempt at what `submit` does."""
        if self._informant and not self._informant.subjects.isdisjoint(map(type, commands)):
            self._informant.prepare(self._kept.latest().state, commands)
        if self._kept.held.unsaved and commands:
            # Undoing the timers of an earlier `show` takes a replay, which is done before the lock.
            self._undo_timers_after(commands[0], unix_ms)
        with self._kept.transaction(writes=writes) as draft:
            self.written = Written(draft.head.version + 1)
            self._accepted_version = draft.head.version
            self._accepted_ms = draft.head.at_ms
            results = [self._answer(command, unix_ms) for command in commands]
            self._save()
        return results

    def _undo_timers_after(self, command: Command, unix_ms: int | None) -> None:
        draft = self._kept.held
        self._accepted_ms = draft.head.at_ms
        if draft.last_ms > self._time_of(command, unix_ms):
            self._kept.drop()

    def _save(self) -> None:
        draft = self._kept.held
        self.written.events += draft.unsaved[: self._accepted_version - draft.head.version]
        self.written.bodies += draft.save(self._accepted_version)

    def _answer(self, command: Command, unix_ms: int | None) -> Result:
        at_ms = self._time_of(command, unix_ms)
        draft = self._kept.held
        if draft.last_ms > at_ms:
            draft = self._without_later_timers()
        try:
            if type(command) is Show:
                kind = self._registry.view(command.view)
                pass_time(draft, at_ms)
                return Shown(self._accepted_version, view_of(draft.state[kind], command.options))
            if command.id is None:
                return self._accept(draft, command, at_ms, unix_ms)
            return accept_once(draft, command, partial(self._accept, draft, command, at_ms, unix_ms))
        except Refusal as refusal:
            return refusal

    def _accept(self, draft: Draft, command: Command, at_ms: int, unix_ms: int | None) -> Accepted:
        decide(draft, command, at_ms)
        if self._informant and type(command) in self._informant.subjects:
            self._informant.inform(draft, command)
        # Event 1 holds the seed, which belongs in no reply.
        accepted = Accepted((self._accepted_version or 1) + 1, draft.state.version)
        if unix_ms is not None and draft.state[Bookkeeping].opened_unix_ms is None:
            draft.add(ClockAnchored(unix_ms, at_ms=at_ms))
        self._accepted_version, self._accepted_ms = draft.state.version, draft.last_ms
        return accepted

    def _time_of(self, command: Command, unix_ms: int | None) -> int:
        at_ms = command.at_ms or 0
        if command.at_ms is None and unix_ms is not None:
            opened_ms = self.state[Bookkeeping].opened_unix_ms
            at_ms = 0 if opened_ms is None else unix_ms - opened_ms
        return at_ms if at_ms > self._accepted_ms else self._accepted_ms

    def _without_later_timers(self) -> BatchDraft:
        """A new draft, in which no timer has fired since the last accepted command."""
        self._save()
        self._kept.drop()
        return self._kept.held
