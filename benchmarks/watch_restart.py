"""The CPU time until `watch` is live again after an import of a million events, beside one of 1,000.

An argument gives another length for the long one. Linux only, since it reads /proc.
"""

import subprocess
import sys
import tempfile
from itertools import cycle, islice
from os import sysconf
from pathlib import Path

import matchlog

LOG = Path(__file__).resolve().parent.parent / "fixtures/recorded/openarena-tdm.log"
LENGTHS, TURNS = (1_000, int(sys.argv[1]) if sys.argv[1:] else 1_000_000), 3


def import_repeated(folder: Path, events: int) -> int:
    """Gives the number of events, which is only about the one asked for."""
    lines = LOG.read_bytes().splitlines(keepends=True)
    with matchlog.open_log(None) as log:
        events_per_line = log.import_file(LOG)["version"] / len(lines)
    (folder / "games.log").write_bytes(b"".join(islice(cycle(lines), int(events / events_per_line))))
    with matchlog.open_log(folder / "log.db") as log:
        return int(log.import_file(folder / "games.log", session="s")["version"])


def restart_s(folder: Path) -> float:
    command = [sys.executable, "-m", "matchlog", "watch", "games.log", "--session", "s", "--db", "log.db"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        try:
            assert process.stderr and b"Watching" in process.stderr.readline()
            fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
            return (int(fields[11]) + int(fields[12])) / sysconf("SC_CLK_TCK")
        finally:
            process.kill()


def main() -> None:
    with tempfile.TemporaryDirectory() as short, tempfile.TemporaryDirectory() as long:
        folders = [Path(short), Path(long)]
        events = list(map(import_repeated, folders, LENGTHS))
        turns = [list(map(restart_s, folders)) for _ in range(TURNS)]
        for count, times in zip(events, zip(*turns, strict=True), strict=True):
            print(f"{count:>9,} events: {', '.join(f'{each:.2f} s' for each in times)}")


if __name__ == "__main__":
    main()
