"""Sessions keep the rules that they were recorded under."""

import pytest

from support import FIXTURES, command, configure, imported


def old_session(log, name):
    return imported(log, FIXTURES / "first-edition" / f"{name}.jsonl.gz")


@pytest.mark.parametrize(
    ("name", "system", "today"),
    [
        ("spectators", "rotation", {"spectators": False}),
        ("clans", "balancer", {"join_clans_live": True}),
        ("watched", "balancer", {"balance_after": "auto"}),
        ("direct", "skynet", {"learn_direct": True}),
    ],
)
def test_an_old_session_passes_check_though_today_would_decide_otherwise(log, name, system, today):
    session = old_session(log, name)
    assert session.check()["ok"]
    compared = session.whatif(system, today)
    assert compared["baseline"] != compared["whatif"]


def test_an_old_session_takes_up_a_new_rule_only_when_told_to(log):
    session = old_session(log, "warm-up")

    def gap_after(**settings):
        session.send(configure("balancer", **settings))
        return session.send(command("balance", kind="live")).events[1]["skill_gap"]

    assert gap_after(max_players=32) > 0
    assert gap_after(skill_from_every_kill=False) == 0
    assert session.check()["ok"]
