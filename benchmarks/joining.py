"""The cost of a join in a lobby of 8,000, beside one of 1,000. A ratio near 1 means linear time.

Each case runs in memory, and the best of three runs counts.
"""

import time
from collections.abc import Iterator
from typing import Any

import matchlog

SIZES = (1_000, 8_000)
CASES: dict[str, dict[str, Any]] = {
    "no system": {},
    "rotation": {"system": "rotation"},
    "rotation, with heroes in the stands": {"system": "rotation", "heroes": True},
    "balancer, even teams": {"system": "balancer", "teams": "12"},
    "balancer, all in one team": {"system": "balancer", "teams": "1"},
}


def arrivals(
    count: int, system: str = "", teams: str = "1", heroes: bool = False
) -> Iterator[dict[str, Any]]:
    if system:
        yield {"type": "configure", "system": system}
    for number in range(count):
        yield {"type": "join", "player": f"p{number}", "team": teams[number % len(teams)], "at_ms": number}
        if heroes:
            yield {"type": "report_hero", "hero": number, "owner": f"p{number}"}


def microseconds_a_join(count: int, case: dict[str, Any]) -> float:
    commands = list(arrivals(count, **case))
    with matchlog.open_log(None) as log:
        started = time.process_time()
        replies = log.session("lobby").send_batch(commands)
        spent = time.process_time() - started
    assert not any(isinstance(reply, matchlog.Refusal) for reply in replies)
    return spent / count * 1e6


def main() -> None:
    for name, case in CASES.items():
        small, large = (min(microseconds_a_join(size, case) for _ in range(3)) for size in SIZES)
        print(f"{name:<36}{small:5.0f} us, then {large:5.0f} us a join: ratio {large / small:.2f}")


if __name__ == "__main__":
    main()
