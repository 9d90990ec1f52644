"""A projection changes only itself, so what else is loaded makes no difference to it."""

import io
import pickle
from contextlib import closing

import pytest

import matchlog
from matchlog.engine.registry import Registry
from matchlog.engine.replay import replayed
from matchlog.engine.state import State
from matchlog.engine.store import Store
from matchlog.systems import BUILT_IN
from support import FIXTURES, imported

REGISTRY = Registry(BUILT_IN)
KINDS = [*REGISTRY.projections, *(system.trial for system in BUILT_IN if system.trial)]


def contents(projection):
    """All that a projection holds, with the projections that it reads."""

    class Pickler(pickle.Pickler):
        def persistent_id(self, value):
            return 0 if isinstance(value, State) else None

    file = io.BytesIO()
    pickler = Pickler(file)
    # Equal values then give equal bytes, whether or not they are one object.
    pickler.fast = True
    pickler.dump(projection)
    return file.getvalue()


@pytest.mark.parametrize("source", ["simulated", "cs2-restored-round.log"])
def test_each_projection_gives_the_same_alone_as_among_all(db, source):
    with matchlog.open_log(db) as log:
        if source == "simulated":
            log.simulate("s")
        else:
            imported(log, FIXTURES / "logs" / source, session="s")
    with closing(Store(db)) as store:
        head = store.head("s")
        together = replayed(store, REGISTRY, "s", KINDS, head).state
        alone = {
            kind: replayed(store, REGISTRY, "s", [kind], head).state[kind] for kind in together.projections
        }
        assert [kind for kind in alone if contents(alone[kind]) != contents(together[kind])] == []
        for kind in REGISTRY.views.values():
            assert alone[kind].view() == together[kind].view()
