"""How the cost of a hostile Half-Life line grows with its length. It fails if any growth is not linear.

Usage: python benchmarks/line_growth.py

Each kind of line is cut at every word, and one scrap is repeated there. The line goes to the reader,
which includes the recorder's patterns, and to each pattern of the reader alone.
"""

import importlib
import pkgutil
import re
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from matchlog.engine.draft import Draft
from matchlog.engine.registry import Registry
from matchlog.engine.store import Store
from matchlog.games import half_life
from matchlog.games.half_life.reader import HalfLifeReader
from matchlog.games.recorder import Recorder
from matchlog.projections.roster import Roster
from matchlog.systems import BUILT_IN

SHORT, LONG = 1000, 8000
# Linear growth gives 8, and quadratic growth 64. Below this time, the clock's noise is all there is.
MOST_GROWTH, LEAST_S = 24, 0.0002
STAMP = "L 04/11/2026 - 19:00:20: "
PLAYER = '"a<2><BOT><Red>"'
BODIES = (
    f'{PLAYER} [1 2 3] killed {PLAYER} [1 2 3] with "x" (headshot)',
    f'{PLAYER} attacked {PLAYER} with "x" (damage "1") (health "1")',
    f'{PLAYER} triggered "damage" against {PLAYER} (damage "1") (weapon "x")',
    f'{PLAYER} say "!login password 192.0.2.1" (dead)',
    f'{PLAYER} changed name to "x"',
    f'{PLAYER} disconnected (reason "x")',
    f'{PLAYER} report (a "b")',
    f'Team "Red" triggered "pointcaptured" (player1 {PLAYER}) (position1 "1")',
    'Team playing "CT": x',
    'World triggered "x" (a "b")',
    "Game Over: a b c score 1:0 after 1 min",
    f'Banid: {PLAYER} was banned "x" by "y" (message "z")',
    f'[a.smx] {PLAYER} kicked {PLAYER} (reason "x")',
    'rcon from "a": command "say "x"; exec y"',
    'Rcon: "rcon 1 "a" say x" from "b"',
    'Log file started (file "a") (game "b/tf") (version "1")',
    "ACCOLADE, FINAL: {kills},\ta<1>,\tVALUE: 1.0",
    '"player_1" : "1, 2"',
    'server_cvar: "a" "b"',
)
SCRAPS = (
    *' "<(1a/;\t',
    *(
        "1.",
        '" ',
        '>"',
        "<1>",
        "<1><",
        '")',
        ' by "',
        '" from "',
        '(game "',
        '(a "b") ',
        "\x1b[m",
        "password",
    ),
    *('<1><a><b>" say "', '<1><a><b>" killed "', '<1><a><b>") (player1 "', '<1><a><b>" was kicked ', STAMP),
)


def hostile_pairs() -> Iterator[tuple[str, str]]:
    for line in BODIES:
        for cut in (0, *(found.end() for found in re.finditer(r'[ "<]', line))):
            for scrap in SCRAPS:
                for end in ("!", line[cut:]):
                    short, long = (line[:cut] + scrap * (size // len(scrap)) + end for size in (SHORT, LONG))
                    yield short, long


def seconds(read: Callable[[str], Any], line: str, clock: Callable[[], float] = time.process_time) -> float:
    started = clock()
    read(line)
    return clock() - started


def patterns() -> Iterator[tuple[str, re.Pattern[str]]]:
    for module in pkgutil.iter_modules(half_life.__path__):
        for name, value in vars(importlib.import_module(f"{half_life.__name__}.{module.name}")).items():
            for each in value.values() if isinstance(value, dict) else [value]:
                if isinstance(each, re.Pattern):
                    yield f"{module.name}.{name}", each


def main() -> None:
    draft = Draft(Store(None), Registry(BUILT_IN), "growth", [Roster])
    reader = HalfLifeReader(Recorder(draft), None)

    def read(body: str) -> None:
        reader.read(STAMP + body)
        reader.read(body + STAMP)
        draft.unsaved.clear()

    readers = [("the reader", read), *((name, pattern.match) for name, pattern in patterns())]
    growths: dict[str, list[tuple[float, float]]] = defaultdict(list)
    count = 0
    for short, long in hostile_pairs():
        count += 1
        for name, each in readers:
            # The wall clock is quicker to ask, and rules out most.
            if seconds(each, long, time.perf_counter) > LEAST_S:
                # Each try differs, because the reader remembers lines.
                short_s, long_s = (
                    min(seconds(each, line + " " * n) for n in (1, 2, 3)) for line in (short, long)
                )
                if long_s > LEAST_S:
                    growths[name].append((long_s / short_s, long_s))
    print(f"{len(readers) - 1} patterns and the reader, on {count} lines of {SHORT} and of {LONG} characters")
    for name, results in growths.items():
        growth, slowest_s = map(max, zip(*results, strict=True))
        print(f"{name:<30}grows at most {growth:4.1f} times, to at most {1000 * slowest_s:.1f} ms")
    sys.exit(any(growth > MOST_GROWTH for results in growths.values() for growth, _ in results))


if __name__ == "__main__":
    main()
