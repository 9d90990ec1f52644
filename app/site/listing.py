"""Lists of matches, and what a search finds."""

from collections.abc import Iterable
from typing import NamedTuple

from matchlog.display.formats import without_colours
from matchlog.display.game_names import game_name
from matchlog.engine.display import Text
from matchlog.engine.state import Json
from matchlog.projections.accounts import canonical
from matchlog.projections.matches import words
from matchlog.projections.matches.layout import banner
from matchlog.queries.competitions import IndexedCompetition
from matchlog.queries.match_index import IndexedMatch
from matchlog.site.contents import Contents, ListedMatch

_LEADERS = 2
_WORDS_LOOKED_UP = 3


class Contender(NamedTuple):
    name: str
    points: int | None
    has_won: bool


def contenders(match: IndexedMatch) -> list[Contender]:
    """The teams, or the best players of a match that has none."""
    winner, sides = match.ruling.winner if match.ruling else match.winner, banner(match)
    if sides.names:
        return [Contender(name, sides.points[side], side == winner) for side, name in sides.names.items()]
    if teams := sorted({each.team for each in match.players if each.team}):
        return [Contender(words.team_name(match, side), None, side == winner) for side in teams]
    leaders = sorted(match.players, key=lambda each: each.account != winner)[:_LEADERS]
    return [Contender(each.name, each.score, each.account == winner) for each in leaders]


def status(match: IndexedMatch) -> Text:
    if match.ruling:
        return Text("void" if match.ruling.void else "ruled", "warning")
    return Text(match.verdict, words.verdict_line(match).tone if match.counted else "soft")


def _searchable(texts: Iterable[str | None]) -> str:
    return without_colours(" ".join(filter(None, texts))).lower()


def words_of_match(match: IndexedMatch) -> str:
    """What the index finds a match by, and the game."""
    texts = [match.time and match.time.replace("T", " "), match.map, match.game, game_name(match.game)]
    texts += [*(session for session, _ in match.places), *(match.team_names or {}).values()]
    return _searchable([*texts, *(text for each in match.players for text in (each.name, each.account))])


def words_of_career(career: Json) -> str:
    return _searchable([career["account"], *career["names"]])


def team_names(contents: Contents) -> list[str]:
    entrants = (name for competition in contents.competitions for name in competition.entrants)
    return sorted({*entrants, *(() if contents.league else contents.tagged("team"))})


class Found(NamedTuple):
    matches: Iterable[ListedMatch]
    players: list[Json]
    teams: list[str]
    competitions: list[IndexedCompetition]


def everything(contents: Contents) -> Found:
    """For a published site, whose reader's browser does the searching."""
    return Found(contents.all_matches(), contents.careers(), team_names(contents), contents.competitions)


def search(contents: Contents, typed: str, limit: int) -> Found:
    """Whatever has every word that was typed. Of the matches, the newest `limit`."""
    wanted = [canonical(word) for word in typed.split()]
    if not wanted:
        return Found([], [], [], [])

    def fits(text: str) -> bool:
        return all(word.lower() in text.lower() for word in wanted)

    # The index is asked by game, and for each word alone. Whatever it gives must then have all the words.
    found = contents.matches_tagged(
        (("game", game) for game in contents.games if fits(f"{game} {game_name(game)}")), limit
    )
    for word in wanted[:_WORDS_LOOKED_UP]:
        found += contents.matches_with(word, lambda match: fits(words_of_match(match)), limit)
    # The index does not know the names that a competition gives its teams.
    for competition in contents.competitions:
        if any(word.lower() in name.lower() for word in wanted for name in competition.entrants):
            found += contents.matches_at(contents.season(competition).places)
    matches = {each.match.order: each for each in found if fits(words_of_match(each.match))}
    return Found(
        matches=[matches[order] for order in sorted(matches, reverse=True)[:limit]],
        players=[each for each in contents.careers(text=max(wanted, key=len)) if fits(words_of_career(each))],
        teams=list(filter(fits, team_names(contents))),
        competitions=[each for each in contents.competitions if fits(each.name)],
    )
