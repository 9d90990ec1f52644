"""How soon `watch` stores a line, what it costs while idle, and its memory over a million lines.

Usage: python benchmarks/watching.py [LOG]

Linux only, since it reads /proc. Each figure is taken with the balancer off and on.
"""

import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import cycle, islice
from os import sysconf
from pathlib import Path
from statistics import quantiles

import matchlog

DEFAULT_LOG = Path(__file__).resolve().parent.parent / "fixtures/recorded/openarena-tdm.log"
SAMPLES, IDLE_S, LINES, LINES_AT_ONCE = 500, 15, 1_000_000, 500


class Watched:
    def __init__(self, folder: Path, pid: int, lines: Iterator[bytes]) -> None:
        self._folder, self._pid, self._lines = folder, pid, lines
        self.written = 0

    def write(self, count: int) -> float:
        """The seconds until another connection sees the lines in the log."""
        data, self.written = b"".join(islice(self._lines, count)), self.written + count
        with closing(sqlite3.connect(self._folder / "log.db")) as db:
            started = time.perf_counter()
            with (self._folder / "games.log").open("ab") as file:
                file.write(data)
            while db.execute("SELECT lines FROM sources").fetchone() != (self.written,):
                time.sleep(0.001)
            return time.perf_counter() - started

    def cpu_s(self) -> float:
        fields = Path(f"/proc/{self._pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / sysconf("SC_CLK_TCK")

    def memory_mb(self) -> float:
        return int(Path(f"/proc/{self._pid}/statm").read_text().split()[1]) * sysconf("SC_PAGE_SIZE") / 1e6


@contextmanager
def watched(log: Path, balancer: bool) -> Iterator[Watched]:
    lines = [line + b"\n" for line in log.read_bytes().split(b"\n")[:-1]]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "games.log").touch()
        with matchlog.open_log(folder / "log.db") as opened:
            opened.session("s").send(
                {"type": "configure", "system": "balancer"} if balancer else {"type": "tick"}
            )
        command = [sys.executable, "-m", "matchlog", "watch", "games.log", "--session", "s", "--db", "log.db"]
        with subprocess.Popen(
            command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        ) as process:
            try:
                assert process.stderr and b"Watching" in process.stderr.readline()
                yield Watched(folder, process.pid, cycle(lines))
            finally:
                process.kill()


def measure(log: Path, balancer: bool) -> None:
    with watched(log, balancer) as watch:
        watch.write(100)
        delays_ms = []
        for _ in range(SAMPLES):
            time.sleep(random.random() * 0.03)
            delays_ms.append(watch.write(1) * 1000)
        cuts = quantiles(delays_ms, n=100)
        print(f"  line stored after {cuts[49]:.0f} ms (median), {cuts[98]:.0f} ms (p99)")
        before_s = watch.cpu_s()
        time.sleep(IDLE_S)
        print(f"  idle: {(watch.cpu_s() - before_s) / IDLE_S:.1%} of a core")
        memory = []
        for tenth in range(1, 11):
            while watch.written < LINES * tenth // 10:
                watch.write(LINES_AT_ONCE)
            memory.append(f"{watch.memory_mb():.0f}")
        print(f"  MB after each {LINES // 10:,} live lines: {' '.join(memory)}")


def main() -> None:
    log = Path(sys.argv[1]) if len(sys.argv) > 1 else DEFAULT_LOG
    for balancer in (False, True):
        print(f"{log.name}, balancer {'on' if balancer else 'off'}")
        measure(log, balancer)


if __name__ == "__main__":
    main()
