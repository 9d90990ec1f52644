"""The pages of `serve` among 10,000 matches, beside 100.

The logs are those of listings.py, with some made-up matches of full length. Each of those is asked for once,
so nothing of it is in the server's memory. Give a folder to keep the logs between runs.
"""

import io
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from random import Random
from urllib.request import urlopen

from listings import SIZES, add

import matchlog
from matchlog.engine.registry import Registry
from matchlog.site import addresses
from matchlog.systems import BUILT_IN
from matchlog.web.server import Server

FULL_MATCHES = 7
TEAMS = {"CT": "Otters", "TERRORIST": "Badgers"}
NAMES = "alder birch cedar damson elder fir gorse hazel ivy juniper".split()
CORRIDORS = (
    ((0, 0), (-1200, 300)),
    ((-1200, 300), (-1400, 1900)),
    ((0, 0), (100, 2100)),
    ((0, 0), (1400, 500)),
    ((1400, 500), (1300, 2000)),
    ((-1400, 1900), (1300, 2000)),
    ((-1300, 1000), (50, 1100)),
)


def full_match(number: int) -> Iterator[str]:
    """A match of Counter-Strike, with hits, grenades and positions."""
    dice, score = Random(number), dict.fromkeys(TEAMS, 0)
    now = datetime(2026, 3, 1, 19) + timedelta(days=number)
    sides = {
        f'"{name}<{seat}><[U:1:{seat + 1001}]><{side}>"': side
        for seat, (name, side) in enumerate(zip(NAMES, sorted([*TEAMS] * 5), strict=True))
    }

    def line(text: str, wait_s: int = 0) -> str:
        nonlocal now
        now += timedelta(seconds=wait_s)
        return f"L {now:%m/%d/%Y - %H:%M:%S}: {text}\n"

    def place(corridor: int) -> str:
        along = dice.random()
        x, y = (round(dice.gauss(a + (b - a) * along, 60)) for a, b in zip(*CORRIDORS[corridor], strict=True))
        return f"[{x} {y} 0]"

    def duel(killer: str, victim: str) -> Iterator[str]:
        corridor, weapon = dice.randrange(len(CORRIDORS)), dice.choice(("ak47", "m4a1", "awp", "deagle"))
        grenade = dice.choice(("smokegrenade", "hegrenade", "molotov"))
        yield line(f"{victim} threw {grenade} {place(corridor)}", 3)
        shooter, target = (f"{each} {place(corridor)}" for each in (killer, victim))
        for health in (75, 50, 25, 0):
            harm = f'(damage "25") (damage_armor "0") (health "{health}") (armor "0") (hitgroup "chest")'
            yield line(f'{shooter} attacked {target} with "{weapon}" {harm}', 2)
        yield line(f'{shooter} killed {target} with "{weapon}"' + dice.choice(("", " (headshot)")))

    yield line('World triggered "Match_Start" on "de_orchard"')
    yield from (line(f'Team playing "{side}": {name}') for side, name in TEAMS.items())
    while max(score.values()) < 13:
        for player in sides:
            yield from (line(f'{player} purchased "{item}"') for item in ("ak47", "vesthelm", "flashbang"))
        yield line('World triggered "Round_Start"', 20)
        alive = dict(sides)
        while len(set(alive.values())) == 2:
            killer = dice.choice(list(alive))
            victim = dice.choice([each for each, side in alive.items() if side != alive[killer]])
            yield from duel(killer, victim)
            del alive[victim]
        [winner] = set(alive.values())
        score[winner] += 1
        notice = "SFUI_Notice_CTs_Win" if winner == "CT" else "SFUI_Notice_Terrorists_Win"
        yield line(f'Team "{winner}" triggered "{notice}" (CT "{score["CT"]}") (T "{score["TERRORIST"]}")')
        yield line('World triggered "Round_End"')
    yield line("Game Over: competitive mg_active de_orchard score {}:{} after 40 min".format(*score.values()))


def fill(db: Path, size: int) -> None:
    with matchlog.open_log(db) as log:
        for number in range(len(log.sessions()), size):
            if number < FULL_MATCHES:
                log.import_file(io.BytesIO("".join(full_match(number)).encode()), session=f"full-{number}")
            else:
                add(log, number)


def measured(url: str, paths: list[str | None]) -> str:
    """The medians. The server is a thread of this process, so the CPU time includes it."""
    delays, costs = [], []
    for path in paths:
        started, cpu_before = time.perf_counter(), time.process_time()
        with urlopen(f"{url}/{path}") as answer:
            answer.read()
        delays.append(time.perf_counter() - started)
        costs.append(time.process_time() - cpu_before)
    return (
        f"{statistics.median(costs) * 1000:.0f} ms of CPU, {statistics.median(delays) * 1000:.0f} ms in all"
    )


def main(folder: Path) -> None:
    pages: dict[str, list[str | None]] = {
        "a short match": [addresses.match(f"game-{number}-", 1) for number in range(50, 57)],
        "a full match": [addresses.match(f"full-{number}", 1) for number in range(FULL_MATCHES)],
        "the same again": [addresses.match("full-0", 1)] * 5,
        "the front page": ["index.html"] * 5,
        "a search": ["search.html?q=otters"] * 5,
        "a player": [addresses.player(f"[U:1:{number}]") for number in range(1, 6)],
    }
    for size in SIZES:
        fill(db := folder / f"pages-{size}.db", size)
        server = Server(str(db), Registry(BUILT_IN, ()), ("127.0.0.1", 0))
        thread = threading.Thread(target=server.run_until_stopped)
        thread.start()
        try:
            measured(server.url, ["index.html", "players.html"])
            for name, paths in pages.items():
                print(f"{size:,} matches, {name}: {measured(server.url, paths)}")
        finally:
            server.should_exit = True
            thread.join()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
