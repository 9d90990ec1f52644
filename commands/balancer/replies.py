"""The answers to chat commands that only ask."""

from collections.abc import Iterator

from matchlog.engine.context import Context
from matchlog.engine.events.balancer import ReplyOrdered, ReplyRequested
from matchlog.engine.events.balancer_settings import NAME_LISTS
from matchlog.engine.events.base import Event
from matchlog.engine.state import plain_data
from matchlog.projections.balancer.rounds import Rounds
from matchlog.projections.balancer.setup import Setup
from matchlog.projections.roster import Roster


def answer(request: ReplyRequested, context: Context) -> Iterator[Event]:
    state, setup = context.state, context.state[Setup]
    members = [state[Roster].member(player) for player in request.players]
    if request.code == "values":
        settings = setup.settings
        values = {
            name: getattr(settings, name, settings.map_intervals.get(name, 0)) for name in request.names
        }
        lists = {name: getattr(settings, name) for name in NAME_LISTS if values.pop(name, None) is not None}
        yield ReplyOrdered(request.player, "values", plain_data(values), lists)
    elif request.code == "round_stats":
        played = state[Rounds].current
        minutes = ((state.now_ms if played.end_ms is None else played.end_ms) - played.start_ms) / 60_000
        rows = tuple(played.stats_of(member, state.now_ms) for member in members)
        yield ReplyOrdered(request.player, "round_stats", {"minutes": minutes}, stats=rows)
    elif request.code == "wlist_info":
        code = "whitelisted" if setup.is_whitelisted(members[0]) else "not_whitelisted"
        yield ReplyOrdered(request.player, code, players=request.players)
    else:
        yield ReplyOrdered(request.player, request.code, players=request.players, detail=request.detail)
