from matchlog.commands.balancer import moves
from matchlog.commands.balancer.chat import ConfigureBalancer
from matchlog.commands.balancer.replies import answer
from matchlog.commands.balancer.timers import TIMERS, drop_stale
from matchlog.engine.events.balancer import EVENTS, ReplyRequested
from matchlog.engine.events.session import CaughtUp
from matchlog.engine.system import Reaction, System
from matchlog.projections.balancer.messages import WORDING
from matchlog.projections.balancer.teams import Teams
from matchlog.projections.balancer.whatif import BalancerWhatIf

SYSTEM = System(
    "balancer",
    EVENTS,
    [ConfigureBalancer, *moves.COMMANDS],
    [Teams],
    TIMERS,
    [*moves.REACTIONS, Reaction(ReplyRequested, answer), Reaction(CaughtUp, drop_stale)],
    BalancerWhatIf,
    WORDING,
)
