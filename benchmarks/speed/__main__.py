"""matchlog beside `eventsourcing` and a bare loop, in one run and in turns.

Usage: python benchmarks/speed [PART...]

`hot` stands for the parts that measure commands, replay and import.
It needs `pip install '.[benchmarks]'`. The public sample logs are read from `../shared`, if it is there.
"""

import os
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path
from random import Random

import matchlog
from contenders import PLAYERS, Commands, Events, Floor, Kill, Peer, kill_table
from matchlog.engine.registry import Registry
from matchlog.systems import BUILT_IN
from measuring import at_least, at_most, heading, in_a_process, in_turns

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = sorted((ROOT.parent / "shared/samples/logs").glob("*_20*.log"))
RECORDED = ROOT / "fixtures/recorded/openarena-ctf.log"
LONG = 200_000
_REPLAY = (
    "from matchlog.cli import main; main(['replay', 's', '--json', '--db', {!r}], standalone_mode=False)"
)
# Splits off the stamp, the first player if there is one, and the verb.
LINE = re.compile(r'(?:L )?([\d/]+ - [\d:.]+?(?::| -)| *\d+:\d\d) ?(?:"(.+?>)" )?(?:\[[^]]*\] )?(\S+)')


def kills() -> Iterator[Kill]:
    random = Random(1)
    for at_ms in count(0, 700):
        yield (at_ms, *random.sample(PLAYERS, 2), random.choice(("rifle", "shotgun", "knife")))


def _appending(folder: Path, batch: int, per_turn: int, turns: int) -> dict[str, float]:
    kinds = {"floor": Floor, "peer": Peer, "events": Events, "commands": Commands}
    contenders = {name: kind(folder / f"{name}.db") for name, kind in kinds.items()}
    source = kills()
    script = [[list(islice(source, batch)) for _ in range(per_turn // batch)] for _ in range(turns)]

    def turn(contender: Floor, own: Iterator[list[list[Kill]]]) -> None:
        for each in next(own):
            contender.append(each)

    costs = in_turns(turns, {name: partial(turn, each, iter(script)) for name, each in contenders.items()})
    assert all(each.replay() == contenders["floor"].replay() for each in contenders.values())
    return costs


def batches(folder: Path) -> None:
    costs = _appending(folder, batch=100, per_turn=5000, turns=15)
    heading("Append in batches of 100", costs, 5000)
    at_least("events, times the peer's rate", costs["peer"] / costs["events"], 3)
    at_most("events, times the floor's cost", costs["events"] / costs["floor"], 1.8)
    at_least("commands, times the peer's rate", costs["peer"] / costs["commands"], 1.3)


def commits(folder: Path) -> None:
    costs = _appending(folder, batch=1, per_turn=200, turns=15)
    heading("One durable event per commit", costs, 200)
    at_least("events, times the peer's rate", costs["peer"] / costs["events"], 1.5)
    at_least("commands, times the peer's rate", costs["peer"] / costs["commands"], 1.3)


def _filled(contender: Floor, events: int, source: Iterator[Kill] | None = None) -> Floor:
    source = source or kills()
    for _ in range(events // 10_000):
        contender.append(list(islice(source, 10_000)))
    return contender


def table(folder: Path) -> None:
    kinds = {"floor": Floor, "peer": Peer, "matchlog": Events}
    replays = {name: _filled(kind(folder / f"{name}.db"), LONG).replay for name, kind in kinds.items()}
    assert replays["floor"]() == replays["peer"]() == replays["matchlog"]()
    costs = in_turns(7, replays)
    heading(f"Replay {LONG:,} events into a table of kills and deaths", costs, LONG)
    at_least("times the peer's rate", costs["peer"] / costs["matchlog"], 5)
    at_most("times the floor's cost", costs["matchlog"] / costs["floor"], 1.3)


def _simulated(path: Path, events: int) -> Path:
    simulate = ["simulate", "--seed", "1", "--events", str(events), "--session", "s", "--db", path]
    subprocess.run([sys.executable, "-m", "matchlog", *simulate], check=True, stdout=subprocess.DEVNULL)
    return path


def views(folder: Path) -> None:
    """The floor reads and decodes the same events, and counts them by type."""
    path, decode = _simulated(folder / "log.db", LONG), Registry(BUILT_IN).decoder.decode

    def floor() -> int:
        with closing(sqlite3.connect(path)) as database:
            rows = database.execute("SELECT body FROM events WHERE session = 's' ORDER BY version")
            return Counter(type(decode(body)) for (body,) in rows).total()

    def replay() -> int:
        with matchlog.open_log(path) as log:
            return log.session("s").replay()["version"]

    assert floor() == replay()
    costs = in_turns(5, {"floor": floor, "matchlog": replay})
    heading("Replay a simulated session into every view", costs, floor())
    at_most("times the floor's cost", costs["matchlog"] / costs["floor"], 3)


def _copies(path: Path, folder: Path) -> Iterator[Path]:
    """Each begins with a blank line of another length, so that all are new to a log."""
    for number in count():
        copy = folder / f"{number}-{path.name}"
        copy.write_bytes(b" " * number + b"\n" + path.read_bytes())
        yield copy


def imports(folder: Path) -> None:
    """Each turn reads the file into a new session of an open log on disk.

    `again` also supersedes the last reading, which takes a replay of both. The stored views are brought
    up to date once in ten new files, and so not in the median turn.
    """
    logs = {name: matchlog.open_log(folder / f"{name}.db") for name in ("new", "again")}

    def floor(path: Path) -> int:
        with path.open(encoding="utf-8", errors="replace", newline="\n") as lines:
            return sum(
                bool((found := LINE.match(line)) and found.groups()) or 1
                for line in lines
                if line[-1] == "\n"
            )

    def new(copies: Iterator[Path]) -> None:
        logs["new"].import_file(next(copies))

    def again(path: Path) -> int:
        return logs["again"].import_file(path, again=True)["lines"]

    for path in SAMPLES or [RECORDED]:
        assert floor(path) == again(path)
        copies = list(islice(_copies(path, folder), 9))
        work = {
            "regex": partial(floor, path),
            "new": partial(new, iter(copies)),
            "again": partial(again, path),
        }
        costs = in_turns(len(copies), work)
        heading(f"Import {path.name}", costs, floor(path), "line")
        target = 10 if path.name.startswith("tf2") else 8
        at_most("a new file, times the regex's cost", costs["new"] / costs["regex"], target)
        at_most("with --again, times the regex's cost", costs["again"] / costs["regex"], target)


def cores(folder: Path) -> None:
    """Wall time, of the command line. Each copy begins with a line of its own, so that all are new."""
    (folder / "logs").mkdir()
    for number, path in enumerate(islice(cycle(SAMPLES or [RECORDED]), 160)):
        (folder / f"logs/{number}.log").write_bytes(b"\n" * number + path.read_bytes())
    every, costs = os.sched_getaffinity(0), {}
    for name, allowed in (("one core", {min(every)}), (f"{len(every)} cores", every)):
        command = [sys.executable, "-m", "matchlog", "import", folder / "logs", "--db", folder / f"{name}.db"]
        started = time.perf_counter()
        subprocess.run(
            command,
            check=True,
            stdout=subprocess.DEVNULL,
            preexec_fn=partial(os.sched_setaffinity, 0, allowed),
        )
        costs[name] = time.perf_counter() - started
    heading("Import a folder of 160 logs", costs, 160, "file")
    at_least("times as fast as on one core", costs["one core"] / costs[f"{len(every)} cores"], 1.5)


def scale(folder: Path) -> None:
    """The long session grows by a tenth in each turn, and a short one is written whole."""
    sizes = {"short": LONG, "long": 10 * LONG}
    shorts = (Events(folder / f"{name}.db") for name in ("short", *range(9)))
    long_one, own_kills = Events(folder / "long.db"), kills()
    appends = {
        "short": lambda: _filled(next(shorts), LONG),
        "long": lambda: _filled(long_one, LONG, own_kills),
    }
    costs = in_turns(10, appends, sum)
    costs["short"] /= 10
    heading("Ten times the events", costs, LONG, "event of the short one, to append")
    at_most("append, times the time", costs["long"] / costs["short"], 11)
    costs = in_turns(5, {name: partial(kill_table, folder / f"{name}.db") for name in sizes})
    at_most("replay into the table, times the time", costs["long"] / costs["short"], 11)
    at_most(
        "replay into the table, peak MB",
        in_a_process(f"import contenders; contenders.kill_table({str(folder / 'long.db')!r})")[1],
        150,
    )
    short, long = (
        in_a_process(_REPLAY.format(str(_simulated(folder / f"{n}.db", n)))) for n in sizes.values()
    )
    at_most("`matchlog replay --json` of a simulated session, times the time", long[0] / short[0], 11)
    at_most("`matchlog replay --json` of a simulated session, peak MB", long[1], 150)


def crowd(folder: Path) -> None:
    """The session's events lie scattered among the others', as on a host with many games at once."""
    script = [{"type": "join", "player": str(player)} for player in PLAYERS]
    script += [
        {"type": "kill", "killer": str(a), "victim": str(b), "at_ms": ms}
        for ms, a, b, _ in islice(kills(), 984)
    ]
    with matchlog.open_log(folder / "alone.db") as alone, matchlog.open_log(folder / "crowded.db") as crowded:
        alone.session("s").send_batch(script)
        ours = crowded.session("s")
        for number in range(9_999):
            crowded.session(f"other-{number}").send_batch(script[:20])
            if number % 100 == 0:
                ours.send_batch(script[number // 10 : number // 10 + 10])

    def opened(name: str) -> object:
        with matchlog.open_log(folder / f"{name}.db") as log:
            return log.session("s").send({"type": "show", "view": "scoreboard"}).view

    assert opened("alone") == opened("crowded")
    costs = in_turns(31, {name: partial(opened, name) for name in ("alone", "crowded")})
    heading("Open one session of 1,000 events among 10,000", costs, 1, "opening")
    at_most("times its time alone", costs["crowded"] / costs["alone"], 1.5)


PARTS = {part.__name__: part for part in (batches, commits, table, views, imports, cores, scale, crowd)}

HOT = ("batches", "commits", "views", "imports", "cores")

wanted = HOT if sys.argv[1:] == ["hot"] else sys.argv[1:] or PARTS
if unknown := set(wanted) - set(PARTS):
    sys.exit(f"There is no part {min(unknown)}; the parts are {', '.join(PARTS)}.")
for name in wanted:
    with tempfile.TemporaryDirectory() as scratch:
        PARTS[name](Path(scratch))
