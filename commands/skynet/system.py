from matchlog.commands.skynet import flights, nets, races
from matchlog.engine.events.skynet import EVENTS
from matchlog.engine.system import System
from matchlog.projections.skynet.flight import Flight
from matchlog.projections.skynet.race import Race

SYSTEM = System(
    "skynet",
    EVENTS,
    nets.COMMANDS + flights.COMMANDS + races.COMMANDS,
    [Flight, Race],
    reactions=flights.REACTIONS + races.REACTIONS,
)
