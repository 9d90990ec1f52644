"""A player as a line writes them: `name<userid><id><team>`. The name can hold any text."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct

from matchlog.games.half_life import grammar
from matchlog.projections.accounts import steam_account

# CS:GO keeps 127 bytes of a name, and the older games 31.
LONGEST_NAME = 127
# Far past any true player, so that a line has few places where its first player could end.
_LONGEST_TOKEN = 512

# The fields are matched from the right. CS2 can write stray bytes for an id.
_FOUR_FIELDS = re.compile(r'(.*)<(-?\d{1,10})><(.{0,64})><([^<>"]{0,40})>', re.ASCII)
# CS:GO and CS2 leave out the team when a player switches, and Day of Defeat's ids can be numbers.
_THREE_FIELDS = re.compile(
    r"(.*)<(-?\d{1,10})><(BOT|<none>|(?:STEAM|VALVE)_[\w:]{1,30}|\[\w:[\d:]{1,30}\]|\d{17})>()", re.ASCII
)
_THREE_ODD_FIELDS = re.compile(r'(.*)<(-?\d{1,10})><([^<>"]{0,64})>()', re.ASCII)


class Token(Struct, frozen=True, gc=False):
    name: str
    userid: int
    id: str
    account: str | None
    team: str | None
    is_console: bool = False


@lru_cache(maxsize=4096)
def token_of(text: str) -> Token | None:
    if len(text) > _LONGEST_TOKEN:
        return None
    if (
        found := _THREE_FIELDS.fullmatch(text)
        or _FOUR_FIELDS.fullmatch(text)
        or _THREE_ODD_FIELDS.fullmatch(text)
    ):
        name, userid, id, team = found.groups()
        return Token(name, int(userid), id, steam_account(id), grammar.team(team), is_console=id == "Console")
    return Token("Console", 0, "Console", None, None, is_console=True) if text == "Console<0>" else None


def tokens_from(body: str, start: int, ending: re.Pattern[str]) -> Iterator[tuple[Token, re.Match[str]]]:
    """Each player whose name could begin at `start`, with the match of `ending`, which begins with `>"`."""
    limit = start + _LONGEST_TOKEN
    place = body.find('>"', start, limit)
    while place >= 0:
        if (end := ending.match(body, place)) and (token := token_of(body[start : place + 1])):
            yield token, end
        place = body.find('>"', place + 1, limit)
