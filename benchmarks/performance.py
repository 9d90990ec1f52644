"""The cost of a performance event, as the session grows longer and as it gains players.

All cases run in one process, in turns, in memory and in batches, so that no commit hides a difference.
Every player goes through the same level at the same pace, with fades that change the rating.
"""

import statistics
import time
from collections.abc import Iterator
from itertools import count, islice
from typing import Any

from matchlog.testing import memory_log

CASES = ((10, 1_000), (10, 100_000), (1_000, 100_000), (10_000, 100_000))
"""Players, and events before the timing starts."""
TURNS, COMMANDS_PER_TURN = 25, 200
STEP_MS = 10_000
LEVEL = (
    {"type": "start_level", "attempt": 2, "health": 100},
    {"type": "report_stress", "stress": 12},
    {"type": "report_stress", "stress": 2},
    {"type": "report_shots", "fired": 20, "missed": 1},
    {"type": "kill_enemy", "lifetime_ms": 3000, "melee": True},
    {"type": "show", "view": "performance"},
    {"type": "report_feat", "feat": "fast_reload"},
    {"type": "report_health", "health": 70},
    {"type": "kill"},
    {"type": "end_level"},
)


def campaign(players: int) -> Iterator[dict[str, Any]]:
    for number in range(players):
        yield {"type": "join", "player": f"player-{number}"}
        yield LEVEL[0] | {"player": f"player-{number}"}
    for turn in count():
        lap, number = divmod(turn, players)
        player, step = f"player-{number}", LEVEL[(lap + number) % len(LEVEL)]
        fields = {
            "show": {"options": {"player": player}},
            "kill": {"killer": player, "victim": f"player-{(number + 1) % players}"},
        }
        yield step | fields.get(step["type"], {"player": player}) | {"at_ms": turn * STEP_MS // players}


def main() -> None:
    with memory_log() as log:
        runs = [(log.session(f"{players}-{events}"), campaign(players), []) for players, events in CASES]
        for (_, events), (session, commands, _) in zip(CASES, runs, strict=True):
            while session.version < events:
                session.send_batch(islice(commands, COMMANDS_PER_TURN))
        for _ in range(TURNS):
            for session, commands, costs in runs:
                batch, version = list(islice(commands, COMMANDS_PER_TURN)), session.version
                started = time.process_time()
                replies = session.send_batch(batch)
                costs.append((time.process_time() - started) / (session.version - version))
                assert not any(isinstance(reply, Exception) for reply in replies)
    medians = [statistics.median(costs) for _, _, costs in runs]
    for (players, events), median in zip(CASES, medians, strict=True):
        print(f"{players:>6,} players, from {events:>7,} events: {median * 1e6:4.0f} us an event")
    print(f"ratio for length {medians[1] / medians[0]:.2f}, for players {medians[3] / medians[1]:.2f}")


if __name__ == "__main__":
    main()
