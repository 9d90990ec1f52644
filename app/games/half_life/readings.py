"""The ways to read a line that starts with a player.

No game escapes a name, so a name can hold what looks like the end of a player and the start of an action,
and chat can hold what looks like the end of a name. Each such place gives one reading.
"""

import re

from msgspec import Struct

from matchlog.games.half_life import grammar
from matchlog.games.half_life.players import Players, Standing, best
from matchlog.games.half_life.tokens import Token, token_of, tokens_from

# `with` and `from` follow the second player of a line, and never the first.
_ACTOR_END = re.compile(r'>"( \[[-\d. ]{1,60}\])? (?!with |from )([A-Za-z][\w-]{0,40}) ?', re.ASCII)
_OTHER_START = re.compile(r'(?:against|killing|by|objectowner|tell) "')
# Most lines have no quote in a name and no bracket after the players, which leaves one reading.
_PLAIN = re.compile(
    r'"([^"]{1,200}+)"( \[[-\d. ]{1,60}+\])? (?:'
    r"(killed|attacked|triggered|blinded|assisted) "
    r'((?<=triggered )"[^">]{1,80}+" against |(?<=killed )|(?<=attacked )'
    r"|(?<=blinded )for [\d.]{1,20}+ by |(?<=assisted )killing )"
    r'"([^"]{1,200}+)"(?= \(| with | \[[-\d. ]{1,60}+\] with | from |\Z)'
    r"|(?!with |from )([A-Za-z][\w-]{0,40}+) ?)([^>]*+)",
    re.ASCII,
)
_PLAYER_END = re.compile(r'<-?\d{1,10}><[^"]{0,120}>"', re.ASCII)
_CHAT = re.compile(r'".*"(?: \(dead\))? *')
# After these verbs comes text that a player chose. The server closes it, whatever it holds.
_FREE_TEXT = {
    "say": _CHAT,
    "say_team": _CHAT,
    "changed": re.compile(r'name to ".*" *'),
    "disconnected": re.compile(r'\(reason ".*"\) *'),
    "triggered": re.compile(r'"(?:clantag|amx_\w{1,9}say|amx_say|amx_chat)" .*"\) *'),
}
# A name is seldom longer than the older games allow.
_USUAL_NAME_CHARS = 32
_ARRIVALS = ("connected", "entered", "STEAM")


class Reading(Struct, gc=False):
    who: Token
    verb: str
    rest: str
    """What follows the verb, with the word PLAYER in place of `other`, so that no name is searched."""
    other: Token | None
    position: str | None
    is_sole: bool
    """Whether the line has no other reading, not even one that was ruled out."""


def plain_reading(body: str) -> Reading | None:
    """A quicker way to the only result of `readings_of`, for most lines."""
    if (found := _PLAIN.fullmatch(body)) is None:
        return None
    who_text, position, verb, before_other, other_text, lone_verb, rest = found.groups()
    if (who := token_of(who_text)) is None:
        return None
    if lone_verb:
        return Reading(who, lone_verb, rest, None, position, True)
    other = token_of(other_text)
    rest = f"{before_other}PLAYER{rest}"
    return None if other is None else Reading(who, verb, rest, other, position, True)


def readings_of(body: str) -> list[Reading]:
    actors = list(tokens_from(body, 1, _ACTOR_END))
    return [_reading(who, end, len(actors) == 1) for who, end in actors]


def likeliest(readings: list[Reading], players: Players) -> Reading:
    """Raises `AmbiguousLine` if the players known to be connected do not settle it."""
    readings = [each for each in readings if _is_whole(each)] or readings
    standings = [_standing(each, players) for each in readings]
    if any(_has_usual_names(each) and not _is_free_text(each.verb, each.rest) for each in readings):
        standings = [
            standing if standing > Standing.STRANGER or _has_usual_names(each) else Standing.IMPOSSIBLE
            for each, standing in zip(readings, standings, strict=True)
        ]
    if any(_is_arrival(each, players) for each in readings):
        # Nobody is known before they connect, so a known player's chat is no likelier than that.
        standings = [min(standing, Standing.EXPECTED) for standing in standings]
    return best(readings, standings)


def is_spliced(reading: Reading, readings: list[Reading], players: Players) -> bool:
    """A line that a crash cut off runs on into the next, whose stamp can then seem to be part of a name."""
    if grammar.DATE.search(reading.rest) and not _is_free_text(reading.verb, reading.rest):
        return True
    return reading.verb not in _ARRIVALS and any(
        grammar.DATE.search(token.name)
        and not players.has_met(token.name)
        and (
            players.named(token)
            or any(players.standing(each.who) == Standing.KNOWN for each in readings[:-1])
        )
        for token in (reading.who, reading.other)
        if token
    )


def _reading(who: Token, end: re.Match[str], is_sole: bool) -> Reading:
    verb, rest, other = end[2], end.string[end.end() :], None
    # Only the server's own text follows a second player, who therefore ends at the last possible place.
    if (last := rest.rfind('>"')) >= 0 and not _is_free_text(verb, rest):
        if verb in ("killed", "attacked"):
            first = 1 if rest.startswith('"') else None
        else:
            first = (start := _OTHER_START.search(rest, 0, last)) and start.end()
        if first and (other := token_of(rest[first : last + 1])):
            rest = f"{rest[: first - 1]}PLAYER{rest[last + 2 :]}"
    return Reading(who, verb, rest, other, end[1], is_sole)


def _is_free_text(verb: str, rest: str) -> bool:
    return verb in _FREE_TEXT and _FREE_TEXT[verb].fullmatch(rest) is not None


def _is_whole(reading: Reading) -> bool:
    """Whether a server could have written it: every quote is closed, and no player is left over."""
    verb, rest = reading.verb, reading.rest
    if _is_free_text(verb, rest):
        return True
    if verb in ("say", "say_team") or rest.count('"') % 2 or _PLAYER_END.search(rest):
        return False
    if verb in _ARRIVALS:
        return reading.other is None
    return reading.other is None or _ACTOR_END.match('>"' + rest.partition("PLAYER")[2]) is None


def _has_usual_names(reading: Reading) -> bool:
    return all(len(token.name) <= _USUAL_NAME_CHARS for token in (reading.who, reading.other) if token)


def _is_arrival(reading: Reading, players: Players) -> bool:
    return reading.verb in _ARRIVALS and players.standing(reading.who, arriving=True) == Standing.EXPECTED


def _standing(reading: Reading, players: Players) -> Standing:
    standing = players.standing(reading.who, arriving=reading.verb in _ARRIVALS)
    other = reading.other
    # A wrong reading can take the rest of the true first player for part of the second one's name.
    if other and '>"' in other.name and players.standing_of_mention(other) < Standing.EXPECTED:
        return min(standing, Standing.STRANGER)
    return standing
