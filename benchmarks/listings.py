"""`sessions TEXT`, `matches TEXT` and `players` among 10,000 matches, beside 100.

Each match is a server log of its own, with ten of 200 regulars. Give a folder to keep the logs between runs.
"""

import io
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import matchlog

SIZES = (100, 10_000)
TURNS = 5
COMMANDS = (("sessions", "game-42-"), ("matches", "game-42-"), ("matches",), ("players",))


def lines_of(number: int) -> Iterator[str]:
    dice = random.Random(number)
    stamp = f"L {datetime(2020, 1, 1) + timedelta(hours=number):%m/%d/%Y - %H:%M:%S}: "
    sides = ("CT", "TERRORIST")
    players = [
        f'"regular{each}<{seat}><[U:1:{each + 1}]><{sides[seat % 2]}>"'
        for seat, each in enumerate(dice.sample(range(200), 10))
    ]
    yield f'{stamp}World triggered "Match_Start" on "de_dust2"'
    yield f'{stamp}World triggered "Round_Start"'
    for seat, killer in enumerate(players):
        yield f'{stamp}{killer} [0 0 0] killed {players[seat - 1]} [0 0 0] with "ak47"'
    yield f'{stamp}Team "CT" triggered "SFUI_Notice_CTs_Win" (CT "1") (T "0")'
    yield f"{stamp}Game Over: competitive mg_active de_dust2 score 1:0 after 1 min"


def add(log: matchlog.Log, number: int) -> None:
    text = "".join(f"{line}\n" for line in lines_of(number))
    log.import_file(io.BytesIO(text.encode()), session=f"game-{number}-")


def run(db: Path, command: tuple[str, ...]) -> tuple[float, int]:
    """CPU seconds, and peak memory in MB."""
    arguments = [sys.executable, "-m", "matchlog", *command, "--db", str(db)]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10


def main(folder: Path) -> None:
    logs = [folder / f"{size}.db" for size in SIZES]
    for size, db in zip(SIZES, logs, strict=True):
        with matchlog.open_log(db) as log:
            started, present = time.process_time(), len(log.sessions())
            for number in range(present, size):
                add(log, number)
            if present < size:
                print(
                    f"{size:,}: {(time.process_time() - started) / (size - present) * 1000:.1f} ms an import"
                )
        print(f"{size:,}: the first `players` takes {run(db, ('players',))[0]:.2f} s")
    for command in COMMANDS:
        few, many = map(min, zip(*([run(db, command) for db in logs] for _ in range(TURNS)), strict=True))
        print(f"{' '.join(command)}: {many[0]:.2f} s and {many[1]} MB, {many[0] / few[0]:.2f} times")
    after_one_more = []
    for db in logs:
        with matchlog.open_log(db) as log:
            add(log, len(log.sessions()))
        after_one_more.append(run(db, ("players",))[0])
    print(f"players after one more match: {after_one_more[1] / after_one_more[0]:.2f} times")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
