"""The fewest-moves round balance beside the documented deal, on 1,000 seeded lobbies of 64.

Skill is log-normal, two thirds of the players are in squads, and one team is stacked. The deal sorts by
skill, its best case, and the fewest-moves mode must reach the gap that the deal reached in that lobby.
"""

import statistics
import time
from random import Random

from matchlog.commands.balancer.lobby import Lobby, Soldier
from matchlog.commands.balancer.plans import plan_round
from matchlog.engine.events.balancer import StatsRow
from matchlog.engine.events.balancer_settings import BalancerSettings

LOBBIES, TEAM, IN_SQUADS = 1000, 32, 21
SIGMA = 0.5
# How much better the stacked team's players are, as a factor.
STACKINGS = (1.25, 1.5)


def players(seed: int, stacking: float) -> list[tuple[int, int, float]]:
    chance, rows = Random(seed), []
    for side in (0, 1):
        sizes = [0]
        while sum(sizes) != IN_SQUADS + side:
            sizes = [chance.randint(2, 4) for _ in range(chance.randint(6, 8))]
        squads = [number for number, size in enumerate(sizes, 1) for _ in range(size)]
        for squad in squads + [0] * (TEAM - len(squads)):
            rows.append((side, squad, chance.lognormvariate(0, SIGMA) * (1 if side else stacking)))
    chance.shuffle(rows)
    return rows


def plan(
    rows: list[tuple[int, int, float]], seed: int, **settings: object
) -> tuple[int, float, float, float]:
    """The players moved, the gap before and after in percent, and the CPU milliseconds."""
    chance, started = Random(seed), time.process_time()
    soldiers = [
        Soldier(StatsRow(number, 0, 0, 0, 1, 0, 0, 0), side, squad, skill=skill)
        for number, (side, squad, skill) in enumerate(rows, 1)
    ]
    # A full server has no room for a swap.
    lobby = Lobby(soldiers, BalancerSettings(max_players=2 * TEAM + 2, **settings))
    before = lobby.skill_gap()
    steps = plan_round(lobby, 1, lambda squad: chance.sample(squad, len(squad)))
    spent_ms = (time.process_time() - started) * 1000
    return sum(step.from_side != step.soldier.side for step in steps), before, lobby.skill_gap(), spent_ms


def main() -> None:
    for stacking in STACKINGS:
        dealt, fewest = [], []
        for seed in range(LOBBIES):
            rows = players(seed, stacking)
            dealt.append(plan(rows, seed, round_sort="skill_desc"))
            fewest.append(plan(rows, seed, round_mode="fewest_moves", skill_tolerance=dealt[-1][2]))
        print(f"stacked by {stacking}: gap {statistics.fmean(each[1] for each in dealt):.1f}% before")
        for name, runs in (("deal", dealt), ("fewest_moves", fewest)):
            moved, _, gaps, times = zip(*runs, strict=True)
            print(
                f"  {name:<13}{statistics.fmean(moved):5.1f} moved, gap {statistics.fmean(gaps):4.1f}%, "
                f"median {statistics.median(times):4.1f} ms, worst {max(times):4.0f} ms"
            )
        share = sum(each[0] for each in fewest) / sum(each[0] for each in dealt)
        wider = sum(ours[2] > theirs[2] + 1e-6 for ours, theirs in zip(fewest, dealt, strict=True))
        print(f"  {share:.1%} of the deal's moves; a wider gap in {wider} lobbies")


if __name__ == "__main__":
    main()
