"""A batch reads its commands and folds its events in bulk, and nothing shows it."""

import math
from random import Random

import pytest

import matchlog
from support import joins

PLAYERS = ["a", "b", "c", "d"]


def outcome(batches):
    with matchlog.open_log(None) as log:
        session = log.session("s", seed="1")
        session.send_batch(joins(PLAYERS))
        replies = [reply for batch in batches for reply in session.send_batch(batch)]
        return [each.message if isinstance(each, matchlog.Refusal) else each for each in replies]


def played(seed):
    random = Random(seed)
    others = [
        {"type": "start_match"},
        {"type": "end_match"},
        {"type": "leave", "player": "a"},
        {"type": "join", "player": "a"},
        {"type": "kill", "killer": "a", "victim": "nobody"},
        {"type": "show", "view": "scoreboard"},
        {"type": "show", "view": "performance_matches"},
    ]
    for at_ms in range(0, 100_000, 700):
        killer, victim = random.sample(PLAYERS, 2)
        kill = {"type": "kill", "killer": killer, "victim": victim}
        yield (kill if random.random() < 0.7 else random.choice(others)) | {"at_ms": at_ms}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("with_timers", [False, True])
def test_a_batch_is_answered_like_its_commands_one_by_one(seed, with_timers):
    commands = list(played(seed))
    if with_timers:
        commands.insert(70, {"type": "configure", "system": "performance"})
    assert outcome([commands]) == outcome([each] for each in commands)


@pytest.mark.parametrize(
    "odd",
    [
        {"type": "kill", "killer": math.nan, "victim": "b"},
        {"type": "kill", "killer": "\ud800", "victim": "b"},
        {"type": "kill", "killer": object(), "victim": "b"},
        {"type": "kil"},
        {"type": "configure", "system": "performance", "settings": {"no_such": 1}},
        {"type": "show", "view": "x" * 2**20},
        '{"type": "kill", "killer": "a", "victim": "b"}',
    ],
    ids=range(7),
)
def test_an_odd_command_is_read_in_a_batch_as_it_is_alone(odd):
    kill = {"type": "kill", "killer": "a", "victim": "b"}
    assert outcome([[kill, odd, kill]]) == outcome([[kill], [odd], [kill]])
