from matchlog.commands.competition import entries, results
from matchlog.commands.competition.own_pairing import PairRound
from matchlog.commands.competition.reactions import REACTIONS
from matchlog.engine.display import Sentence
from matchlog.engine.events.competition import EVENTS, ResultCorrected, ResultsReported
from matchlog.engine.system import System
from matchlog.projections.competition.competitions import Competitions, Trophies
from matchlog.projections.competition.display import COMPETITIONS, TROPHIES
from matchlog.projections.competition.messages import WORDING, EntrantNames

SENTENCES = (Sentence(ResultsReported, "{message}"), Sentence(ResultCorrected, "{message}"))
SYSTEM = System(
    "competition",
    EVENTS,
    (*entries.COMMANDS, *results.COMMANDS, PairRound),
    [Competitions, Trophies, EntrantNames],
    reactions=REACTIONS,
    wording=WORDING,
    sentences=SENTENCES,
    displays=[COMPETITIONS, TROPHIES],
)
