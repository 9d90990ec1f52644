"""The events that make up one figure."""

from collections.abc import Collection, Iterator
from functools import partial
from itertools import groupby

from matchlog.display.events import PRESENTED_WITH, present
from matchlog.engine.errors import MatchlogError, quoted
from matchlog.engine.kept import KeptReplay
from matchlog.engine.registry import Registry, unknown
from matchlog.engine.replay import Replay
from matchlog.engine.state import Json
from matchlog.engine.store import Store
from matchlog.projections.figures.catalogue import figures_in
from matchlog.projections.figures.sheet import READ_AGAIN, TOO_LONG, Sheet, is_too_long
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.roster import Roster
from matchlog.queries.timeline import check_filters, players_called


def figure_evidence(
    store: Store, registry: Registry, session: str, *, figure: str, player: str | None, match: int | None
) -> Iterator[Json]:
    """Each event has its `credits`: what it adds to which count of whom, and `because` of which others."""
    make = partial(Replay, store, registry, session, [*PRESENTED_WITH, MatchHistory])
    state = KeptReplay(store, session, make).latest().state
    check_filters(state, session, player, match)
    history, roster = state[MatchHistory], state[Roster]
    matches = [each for each in history.listed() if match in (None, each.number)]
    games = {each.game for each in matches} or {history.game}
    names = {name for game in games for name, each in figures_in(game).items() if each.listed}
    if figure not in names:
        raise MatchlogError("unknown_figure", unknown("figure of this game called", figure, names))
    is_known, lacks_detail = not matches, False
    for each in (each for each in matches if figure in figures_in(each.game)):
        if is_too_long(each, state):
            raise MatchlogError("figure_not_logged", TOO_LONG)
        sheet = Sheet(each, state)
        players = sheet.play.players if player is None else sorted(players_called(roster, player))
        is_known |= any(sheet.value(figure, number) is not None for number in sheet.play.players)
        lacks_detail |= sheet.lacks_detail
        for version, credits in _credits_by_version(sheet, figure, players):
            [row] = store.rows(session, version - 1, version)
            yield present(row, session, registry, state) | {"counted_in": each.number, "credits": credits}
    if not is_known:
        hint = f" {READ_AGAIN}" if lacks_detail else ""
        raise MatchlogError("figure_not_logged", f"This log cannot tell the figure {quoted(figure)}.{hint}")


def _credits_by_version(
    sheet: Sheet, figure: str, players: Collection[int]
) -> Iterator[tuple[int, list[Json]]]:
    found = [each for player in players for each in sheet.evidence(figure, player)]
    found.sort(key=lambda each: each[1].act.version)
    for version, alike in groupby(found, lambda each: each[1].act.version):
        credits = [
            {
                "player": sheet.play.roster.key(credit.player),
                "figure": count,
                "amount": credit.amount,
                "because": [{"version": act.version, "line": act.event.line} for act in credit.because],
            }
            for count, credit in alike
        ]
        yield version, credits
