"""The rules of a system that is off until used are left unasked, and that changes no outcome."""

from contextlib import closing
from dataclasses import replace

import matchlog
from matchlog.engine.registry import Registry
from matchlog.engine.store import Store
from matchlog.simulation.evening import simulate
from matchlog.systems import BUILT_IN
from support import command


class Armed(matchlog.Event, frozen=True, tag="acme.armed"):
    pass


class Rang(matchlog.Outcome, frozen=True, tag="acme.rang"):
    pass


class Arm(matchlog.Command, frozen=True, tag="acme.arm"):
    def decide(self, context):
        yield Armed()


ALARM = matchlog.System(
    "acme",
    [Armed, Rang],
    [Arm],
    reactions=[matchlog.Reaction(matchlog.PlayerJoined, lambda event, context: [Rang()])],
    off_until_used=True,
)


def test_a_system_is_on_from_its_first_event_also_for_the_next_writer(db):
    def types(session, player):
        return [event["type"] for event in session.send(command("join", player=player)).events]

    with matchlog.open_log(db, systems=[ALARM]) as log:
        session = log.session("s")
        assert types(session, "ann") == ["player_joined"]
        session.send(Arm())
        assert types(session, "bob") == ["player_joined", "acme.rang"]
    with matchlog.open_log(db, systems=[ALARM]) as log:
        assert types(log.session("s"), "cat") == ["player_joined", "acme.rang"]


def test_the_built_in_systems_decide_the_same_as_if_they_were_always_asked():
    def head(systems):
        with closing(Store(None)) as store:
            return simulate(store, Registry(systems), "s", seed="1", events=2500, progress=None)["head"]

    assert head(BUILT_IN) == head([replace(system, off_until_used=False) for system in BUILT_IN])
