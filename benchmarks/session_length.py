"""The cost of a command in a rotation session of 100,000 events, beside one of 1,000.

Both run in one process, in turns, on disk, with one commit for each command.
"""

import statistics
import tempfile
import time
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

import matchlog

LENGTHS = (1_000, 100_000)
PLAYERS = [f"player-{number}" for number in range(12)]
TURNS, COMMANDS_PER_TURN = 15, 40


def evening() -> Iterator[dict[str, Any]]:
    """Fights without end, each with a swap that leaves a stray, a rejoin, a correction and a HUD's view."""
    yield {"type": "configure", "system": "rotation", "settings": {"heroes": 3, "size": 2}}
    yield {"type": "configure", "system": "strays"}
    yield from ({"type": "join", "player": player} for player in PLAYERS)
    for fight in count(1):
        player, other = PLAYERS[fight % 12], PLAYERS[(fight + 5) % 12]
        yield {"type": "seat_fight", "at_ms": fight * 10_000}
        yield {"type": "report_hero", "hero": fight, "owner": player}
        yield {"type": "kill", "killer": player, "victim": other}
        yield {"type": "settle_fight", "winner": fight % 2, "at_ms": fight * 10_000 + 5000}
        yield {"type": "correct_fight", "fight": max(fight - 3, 1), "winner": None}
        yield {"type": "leave", "player": other}
        yield {"type": "join", "player": other}
        yield {"type": "show", "view": "leaderboard"}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, matchlog.open_log(Path(folder) / "log.db") as log:
        runs = [(log.session(str(length)), evening(), []) for length in LENGTHS]
        for length, (session, commands, _) in zip(LENGTHS, runs, strict=True):
            while session.version < length:
                session.send_batch(
                    {**each, "id": f"{session.version}-{n}"} for n, each in enumerate(islice(commands, 50))
                )
        for _ in range(TURNS):
            for session, commands, costs in runs:
                started = time.process_time()
                for command in islice(commands, COMMANDS_PER_TURN):
                    session.send(command)
                costs.append((time.process_time() - started) / COMMANDS_PER_TURN)
        medians = [statistics.median(costs) for _, _, costs in runs]
        for length, median in zip(LENGTHS, medians, strict=True):
            started = time.process_time()
            log.session(str(length)).send({"type": "tick"})
            opening = time.process_time() - started
            print(
                f"from {length:>7,} events: {median * 1e6:4.0f} us a command, {opening * 1e3:4.0f} ms to open"
            )
        print(f"ratio {medians[1] / medians[0]:.2f}")


if __name__ == "__main__":
    main()
