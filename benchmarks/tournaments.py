"""Whole events with a solver, beside rstt. It needs `pip install '.[benchmarks]'`.

Ours is timed from opening a new log on disk to having every place, and rstt from making the event to
having its standing. Both use the logistic solver on the same levels. Times are CPU seconds, best of five.
Garbage is collected before each run, so that neither pays for what the other left behind.
"""

import gc
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import rstt

import matchlog
from matchlog import competition

EVENTS = (
    ("single_elimination", rstt.SingleEliminationBracket, 4096, 10),
    ("swiss_round", rstt.SwissRound, 256, 10),
    ("round_robin", rstt.RoundRobin, 256, 5),
)
REPEATS = 5


def levels_of(size: int) -> dict[str, float]:
    return {f"entrant-{seed}": 2000 - 800 * seed / size for seed in range(1, size + 1)}


def create(session: matchlog.Session, format: str, size: int) -> None:
    entrants = list(levels_of(size))
    session.send({"type": "create_competition", "competition": "cup", "format": format, "entrants": entrants})


def ours(format: str, size: int) -> tuple[float, float]:
    """CPU and wall seconds: the second includes waiting for the disk."""
    with tempfile.TemporaryDirectory() as folder:
        gc.collect()
        cpu, wall = time.process_time(), time.perf_counter()
        with matchlog.open_log(Path(folder) / "log.db") as log:
            session = log.session("cup")
            create(session, format, size)
            places = competition.play(session, "cup", competition.logistic(), levels=levels_of(size))
        assert len(places) == size
        return time.process_time() - cpu, time.perf_counter() - wall


def theirs(kind: Callable[..., rstt.Competition], size: int) -> float:
    players = [rstt.BasicPlayer(name, level) for name, level in levels_of(size).items()]
    seeding = rstt.BTRanking("seeding", players=players)
    gc.collect()
    started = time.process_time()
    event = kind("cup", seeding, rstt.LogSolver())
    event.registration(players)
    event.run()
    assert len(event.standing()) == size
    return time.process_time() - started


def slowest_swiss_round(size: int) -> float:
    """The command that ends a round, which pairs the next one and commits it. Every fifth game is drawn."""
    with tempfile.TemporaryDirectory() as folder, matchlog.open_log(Path(folder) / "log.db") as log:
        session, times = log.session("cup"), []
        create(session, "swiss_round", size)
        command: dict[str, object] = {"type": "start_competition", "competition": "cup"}
        while True:
            started = time.process_time()
            session.send(command)
            times.append(time.process_time() - started)
            games = [game for game in session.view("competition")["cup"]["games"] if game["status"] == "open"]
            if not games:
                return max(times)
            results = [{"game": g["game"], "winner": [*g["sides"] * 2, None][g["game"] % 5]} for g in games]
            session.send({"type": "report_results", "competition": "cup", "results": results[:-1]})
            command = {"type": "report_result", "competition": "cup", **results[-1]}


def main() -> None:
    warnings.simplefilter("ignore")
    for format, kind, size, target in EVENTS:
        runs = [(ours(format, size), theirs(kind, size)) for _ in range(REPEATS)]
        (cpu, wall), peer = min(run[0] for run in runs), min(run[1] for run in runs)
        print(
            f"{format} of {size:,}: ours {cpu:.3f} s ({wall:.3f} s wall), rstt {peer:.2f} s, "
            f"ratio {peer / cpu:.1f} (target {target})"
        )
    print(f"slowest Swiss round of 4,096: {slowest_swiss_round(4096):.3f} s (target 1)")


if __name__ == "__main__":
    main()
