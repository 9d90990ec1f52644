"""One ordered stream of events: send to it, view it, read it."""

import os
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct

from matchlog.display.events import present, present_events
from matchlog.display.failures import as_failure
from matchlog.engine.errors import MatchlogError, Refusal, quoted
from matchlog.engine.kept import KeptReplay
from matchlog.engine.records import Head
from matchlog.engine.registry import Registry, view_of
from matchlog.engine.replay import Replay, replayed, time_of, version_at
from matchlog.engine.state import Json, plain_data
from matchlog.engine.store import Store, check_session_name
from matchlog.engine.stores.database import retrying
from matchlog.engine.system import Command, Show
from matchlog.engine.writer import Accepted, Result, Shown, Writer
from matchlog.projections.roster import Roster
from matchlog.queries.audit import audit
from matchlog.queries.check import check
from matchlog.queries.figure_evidence import figure_evidence
from matchlog.queries.regulars import SentRegulars
from matchlog.queries.timeline import timeline
from matchlog.queries.whatif import whatif
from matchlog.reports.exporting import export
from matchlog.seasons.passing_on import pass_on

MAX_BATCH = 100_000

Sendable = Command | Mapping[str, Any] | str | bytes


class Reply(Struct, frozen=True):
    """An accepted command's events, or the `view` that a `show` asked for."""

    version: int
    events: list[dict[str, Any]] | None = None
    view: Any = None


class Session:
    """Made by `Log.session`. It exists in the log from its first accepted command."""

    def __init__(self, store: Store, registry: Registry, name: str, seed: str | None) -> None:
        check_session_name(name)
        self.name = name
        self._store = store
        self._registry = registry
        self._writer = Writer(store, registry, name, seed, SentRegulars(store, registry), prompt=[Roster])
        self._replays: dict[str, KeptReplay[Replay]] = {}

    @property
    def version(self) -> int:
        """The number of events."""
        return self._store.head(self.name).version

    @property
    def head(self) -> str:
        """The last event's hash, which vouches for all before it."""
        return self._existing_head().hash

    def send(self, command: Sendable, *, clock: bool = False) -> Reply:
        """Commits a command and returns its events, or raises its Refusal.

        With `clock`, a command that has no `at_ms` takes its time from the wall clock.
        """
        [reply] = self.send_batch([command], clock=clock)
        if isinstance(reply, Refusal):
            raise reply
        return reply

    def send_batch(self, commands: Iterable[Sendable], *, clock: bool = False) -> list[Reply | Refusal]:
        """Many commands in one commit. A refusal takes its command's place and stops nothing."""
        sent = list(islice(commands, MAX_BATCH + 1))
        if len(sent) > MAX_BATCH:
            raise MatchlogError("too_many_commands", f"A batch may have at most {MAX_BATCH:,} commands.")
        parsed = self._registry.read_commands(sent)
        valid = [command for command in parsed if not isinstance(command, Refusal)]
        unix_ms = time.time_ns() // 10**6 if clock else None
        results = self._replies(self._writer.submit(valid, unix_ms)) if valid else []
        accepted = [each for each, result in zip(valid, results, strict=True) if isinstance(result, Reply)]
        pass_on(self._store, self._registry, self.name, accepted, unix_ms)
        answers = iter(results)
        return [each if isinstance(each, Refusal) else next(answers) for each in parsed]

    def view(
        self,
        name: str,
        *,
        version: int | None = None,
        at_ms: int | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> Any:
        """A view now, after event `version`, or at a time, as plain JSON data."""
        kind = self._registry.view(name)
        head = self._existing_head()
        if version is not None and at_ms is not None:
            raise ValueError("give a version or a time, not both")
        if at_ms is not None and at_ms > head.at_ms:
            return self.send(Show(name, dict(options or {}), at_ms=at_ms)).view
        if version is None:
            version = head.version if at_ms is None else version_at(self._store, self.name, at_ms)
        check_version(self.name, version, head)
        if name not in self._replays:
            make = partial(Replay, self._store, self._registry, self.name, [Roster, kind])
            self._replays[name] = KeptReplay(self._store, self.name, make)
        replay = self._replays[name].at(version, head)
        replay.state.now_ms = time_of(self._store, self.name, version) if at_ms is None else at_ms
        return view_of(replay.state[kind], options or {})

    def replay(self) -> dict[str, Any]:
        """Every view, rebuilt from event 1, with the `version` and `head` that they stand at."""
        head = self._existing_head()
        state = replayed(self._store, self._registry, self.name, self._registry.projections, head).state
        views = {name: view_of(state[kind], {}) for name, kind in self._registry.views.items()}
        return {"session": self.name, "version": head.version, "head": head.hash, "views": views}

    def events(
        self,
        *,
        after: int = 0,
        types: Collection[str] = (),
        player: str | None = None,
        match: int | None = None,
        follow: bool = False,
        figure: str | None = None,
    ) -> Iterator[dict[str, Any]]:
        """`player` is an account or a name. With `follow`, it waits for new events and never ends.

        With `figure`, it gives only the events that make up that figure, each with its `credits`.
        """
        self._existing_head()
        types = [types] if isinstance(types, str) else types
        if figure is not None:
            if follow:
                raise MatchlogError("bad_parameter", "A figure cannot be followed: later events can undo it.")
            self._registry.check_event_types(types)
            found = figure_evidence(
                self._store, self._registry, self.name, figure=figure, player=player, match=match
            )
            return (
                each for each in found if each["version"] > after and (not types or each["type"] in types)
            )
        return timeline(
            self._store,
            self._registry,
            self.name,
            after=after,
            types=types,
            player=player,
            match=match,
            follow=follow,
        )

    def audit(self, *, duels: bool = False) -> dict[str, Any]:
        """The match report. With `duels`, each match also says who killed whom how often."""
        self._existing_head()
        report: Json = plain_data(retrying(lambda: audit(self._store, self._registry, self.name, duels)))
        return report

    def check(self) -> dict[str, Any]:
        """Decides the inputs again under today's rules, and finds the first outcome that differs."""
        return check(self._store, self._registry, self.name, self._existing_head())

    def whatif(self, system: str, settings: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """What the system would have decided on the same facts with these settings. It writes nothing."""
        return whatif(self._store, self._registry, self.name, self._existing_head(), system, settings or {})

    def export(self, path: str | os.PathLike[str], *, table: str | None = None) -> dict[str, Any]:
        """Writes the whole session to a `.jsonl`, its views as tables to a `.db`, or one `table` to a `.csv`.

        A failure leaves any earlier file as it was.
        """
        self._existing_head()
        return retrying(lambda: export(self._store, self._registry, self.name, Path(path), table))

    def _existing_head(self) -> Head:
        return self._store.existing_head(self.name)

    def _replies(self, results: list[Result]) -> list[Reply | Refusal]:
        written, state = self._writer.written, self._writer.state
        start = written.first_version
        new = present_events(start, written.events, written.bodies, self._registry, state)
        replies: list[Reply | Refusal] = []
        for result in results:
            if not isinstance(result, Accepted):
                replies.append(
                    Reply(result.version, view=result.view) if isinstance(result, Shown) else result
                )
                continue
            first, last = result.first_version, result.last_version
            if first >= start:
                events = new[first - start : last + 1 - start]
            else:
                # The command's id was seen in an earlier commit.
                rows = self._store.rows(self.name, first - 1, last)
                events = [present(row, self.name, self._registry, state) for row in rows]
            replies.append(Reply(last, events))
        return replies


def writer_of(session: Session) -> Writer:
    """The session's writer, for matchlog's own modules. A method would be public API."""
    return session._writer  # noqa: SLF001


def replies_to(session: Session, commands: Sequence[Sendable], clock: bool) -> list[Reply | Refusal]:
    """`send_batch` for a stream, in which a mod's bug must cost only the command that met it."""
    try:
        return session.send_batch(commands, clock=clock)
    except Exception as error:
        failure = as_failure(error)
        if failure.code not in ("mod_failed", "bad_system") or os.environ.get("MATCHLOG_DEBUG"):
            raise
    if len(commands) == 1:
        return [Refusal(failure.code, failure.message)]
    halves = commands[: len(commands) // 2], commands[len(commands) // 2 :]
    return [reply for half in halves for reply in replies_to(session, half, clock)]


def on_the_wire(reply: Reply | Refusal) -> dict[str, Any]:
    if isinstance(reply, Refusal):
        return {"ok": False, "code": reply.code, "message": reply.message}
    if reply.events is None:
        return {"ok": True, "view": reply.view}
    return {"ok": True, "version": reply.version, "events": reply.events}


def check_version(name: str, version: int, head: Head) -> None:
    if not 0 <= version <= head.version:
        raise MatchlogError(
            "unknown_version", f"Session {quoted(name)} has versions up to {head.version}, not {version}."
        )
