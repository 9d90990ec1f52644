"""The team balancer: its commands, timers and reactions."""

from matchlog.commands.balancer import moves
from matchlog.commands.balancer.chat import ConfigureBalancer
from matchlog.commands.balancer.replies import answer
from matchlog.commands.balancer.timers import TIMERS, drop_stale_orders
from matchlog.engine.display import Sentence
from matchlog.engine.events.balancer import EVENTS, CareerRated, MoveOrdered, ReplyRequested
from matchlog.engine.events.session import CaughtUp
from matchlog.engine.system import Reaction, System
from matchlog.projections.balancer.messages import WORDING, move_in_brief
from matchlog.projections.balancer.orders import SQUAD_REASONS
from matchlog.projections.balancer.teams import DISPLAY, Teams
from matchlog.projections.balancer.whatif import BalancerWhatIf

SENTENCES = (
    Sentence(
        MoveOrdered,
        "{message}",
        when=lambda order: order["reason"] in SQUAD_REASONS,
        in_feed=False,
        brief=move_in_brief,
    ),
    Sentence(MoveOrdered, "{message}", brief=move_in_brief),
    Sentence(CareerRated, "{player} has a career rating of {points}", in_feed=False),
)
SYSTEM = System(
    "balancer",
    EVENTS,
    commands=[ConfigureBalancer, *moves.COMMANDS],
    projections=[Teams],
    timers=TIMERS,
    reactions=[*moves.REACTIONS, Reaction(ReplyRequested, answer), Reaction(CaughtUp, drop_stale_orders)],
    trial=BalancerWhatIf,
    wording=WORDING,
    displays=[DISPLAY],
    sentences=SENTENCES,
    off_until_used=True,
)
