"""The append loop: check the id, catch up, fire timers, decide, validate, commit, and only then reply."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from matchlog.engine.context import Bookkeeping
from matchlog.engine.deciding import inputs_of, pass_time, record
from matchlog.engine.digests import salted
from matchlog.engine.draft import Draft
from matchlog.engine.erasures import Erasures, masked_id
from matchlog.engine.errors import Refusal, quoted
from matchlog.engine.events.base import Event
from matchlog.engine.events.session import ClockAnchored
from matchlog.engine.records import Head, Receipt
from matchlog.engine.registry import Registry, view_of
from matchlog.engine.state import State
from matchlog.engine.store import Store
from matchlog.engine.stores.database import retrying
from matchlog.engine.system import Command, Show


class Accepted(NamedTuple):
    """The command's events are those from `first_version` to `last_version`."""

    first_version: int
    last_version: int


class Shown(NamedTuple):
    version: int
    view: Any


Result = Accepted | Shown | Refusal


class Writer:
    """Decides the commands of one session.

    Timers that fired for a refused command or a `show` stay in the draft, unsaved, for the next
    accepted command to commit. That spares a replay, which is the only way to undo a fold.
    """

    def __init__(self, store: Store, registry: Registry, session: str, seed: str | None) -> None:
        self._store = store
        self._registry = registry
        self._session = session
        self._seed = seed
        self._loaded: Draft | None = None
        self._accepted_version = 0
        self._accepted_ms = 0
        self._receipts: dict[str, Receipt] = {}
        self.written: dict[int, tuple[Event, str]] = {}
        """The events of the last commit and their bodies, by version, so that replies need not read them."""

    @property
    def state(self) -> State:
        return self._draft.state

    def submit(self, commands: Sequence[Command], unix_ms: int | None = None) -> list[Result]:
        """One commit for all. Commands without a time take theirs from `unix_ms`, if it is given."""
        only_shows = all(isinstance(command, Show) for command in commands)
        if not only_shows and not self._store.exists():
            results = self._rehearse(commands, unix_ms)
            if not any(isinstance(result, Accepted) for result in results):
                return results
        return retrying(lambda: self._commit(commands, unix_ms, only_shows))

    def _rehearse(self, commands: Sequence[Command], unix_ms: int | None) -> list[Result]:
        """Decides in memory, so that refusals do not leave an empty file behind."""
        scratch = Store(None)
        try:
            return Writer(scratch, self._registry, self._session, self._seed)._commit(
                commands, unix_ms, False
            )
        finally:
            scratch.close()

    def _commit(self, commands: Sequence[Command], unix_ms: int | None, only_shows: bool) -> list[Result]:
        try:
            with self._store.reading() if only_shows else self._store.writing(self._session):
                self.written = {}
                self._catch_up()
                results = [self._answer(command, unix_ms) for command in commands]
                self._save()
        except BaseException:
            self._loaded = None
            self._receipts.clear()
            raise
        return results

    @property
    def _draft(self) -> Draft:
        if self._loaded is None:
            projections = [*self._registry.projections, Erasures]
            self._loaded = Draft(self._store, self._registry, self._session, projections, self._seed)
        return self._loaded

    def _catch_up(self) -> None:
        head = self._store.head(self._session)
        if head != self._draft.head:
            if self._draft.unsaved or not self._is_stored(self._draft.head):
                self._loaded = None
            else:
                erasures = self.state[Erasures].count
                self._draft.catch_up(head)
                if self.state[Erasures].count > erasures:
                    # Any projection may have copied the text, so only a new replay is rid of it.
                    self._loaded = None
        self._accepted_version, _, self._accepted_ms = head

    def _is_stored(self, head: Head) -> bool:
        """False after a failover or a restored backup has taken events back, or the session was renamed."""
        return [row.hash for row in self._store.rows(self._session, head.version - 1, head.version)] == [
            head.hash
        ]

    def _save(self) -> None:
        draft = self._draft
        first, events = draft.head.version + 1, list(draft.unsaved)
        self.written.update(enumerate(zip(events, draft.save(self._accepted_version), strict=False), first))
        if self._receipts:
            self._store.add_receipts(self._session, self._receipts.values())
            self._receipts.clear()

    def _answer(self, command: Command, unix_ms: int | None) -> Result:
        try:
            if isinstance(command, Show):
                kind = self._registry.view(command.view)
                self._pass_time(self._time_of(command, unix_ms))
                return Shown(self._accepted_version, view_of(self.state[kind], command.options))
            if command.id is None:
                return self._accept(command, unix_ms)
            return self._accept_once(command, unix_ms)
        except Refusal as refusal:
            return refusal

    def _accept_once(self, command: Command, unix_ms: int | None) -> Accepted:
        key = str(command.id)
        content = msgspec.json.encode(msgspec.structs.replace(command, id=key), order="sorted").decode()
        if receipt := self._receipts.get(key) or self._stored_receipt(key):
            if receipt.digest not in ("", salted(receipt.salt, content)):
                raise Refusal("id_reused", f"The id {quoted(key)} was already used for a different command.")
            return Accepted(receipt.first_version, receipt.last_version)
        accepted = self._accept(command, unix_ms)
        salt = self._store.new_salt()
        self._receipts[key] = Receipt(key, salt, salted(salt, content), *accepted)
        return accepted

    def _stored_receipt(self, key: str) -> Receipt | None:
        receipt = self._store.receipt(self._session, key)
        if receipt is None and self.state[Erasures].count:
            return self._store.receipt(self._session, masked_id(key))
        return receipt

    def _accept(self, command: Command, unix_ms: int | None) -> Accepted:
        at_ms = self._time_of(command, unix_ms)
        draft = self._pass_time(at_ms)
        for event in inputs_of(draft, command, at_ms):
            record(draft, event)
        # Event 1 holds the seed, which belongs in no reply.
        accepted = Accepted((self._accepted_version or 1) + 1, draft.state.version)
        if unix_ms is not None and draft.state[Bookkeeping].opened_unix_ms is None:
            draft.add(ClockAnchored(unix_ms, at_ms=at_ms))
        self._accepted_version, self._accepted_ms = draft.state.version, draft.last_ms
        return accepted

    def _time_of(self, command: Command, unix_ms: int | None) -> int:
        at_ms = command.at_ms
        if (
            at_ms is None
            and unix_ms is not None
            and (opened_ms := self.state[Bookkeeping].opened_unix_ms) is not None
        ):
            at_ms = unix_ms - opened_ms
        return max(at_ms or 0, self._accepted_ms)

    def _pass_time(self, at_ms: int) -> Draft:
        if (draft := self._draft).last_ms > at_ms:
            self._save()
            self._loaded = None
            draft = self._draft
        pass_time(draft, at_ms)
        return draft
