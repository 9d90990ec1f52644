from matchlog.commands.competition import corrections, entries, results
from matchlog.commands.competition.calendar import Schedule
from matchlog.commands.competition.own_pairing import PairRound
from matchlog.commands.competition.reactions import REACTIONS
from matchlog.commands.competition.rosters import SetRoster
from matchlog.engine.display import Sentence
from matchlog.engine.events.competition import EVENTS, ResultCorrected, ResultsReported
from matchlog.engine.system import System
from matchlog.projections.competition.competitions import Competitions, Trophies
from matchlog.projections.competition.display import COMPETITIONS, TROPHIES
from matchlog.projections.competition.messages import WORDING, EntrantNames
from matchlog.projections.competition.rosters import RosterChecks

SENTENCES = (Sentence(ResultsReported, "{message}"), Sentence(ResultCorrected, "{message}"))
SYSTEM = System(
    "competition",
    EVENTS,
    (*entries.COMMANDS, *results.COMMANDS, *corrections.COMMANDS, PairRound, Schedule, SetRoster),
    [Competitions, Trophies, EntrantNames, RosterChecks],
    reactions=REACTIONS,
    wording=WORDING,
    sentences=SENTENCES,
    displays=[COMPETITIONS, TROPHIES],
)
