from matchlog.commands.rotation import fights, line
from matchlog.commands.rotation.stands import STANDS_TIMER
from matchlog.engine.display import Sentence
from matchlog.engine.events.rotation import EVENTS, FightSeated, FightSettled
from matchlog.engine.system import System
from matchlog.projections.rotation.leaderboard import LEADERBOARD_DISPLAY, Leaderboard
from matchlog.projections.rotation.line import Rotation
from matchlog.projections.rotation.standings import ROTATION_DISPLAY, Standings
from matchlog.projections.rotation.stands import STANDS_DISPLAY, Stands
from matchlog.projections.rotation.whatif import RotationWhatIf

SENTENCES = (
    Sentence(FightSeated, "Fight {fight}: {sides:sides}"),
    Sentence(FightSettled, "Fight {fight} is over", [", won by side {winner}", ", for {change} points"]),
)
SYSTEM = System(
    "rotation",
    EVENTS,
    line.COMMANDS + fights.COMMANDS,
    [Rotation, Standings, Leaderboard, Stands],
    [STANDS_TIMER],
    fights.REACTIONS,
    RotationWhatIf,
    displays=[ROTATION_DISPLAY, LEADERBOARD_DISPLAY, STANDS_DISPLAY],
    sentences=SENTENCES,
    off_until_used=True,
)
