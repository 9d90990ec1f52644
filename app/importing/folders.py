"""Importing many files: other cores read them ahead, and they are stored in the order given."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Collection, Generator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from matchlog.engine.errors import MatchlogError
from matchlog.engine.records import Batch, Head, PersonalRow
from matchlog.engine.registry import Registry
from matchlog.engine.store import Store
from matchlog.importing.importer import reader_of
from matchlog.importing.input_file import opened
from matchlog.importing.server_logs import Reading, read_on, survey
from matchlog.systems import BUILT_IN

# Below this, starting the processes costs more than they save.
_WORTH_BYTES = 8 << 20
# A file that is read ahead waits in memory, whole.
_MOST_BYTES, _MOST_LINES = 32 << 20, 250_000
# The storing process pauses to bring the stored views up to date, and the others must not wait for it.
_BYTES_AHEAD, _FILES_AHEAD = 16 << 20, 200
_SESSION = "ahead"


class _Waiting(NamedTuple):
    future: Future[Reading | None] | None
    size: int


def read_ahead(files: Sequence[str], location: str) -> Generator[Reading | None, None, None]:
    """One item for each file: None where it has to be imported in the ordinary way."""
    sizes = list(map(_size, files))
    workers = min(_cores(), sum(map(bool, sizes)), 16)
    if workers < 2 or sum(sizes) < _WORTH_BYTES:
        yield from (None for _ in files)
        return
    # A spawned process does not inherit how seldom this one collects cycles.
    start = partial(_start_worker, gc.get_threshold()[0])
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), start)
    waiting: deque[_Waiting] = deque()
    try:
        for file, size in zip(files, sizes, strict=True):
            future = None
            with suppress(BrokenExecutor):
                future = pool.submit(_read, file, location) if size else None
            waiting.append(_Waiting(future, size))
            while len(waiting) > 2 * workers and _is_far_ahead(waiting):
                yield _result(waiting.popleft().future)
        while waiting:
            yield _result(waiting.popleft().future)
    finally:
        pool.shutdown(cancel_futures=True)


def _is_far_ahead(waiting: Collection[_Waiting]) -> bool:
    return len(waiting) > _FILES_AHEAD or sum(each.size for each in waiting) > _BYTES_AHEAD


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _size(file: str) -> int:
    """0 for what cannot be read ahead: a pipe, or a file that is missing or too large."""
    with suppress(OSError):
        if file != "-" and Path(file).is_file() and (size := Path(file).stat().st_size) <= _MOST_BYTES:
            return size
    return 0


def _result(future: Future[Reading | None] | None) -> Reading | None:
    with suppress(BrokenExecutor):
        return future.result() if future else None
    return None


def _start_worker(gc_threshold: int) -> None:
    gc.set_threshold(gc_threshold)
    _serve_the_parent()


def _serve_the_parent() -> None:
    """It alone answers Ctrl+C, and a worker would otherwise outlive a parent that was killed."""

    def end_with(parent: multiprocessing.process.BaseProcess) -> None:
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with, args=(multiprocessing.parent_process(),), daemon=True).start()


class _Gathering(Store):
    """Keeps the events in the form in which they will be appended."""

    def __init__(self) -> None:
        super().__init__(None)
        self.batches: list[Batch] = []
        self._head = Head()

    def head(self, session: str) -> Head:
        return self._head

    def append(self, session: str, batch: Batch, at_ms: int) -> None:
        self.batches.append(batch)
        self._head = Head(self._head.version + len(batch.hashes), batch.hashes[-1], at_ms)

    def all_texts(self) -> list[PersonalRow]:
        return [row for digest, _ in self.texts(_SESSION) if (row := self.personal(_SESSION, digest))]


@cache
def _own(location: str) -> tuple[Store, Registry]:
    return Store(location), Registry(BUILT_IN)


def _read(path: str, location: str) -> Reading | None:
    """None also for any failure, which the ordinary import meets again and reports."""
    with suppress(MatchlogError), opened(path) as file, closing(_Gathering()) as gathering:
        store, registry = _own(location)
        reader, found = reader_of(file), survey(store, file)
        if not found.continues and found.lines <= _MOST_LINES:
            for _ in read_on(gathering, registry, file, found, _SESSION, reader):
                pass
            if source := gathering.source(_SESSION):
                return Reading(
                    gathering.batches, gathering.all_texts(), gathering.head(_SESSION).at_ms, source
                )
    return None
