"""What `players` adds to the totals of a career: its ratings and, for one player, the matches."""

from dataclasses import replace
from itertools import islice

from matchlog.display.formats import plain
from matchlog.display.game_names import game_called
from matchlog.engine.state import Json
from matchlog.engine.stored.tables import ViewTables
from matchlog.queries.careers import keys_of_career
from matchlog.queries.match_index import NO_GAME, IndexedMatch
from matchlog.queries.ratings import Rated, rated_by, rated_in
from matchlog.queries.searching import MatchFilter, find_matches, iso_time, player_keys

_RESULTS = {"wins": "win", "draws": "draw", "losses": "loss", None: None}


def with_ratings(tables: ViewTables, career: Json, wanted: MatchFilter) -> Json:
    """A rating rests on every match of its game, so of the filter only `until` changes it."""
    until = iso_time(wanted.until) if wanted.until else ""
    ratings = {
        game: _rating_fields(rated_by(tables, game, career["account"], until)) for game in career["games"]
    }
    games = {game: totals | ratings[game] for game, totals in career["games"].items()}
    return career | ratings.get(game_called(wanted.game), {}) | {"games": games}


def _rating_fields(rated: Rated) -> Json:
    points, uncertainty = rated.rating
    return {"rating": round(points, 1), "uncertainty": round(uncertainty, 1), "rated_matches": rated.matches}


def add_histories(tables: ViewTables, careers: list[Json], wanted: MatchFilter, length: int) -> None:
    """Gives the last matches of those whom the filter names in full, or of the only one whom it finds."""
    if typed := wanted.text or wanted.player:
        for career in careers:
            if len(careers) == 1 or player_keys(typed) & keys_of_career(career):
                account = career["account"]
                found = find_matches(tables, replace(wanted, text="", player=account), newest_first=True)
                # Somebody else can have the account for a name.
                own = (match for match in found if match.counted and match.player(account))
                matches = sorted(islice(own, length), key=lambda match: match.turn.partition(" ")[2])
                career["history"] = [_history_row(tables, match, account) for match in matches]


def _history_row(tables: ViewTables, match: IndexedMatch, account: str) -> Json:
    player, after = match.player(account), rated_in(tables, match).get(account)
    assert player
    return {
        "session": match.session,
        "number": match.number,
        "time": match.time,
        "game": match.game or NO_GAME,
        "map": match.map,
        "name": plain(player.name, match.game),
        "verdict": match.verdict,
        "result": _RESULTS[match.result_for(player)],
        "kills": player.kills,
        "deaths": player.deaths,
        "rating": after and round(after.rating.points, 1),
        "uncertainty": after and round(after.rating.uncertainty, 1),
        "change": after and round(after.change, 1),
    }
