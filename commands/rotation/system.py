from matchlog.commands.rotation import fights, line
from matchlog.commands.rotation.stands import USHER
from matchlog.engine.events.rotation import EVENTS
from matchlog.engine.system import System
from matchlog.projections.rotation.leaderboard import Leaderboard
from matchlog.projections.rotation.line import Rotation
from matchlog.projections.rotation.stands import Stands
from matchlog.projections.rotation.trial import RotationTrial

SYSTEM = System(
    "rotation",
    EVENTS,
    line.COMMANDS + fights.COMMANDS,
    [Rotation, Leaderboard, Stands],
    [USHER],
    fights.REACTIONS,
    RotationTrial,
)
