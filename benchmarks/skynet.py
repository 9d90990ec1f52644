"""The cost of building a net, and the share of starts from which a bot is stuck, by kind of weights.

Usage: python benchmarks/skynet.py [MAP.t3d...]

Without arguments, the maps in `../shared/samples/maps` are used, or else one from `fixtures/`. A start is a
node with a route, and a goal. A bot is stuck if it is told to eject. The last column is for the original's
bot, which takes the best link even if that leads away from the goal, and is stuck once it goes in a circle.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import matchlog

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = sorted((ROOT.parent / "shared/samples/maps").glob("*.t3d"))

Json = dict[str, Any]


def build(path: Path, weights: str) -> tuple[Json, float, float]:
    """The net, and the CPU seconds and peak megabytes of the whole command."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        arguments = ["skynet", "build", str(path), "--weights", weights, "--json", "--db", f"{folder}/log.db"]
        process = subprocess.Popen([sys.executable, "-m", "matchlog", *arguments], stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"The build of {path} failed.")
        output.seek(0)
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
        return json.load(output), usage.ru_utime + usage.ru_stime, megabytes


def starts(net: Json) -> list[tuple[int, int]]:
    return [
        (index, goal)
        for index, node in enumerate(net["nodes"])
        for goal, weight in enumerate(node["weights"])
        if weight is not None
    ]


def stuck_share(net: Json) -> float:
    with matchlog.open_log(None) as log:
        session = log.session("flights", seed=1)
        session.send({"type": "configure", "system": "skynet"})
        session.send({"type": "load_net", "nodes": net["nodes"], "goals": net["goals"]})
        session.send({"type": "join", "player": "alder"})
        stuck = 0
        for node, goal in starts(net):
            command = {"type": "launch_bot", "player": "alder", "node": node, "goal": goal}
            while (order := session.send(command).events[-1]["type"]) == "node_chosen":
                command = {"type": "reach_node", "player": "alder"}
            stuck += order == "eject_ordered"
    return stuck / len(starts(net))


def circling_share(net: Json) -> float:
    nodes = net["nodes"]

    def circles(node: int, goal: int) -> bool:
        seen = set()
        while node != net["goals"][goal]["node"] and node not in seen:
            seen.add(node)
            node = max(sorted(nodes[node]["links"]), key=lambda link: nodes[link]["weights"][goal] or 0)
        return node in seen

    return sum(circles(*start) for start in starts(net)) / len(starts(net))


def main() -> None:
    print(f"{'map':<20}{'nodes':>6}{'CPU s':>7}{'peak MB':>9}{'path':>7}{'straight':>10}{'original':>10}")
    for path in [Path(each) for each in sys.argv[1:]] or SAMPLES or [ROOT / "fixtures/maps/CTF-Quarry.t3d"]:
        net, cpu_s, peak_mb = build(path, "path")
        straight = build(path, "straight")[0]
        print(
            f"{path.stem:<20}{len(net['nodes']):>6}{cpu_s:>7.1f}{peak_mb:>9.0f}"
            f"{stuck_share(net):>7.0%}{stuck_share(straight):>10.0%}{circling_share(straight):>10.0%}"
        )


if __name__ == "__main__":
    main()
