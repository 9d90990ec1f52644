"""Import cost beside one regex per line, and the peak memory of a large import.

Usage: python benchmarks/importing.py [LOG...]

Each log is repeated to 200 MB. Without arguments, two logs from `fixtures/` are used.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SIZE = 200_000_000
FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
DEFAULT_LOGS = [FIXTURES / "logs/cs2-restored-round.log", FIXTURES / "recorded/openarena-tdm.log"]
# Splits off the stamp, the first player if there is one, and the verb.
FLOOR = re.compile(r'(?:L )?([\d/]+ - [\d:.]+?(?::| -)| *\d+:\d\d) ?(?:"(.+?>)" )?(?:\[[^]]*\] )?(\S+)')


def repeated(log: Path, target: Path) -> None:
    text = log.read_bytes()
    text = text[: text.rindex(b"\n") + 1]
    with target.open("wb") as file:
        file.writelines(text for _ in range(SIZE // len(text) + 1))


def floor_cpu_s(path: Path) -> float:
    started = time.process_time()
    with path.open(encoding="utf-8", errors="replace", newline="\n") as lines:
        for line in lines:
            if found := FLOOR.match(line):
                found.groups()
    return time.process_time() - started


def import_cpu_s_and_peak_mb(path: Path) -> tuple[float, float]:
    command = [sys.executable, "-m", "matchlog", "import", str(path), "--db", str(path.with_suffix(".db"))]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit(f"The import of {path} failed.")
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6


def main() -> None:
    print(f"{'log':<34}{'import s':>9}{'regex s':>9}{'ratio':>7}{'peak MB':>9}")
    for log in [Path(argument) for argument in sys.argv[1:]] or DEFAULT_LOGS:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "large.log"
            repeated(log, path)
            floor = floor_cpu_s(path)
            cpu, peak = import_cpu_s_and_peak_mb(path)
        print(f"{log.name:<34}{cpu:>9.1f}{floor:>9.2f}{cpu / floor:>7.1f}{peak:>9.0f}")


if __name__ == "__main__":
    main()
