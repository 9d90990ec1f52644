"""Exported sessions as regression tests."""

import os
from collections.abc import Iterable
from weakref import finalize

from matchlog.engine.redeciding import blank_draft, feed_inputs
from matchlog.engine.store import Store
from matchlog.engine.system import System
from matchlog.log import parts_of
from matchlog.session import Session
from matchlog.testing.differences import differences
from matchlog.testing.logs import memory_log

__tracebackhide__ = True


def assert_same_outcomes(export: str | os.PathLike[str], systems: Iterable[System] = ()) -> None:
    """Fails at the first recorded outcome that today's rules would not decide, as `matchlog check` does."""
    with memory_log(systems) as log:
        difference = log.session(log.import_file(export)["session"]).check()["difference"]
    if difference:
        then, now = difference["recorded"], difference["decided"]
        fields = differences(then, now, then["type"]) if then and now and then["type"] == now["type"] else ()
        heading = f"Event {difference['version']} of {export} differs."
        raise AssertionError("\n".join([heading, *fields, f"Recorded: {then}", f"Decided:  {now}"]))


def decide_again(export: str | os.PathLike[str], systems: Iterable[System] = ()) -> Session:
    """The recorded inputs with the outcomes of today's rules, in memory: a bug's session after its fix."""
    log = memory_log(systems)
    source, registry = parts_of(log)
    target = Store(None, "1")
    with log, target.writing():
        name = log.import_file(export)["session"]
        draft = blank_draft(source, target, registry, name)
        for _ in feed_inputs(source, source.head(name), draft):
            draft.save(draft.state.version)
    session = Session(target, registry, name, None)
    finalize(session, target.close)
    return session
