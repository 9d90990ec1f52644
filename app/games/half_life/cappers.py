"""The players of a TF2 capture: `(player1 "...") (position1 "...") (player2 "...") ...`."""

import re
from typing import NamedTuple

from matchlog.engine.events.session import LineAmbiguous
from matchlog.games.half_life.players import Players, Standing
from matchlog.games.half_life.tokens import Token, tokens_from
from matchlog.games.recorder import Recorder

_START = re.compile(r'\(player(\d{1,3}) "', re.ASCII)
_END = re.compile(r'>"\)(?: \(position(\d{1,3}) "[^"]{0,60}"\))? {0,9}(?:$|\(player(\d{1,3}) ")', re.ASCII)


class _List(NamedTuple):
    """The best reading of the line from one place to its end."""

    doubt: int
    tokens: tuple[Token, ...]
    is_tied: bool = False


def cappers(body: str, players: Players, out: Recorder) -> tuple[int, ...]:
    """Nobody if the list is ambiguous, for the capture is still the team's."""
    starts = list(_START.finditer(body))
    lists: dict[int, _List] = {}
    for start in reversed(starts):
        number, choices = int(start[1]), []
        for token, end in tokens_from(body, start.end(), _END):
            if int(end[1] or number) == number and int(end[2] or number + 1) == number + 1:
                # A long line can be cut off inside its last player.
                rest = lists.get(end.end(), _List(Standing.KNOWN if end[2] else 0, ()))
                doubt = Standing.KNOWN - players.standing_of_mention(token)
                choices.append(_List(doubt + rest.doubt, (token, *rest.tokens), rest.is_tied))
        if choices:
            best, *others = sorted(choices, key=lambda choice: choice.doubt)
            lists[start.end()] = (
                best._replace(is_tied=True) if others and others[0].doubt == best.doubt else best
            )
    found = lists.get(starts[0].end()) if starts else None
    if found and found.is_tied:
        out.emit(LineAmbiguous())
        return ()
    return tuple(players.acting(token).number for token in found.tokens) if found else ()
