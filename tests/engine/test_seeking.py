from contextlib import closing
from random import Random

from matchlog import Projection, System
from matchlog.engine.kept import KeptReplay
from matchlog.engine.registry import Registry
from matchlog.engine.replay import Replay, time_of
from matchlog.engine.store import Store
from matchlog.systems import BUILT_IN
from support import command, snapshot_often, sql


class Unpicklable(Projection):
    def __init__(self, state):
        super().__init__(state)
        self.count = lambda: 0


def assert_seeks_equal_replays(db, versions, mods=()):
    registry = Registry(BUILT_IN, mods)
    with closing(Store(db)) as store:

        def views(state):
            state.now_ms = time_of(store, "s", state.version)
            return {name: state[kind].view() for name, kind in registry.views.items()}

        replay, expected = Replay(store, registry, "s", registry.projections), {}
        for version in sorted(versions):
            replay.advance(version)
            expected[version] = views(replay.state)
        kept = KeptReplay(store, "s", lambda: Replay(store, registry, "s", registry.projections), seeks=True)
        for version in versions:
            assert views(kept.at(version, store.head("s")).state) == expected[version]
    with sql(db) as database:
        [(taken,)] = database.execute("SELECT count(*) FROM snapshots WHERE name NOT LIKE '%/%'")
        database.execute("DELETE FROM snapshots")
    return taken


def test_any_order_of_seeks_gives_what_a_replay_gives(cli, db, monkeypatch):
    snapshot_often(monkeypatch, spacing=100)
    events = cli.json("simulate", "--seed", 3, "--events", 2500, "--session", "s")["events"]
    assert 20 <= assert_seeks_equal_replays(db, Random(1).sample(range(events), 30)) <= 40


def test_a_later_ruling_or_correction_does_not_reach_back(log, db, monkeypatch):
    snapshot_often(monkeypatch, spacing=3)
    session = log.session("s")
    session.send(command("configure", system="rotation"))
    session.send_batch([command("join", player=name) for name in "abc"])
    session.send_batch([command("seat_fight"), command("settle_fight", winner=0)] * 4)
    session.send(command("rule", match=1, by="ref", reason="lag", void=True))
    session.send(command("correct_fight", fight=2, winner=1))
    session.send(command("seat_fight"))
    cup = {"competition": "cup"}
    session.send(command("create_competition", format="single_elimination", entrants=["x", "y"], **cup))
    session.send(command("start_competition", **cup))
    session.send(command("report_result", game=1, winner="x", **cup))
    session.send_batch([command("tick", at_ms=ms) for ms in range(1, 5)])
    session.send(command("correct_result", game=1, winner="y", **cup))
    versions = list(range(session.version + 1))
    assert assert_seeks_equal_replays(db, [*versions, *reversed(versions)])
    assert not assert_seeks_equal_replays(db, versions[::-1], [System("mod", projections=[Unpicklable])])
