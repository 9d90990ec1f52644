"""The systems that every log has, and those that installed mods add."""

from matchlog.commands import heroes as hero_commands
from matchlog.commands import matches as match_commands
from matchlog.commands import roster as roster_commands
from matchlog.commands import session as session_commands
from matchlog.commands.rotation import fights, line
from matchlog.commands.rotation.stands import USHER
from matchlog.commands.strays import SWEEP, ConfigureStrays
from matchlog.engine.errors import MatchlogError
from matchlog.engine.events import heroes, matches, play, roster, rotation, session, strays
from matchlog.engine.system import System
from matchlog.projections.heroes import Heroes
from matchlog.projections.matches.report import Matches
from matchlog.projections.roster import Roster
from matchlog.projections.rotation.leaderboard import Leaderboard
from matchlog.projections.rotation.line import Rotation
from matchlog.projections.rotation.stands import Stands
from matchlog.projections.scoreboard import Scoreboard
from matchlog.projections.strays import Strays

ENTRY_POINT_GROUP = "matchlog.systems"

BUILT_IN = (
    System("session", session.EVENTS, session_commands.COMMANDS),
    System("roster", roster.EVENTS, roster_commands.COMMANDS, [Roster]),
    System("matches", matches.EVENTS + play.EVENTS, match_commands.COMMANDS, [Scoreboard, Matches]),
    System("heroes", heroes.EVENTS, hero_commands.COMMANDS, [Heroes]),
    System(
        "rotation",
        rotation.EVENTS,
        line.COMMANDS + fights.COMMANDS,
        [Rotation, Leaderboard, Stands],
        [USHER],
        fights.REACTIONS,
    ),
    System("strays", strays.EVENTS, [ConfigureStrays], [Strays], [SWEEP]),
)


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
