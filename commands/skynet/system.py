from matchlog.commands.skynet import flights, nets, races
from matchlog.engine.display import Sentence
from matchlog.engine.events.skynet import EVENTS, GateMissed, RacerFinished
from matchlog.engine.system import System
from matchlog.projections.skynet.display import DISPLAYS
from matchlog.projections.skynet.flight import Flight
from matchlog.projections.skynet.race import Race

SENTENCES = (
    Sentence(GateMissed, "{player} missed a gate in lap {lap}"),
    Sentence(RacerFinished, "{player} finished the race"),
)
SYSTEM = System(
    "skynet",
    EVENTS,
    nets.COMMANDS + flights.COMMANDS + races.COMMANDS,
    [Flight, Race],
    reactions=flights.REACTIONS + races.REACTIONS,
    sentences=SENTENCES,
    displays=DISPLAYS,
)
