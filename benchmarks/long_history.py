"""What a new process pays to use a session of a million events, beside one of 1,000.

The argument is a folder in which the simulated logs are kept, since making them takes minutes. Times are
the CPU time of the whole process, the best of several turns.
"""

import json
import resource
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from typing import Any

import matchlog

LENGTHS, TURNS = (1_000, 1_000_000), 3
MATCHLOG = [sys.executable, "-m", "matchlog"]
PAGE = "import sys, matchlog; next(matchlog.open_log(sys.argv[1]).session('s').events())"


def simulated(folder: Path, length: int) -> Path:
    if not (db := folder / f"{length}.db").exists():
        with matchlog.open_log(db) as log:
            log.simulate(events=length, session="s")
    return db


def start_cup(db: Path, cup: str) -> None:
    entrants = [f"team{number}" for number in range(2 * TURNS + 2)]
    with matchlog.open_log(db) as log:
        session, named = log.session("s"), {"competition": cup}
        session.send(
            {"type": "create_competition", "format": "single_elimination", "entrants": entrants} | named
        )
        session.send({"type": "start_competition"} | named)


def cpu_s(command: list[Any], sent: object = None) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, input=json.dumps(sent), text=True, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def turn(db: Path, cup: str, number: int) -> dict[str, float]:
    join = {"type": "join", "player": f"{cup}-{number}"}
    win = ["tournament", "win", cup, f"team{number}", "--session", "s"]
    return {
        "send": cpu_s([*MATCHLOG, "send", "s", "--db", db], join),
        "show scoreboard": cpu_s([*MATCHLOG, "show", "s", "scoreboard", "--db", db]),
        "show rotation": cpu_s([*MATCHLOG, "show", "s", "rotation", "--db", db]),
        "tournament win": cpu_s([*MATCHLOG, *win, "--db", db]),
        "first page of events": cpu_s([sys.executable, "-c", PAGE, db]),
    }


def longest_wait_ms(db: Path) -> float:
    """Another session's slowest command by the wall clock, while a `show` has to take every snapshot."""
    with closing(sqlite3.connect(db, isolation_level=None)) as database:
        database.execute("DELETE FROM snapshots")
    waits: list[float] = []
    show = [*MATCHLOG, "show", "s", "scoreboard", "--db", db]
    with matchlog.open_log(db) as log:
        other = log.session(f"other-{time.time_ns()}")
        other.send({"type": "join", "player": "ann"})
        with subprocess.Popen(show, stdout=subprocess.DEVNULL) as showing:
            while showing.poll() is None:
                started = time.perf_counter()
                other.send({"type": "chat", "player": "ann", "text": "hello"})
                waits.append(time.perf_counter() - started)
                time.sleep(0.02)
    return max(waits) * 1e3


def main() -> None:
    logs, cup = [simulated(Path(sys.argv[1]), length) for length in LENGTHS], f"cup-{time.time_ns()}"
    print(f"Another session waited at most {longest_wait_ms(logs[1]):.0f} ms")
    for db in logs:
        start_cup(db, cup)
    turns = [[turn(db, cup, number) for db in logs] for number in range(TURNS)]
    for work in turns[0][0]:
        short, long = (min(each[side][work] for each in turns) for side in (0, 1))
        print(f"{work:22} {short * 1e3:4.0f} ms, {long * 1e3:4.0f} ms: {long / short:.2f} times")


if __name__ == "__main__":
    main()
