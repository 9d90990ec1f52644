"""A session's competitions as its writer holds them, for work that views and replies would only slow."""

from collections.abc import Sequence

from matchlog.commands.competition.lookup import known_competition, started_competition
from matchlog.engine.errors import Refusal
from matchlog.engine.system import Command, Show
from matchlog.projections.competition.model import Competition
from matchlog.session import Session, writer_of


def current(session: Session, name: str) -> Competition:
    # A show catches up with other writers, and no competition has the empty name.
    session.send(Show("competition", {"competition": ""}))
    return known_competition(writer_of(session).state, name)


def started(session: Session, name: str) -> Competition:
    current(session, name)
    return started_competition(writer_of(session).state, name)


def commit(session: Session, name: str, commands: Sequence[Command]) -> Competition:
    for result in writer_of(session).submit(commands):
        if isinstance(result, Refusal):
            raise result
    return known_competition(writer_of(session).state, name)
