"""The systems that every log has, and those that installed mods add."""

from matchlog.commands import chat, heroes, matches, roster, session, strays
from matchlog.commands.balancer import system as balancer
from matchlog.commands.competition import system as competition
from matchlog.commands.performance import system as performance
from matchlog.commands.rotation import system as rotation
from matchlog.commands.skynet import system as skynet
from matchlog.engine.errors import MatchlogError
from matchlog.engine.system import System

ENTRY_POINT_GROUP = "matchlog.systems"

BUILT_IN = (
    session.SYSTEM,
    roster.SYSTEM,
    chat.SYSTEM,
    matches.SYSTEM,
    heroes.SYSTEM,
    rotation.SYSTEM,
    strays.SYSTEM,
    balancer.SYSTEM,
    competition.SYSTEM,
    performance.SYSTEM,
    skynet.SYSTEM,
)


def installed_packages() -> set[str]:
    from importlib.metadata import entry_points

    return {entry.module.partition(".")[0] for entry in entry_points(group=ENTRY_POINT_GROUP)}


def installed_systems() -> list[System]:
    from importlib.metadata import entry_points

    systems = []
    for entry in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry: entry.name):
        try:
            system = entry.load()
        except Exception as error:
            raise MatchlogError("bad_system", f"The mod {entry.value} cannot be loaded: {error}.") from error
        if not isinstance(system, System):
            raise MatchlogError("bad_system", f"The mod {entry.value} is not a matchlog.System.")
        systems.append(system)
    return systems
