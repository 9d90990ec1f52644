"""The programme of a simulated evening, repeated until the session has its events."""

from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

from matchlog.engine.digests import salts
from matchlog.engine.errors import MatchlogError, quoted
from matchlog.engine.registry import Registry
from matchlog.engine.snapshots.keeping import prepare_opening
from matchlog.engine.store import Store, check_session_name
from matchlog.simulation import arena, campaign, cups, flying, team_play
from matchlog.simulation.crowd import Crowd
from matchlog.simulation.server import Enough, Server

MAX_EVENTS = 10**9


def simulate(
    store: Store,
    registry: Registry,
    session: str,
    seed: str,
    events: int,
    progress: Callable[[int, int], None] | None,
) -> dict[str, Any]:
    check_session_name(session)
    if not 1 <= events <= MAX_EVENTS:
        raise MatchlogError("bad_count", f"A simulation has from 1 to {MAX_EVENTS:,} events, not {events:,}.")
    if store.head(session).version:
        raise MatchlogError(
            "session_exists", f"There is already a session {quoted(session)}, so choose another name."
        )
    # The chain covers salted digests. Nobody here is real, so the salts may be guessable.
    secret_salts, store.new_salt = store.new_salt, salts(f"simulation\n{seed}")
    try:
        server = Server(store, registry, session, seed=seed, events=events, progress=progress)
        crowd = Crowd(server)
        with suppress(Enough):
            _play(server, crowd)
        head = server.finish([regular.account for regular in crowd.everyone()])
    finally:
        store.new_salt = secret_salts
    prepare_opening(store, registry, session)
    return {"session": session, "events": head.version, "head": head.hash}


def _play(server: Server, crowd: Crowd) -> None:
    """The first lap is short, so that 2,000 events hold all of it."""
    team_play.set_up(server)
    arena.set_up(server)
    flying.set_up(server)
    crowd.gather()
    for lap in count():
        rounds, kills = (3, 70) if lap == 0 else (7, 150)
        team_play.match(server, crowd, rounds, kills)
        arena.fights(server, crowd, 8 if lap == 0 else 20)
        cups.cup(server, crowd, lap)
        flying.race(server)
        flying.raids(server, 10)
        campaign.level(server, crowd)
        for _ in range(4):
            team_play.match(server, crowd, 5 if lap == 0 else 7, 150)
