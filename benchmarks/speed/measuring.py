"""Timing contenders in turns, and judging the ratios."""

import gc
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path


def in_turns(
    turns: int,
    work: Mapping[str, Callable[[], object]],
    summary: Callable[[list[float]], float] = statistics.median,
) -> dict[str, float]:
    """The CPU seconds of each, the system's share included."""
    costs: dict[str, list[float]] = {name: [] for name in work}
    for _ in range(turns):
        for name, run in work.items():
            gc.collect()
            started = time.process_time()
            run()
            costs[name].append(time.process_time() - started)
    return {name: summary(each) for name, each in costs.items()}


def in_a_process(code: str) -> tuple[float, float]:
    """The CPU seconds and peak megabytes of a new interpreter. It reads its own peak, which needs Linux."""
    peak = "open('/proc/self/status').read().split('VmHWM:')[1].split()[0]"
    ending = f"\nimport time; print(time.process_time(), {peak})"
    run = subprocess.run(
        [sys.executable, "-c", code + ending], cwd=Path(__file__).parent, stdout=subprocess.PIPE, check=True
    )
    cpu_s, peak_kib = map(float, run.stdout[-100:].split()[-2:])
    return cpu_s, peak_kib * 1024 / 1e6


def heading(title: str, costs: Mapping[str, float], count: int, unit: str = "event") -> None:
    each = ", ".join(f"{name} {cost / count * 1e6:,.2f}" for name, cost in costs.items())
    print(f"\n{title}\n  us per {unit}: {each}", flush=True)


def at_least(what: str, figure: float, target: float) -> None:
    print(
        f"  {what}: {figure:.2f}, at least {target:g}: {'met' if figure >= target else 'MISSED'}", flush=True
    )


def at_most(what: str, figure: float, target: float) -> None:
    print(
        f"  {what}: {figure:.2f}, at most {target:g}: {'met' if figure <= target else 'MISSED'}", flush=True
    )
