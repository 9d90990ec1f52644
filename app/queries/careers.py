"""Each account's totals across all sessions.

They are kept for each block of matches too, so that a new match does not make a whole career be added up.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import msgspec

from matchlog.display.formats import plain
from matchlog.display.game_names import game_called
from matchlog.engine.errors import MatchlogError
from matchlog.engine.registry import unknown
from matchlog.engine.state import Json
from matchlog.engine.stored.tables import ViewTables
from matchlog.engine.stored.views import GroupedView, Row
from matchlog.projections.accounts import canonical
from matchlog.projections.figures.adding import Part, career_figures, merged, part_of
from matchlog.queries.match_index import MATCHES, NO_GAME, SUMMED, IndexedMatch
from matchlog.queries.searching import MatchFilter, find_matches, player_keys
from matchlog.queries.timeline import plain_name

_COUNTS = ("matches", "wins", "draws", "losses")
_ALL_GAMES = "*"
_PARTS_HELD = 32
_MOST = 10**12
_BEST_WEAPONS = 5


class _Totals(msgspec.Struct):
    """A part of one account's career. Parts can be added in any order."""

    account: str
    game: str
    names: dict[str, tuple[str, str]] = {}
    """The keys of the first and the last match under each name."""
    sessions: list[str] = []
    sums: dict[str, int] = {}
    figures: list[Part] = []
    weapon_kills: dict[str, int] = {}

    def add(self, other: "_Totals") -> None:
        for name, span in other.names.items():
            keys = [*span, *self.names.get(name, ())]
            self.names[name] = min(keys), max(keys)
        self.sessions += other.sessions
        self.figures += other.figures
        if len(self.figures) > _PARTS_HELD:
            self.figures = merged(self.figures)
        for name, value in other.sums.items():
            self.sums[name] = self.sums.get(name, 0) + value
        for name, kills in other.weapon_kills.items():
            self.weapon_kills[name] = self.weapon_kills.get(name, 0) + kills

    def counts(self) -> Json:
        sums = self.sums
        return {
            "sessions": len(set(self.sessions)),
            **{name: sums.get(name, 0) for name in _COUNTS},
            **{name: sums.get(name) for name in SUMMED},
            "kdr": round(sums["kills"] / max(sums["deaths"], 1), 2),
        }

    def career(self, by_game: Iterable["_Totals"]) -> Json:
        weapons = sorted(self.weapon_kills.items(), key=lambda pair: (-pair[1], pair[0]))[:_BEST_WEAPONS]
        return {
            "account": self.account,
            "name": max(self.names, key=lambda name: (self.names[name][1], name)),
            "names": sorted(self.names, key=lambda name: (self.names[name][0], name)),
            **self.counts(),
            "figures": career_figures(self.figures),
            "best_weapons": [{"weapon": name, "kills": kills} for name, kills in weapons],
            "games": {each.game: each.counts() for each in sorted(by_game, key=lambda each: each.game)},
        }


def careers(tables: ViewTables, wanted: MatchFilter) -> Iterator[Json]:
    """Most kills first. Here `text` and `player` choose players, and the rest of the filter matches."""
    players = player_keys(wanted.player) if wanted.player else set()
    if wanted.since or wanted.until or wanted.places is not None:
        narrowed = MatchFilter(game=wanted.game, since=wanted.since, until=wanted.until, places=wanted.places)
        by_account = defaultdict(list)
        for totals in _added(_parts(find_matches(tables, narrowed)), by_game=True):
            by_account[totals.account].append(totals)
        found: Iterable[Json] = sorted(map(_over_all_games, by_account.values()), key=_rank)
    else:
        game = game_called(wanted.game) or _ALL_GAMES
        tags = [("player", key) for key in players or ({canonical(wanted.text)} if wanted.text else ())]
        texts = [wanted.text] if wanted.text and not players else []
        found = tables.find(CAREERS, tags=tags, texts=texts, start=f"{game} ", stop=f"{game}!")
    return (
        row for row in found if is_called(row, wanted.text) and (not players or players & keys_of_career(row))
    )


def is_called(career: Json, typed: str) -> bool:
    named = any(typed.casefold() in name.casefold() for name in career["names"])
    return named or canonical(typed) == career["account"]


def sorted_by(rows: list[Json], field: str) -> list[Json]:
    """Numbers from the highest and text from A. Rows without the figure come last."""
    fields = {name for row in rows for name in flat_career(row)}
    if rows and field not in fields:
        raise MatchlogError("bad_parameter", unknown("figure", field, fields))

    def key(row: Json) -> tuple[bool, object]:
        value = flat_career(row).get(field)
        return value is None, value.casefold() if isinstance(value, str) else -(value or 0)

    return sorted(rows, key=key)


def flat_career(career: Json) -> Json:
    """Its plain fields, and those of its `figures` whose names are free. Over games, `rating` is the best."""
    figures = dict(career.get("figures") or {})
    if "rating" in figures:
        figures["figures_rating"] = figures.pop("rating")
    own = dict(career)
    if games := career.get("games"):
        own["rating"] = max(each["rating"] for each in games.values())
    flat = own | {name: value for name, value in figures.items() if name not in own}
    return {
        name: value
        for name, value in flat.items()
        if name != "figures" and not isinstance(value, list | dict)
    }


def keys_of_career(career: Json) -> set[str]:
    return {career["account"], *map(plain_name, career["names"])}


def _rank(career: Json) -> tuple[int, int, str]:
    return -career["kills"], career["deaths"], career["account"]


def _parts(matches: Iterable[IndexedMatch]) -> Iterator[_Totals]:
    """A player without an account has only a number within one session, and so no career."""
    for match in matches:
        for player in match.players if match.counted else ():
            if not player.account.startswith("#"):
                sums = {name: value for name in SUMMED if (value := getattr(player, name)) is not None}
                sums |= dict.fromkeys(filter(None, ("matches", match.result_for(player))), 1)
                names = {plain(player.name, match.game): (match.order, match.order)}
                figures = [part_of(match.game, player.figures)] if player.figures else []
                weapons = (player.figures or {}).get("weapons", {})
                yield _Totals(
                    player.account,
                    match.game or NO_GAME,
                    names=names,
                    sessions=[match.session],
                    sums=sums,
                    figures=figures,
                    weapon_kills={name: each["kills"] for name, each in weapons.items()},
                )


def _added(parts: Iterable[_Totals], by_game: bool) -> list[_Totals]:
    totals: dict[tuple[str, str], _Totals] = {}
    for part in parts:
        key = part.account, part.game if by_game else _ALL_GAMES
        if key not in totals:
            totals[key] = _Totals(*key)
        totals[key].add(part)
    for each in totals.values():
        each.figures = merged(each.figures)
    return list(totals.values())


def _over_all_games(by_game: list[_Totals]) -> Json:
    [totals] = _added(by_game, by_game=False)
    return totals.career(by_game)


def _rows_of_block(block: str, matches: Iterator[IndexedMatch]) -> Iterator[Row]:
    for totals in _added(_parts(matches), by_game=True):
        yield Row(totals, f"{totals.account} {totals.game}", [("account", totals.account)])


def _rows_of_account(account: str, parts: Iterator[_Totals]) -> Iterator[Row]:
    by_game = _added(parts, by_game=True)
    rows = {_ALL_GAMES: _over_all_games(by_game)} | {each.game: each.career([each]) for each in by_game}
    for game, career in rows.items():
        key = f"{game} {_MOST - career['kills']:013} {career['deaths']:013}"
        yield Row(career, key, [("player", each) for each in keys_of_career(career)], career["names"])


_BLOCKS = GroupedView(name="career_blocks", of=MATCHES, by="block", rows=_rows_of_block, row_type=_Totals)
CAREERS = GroupedView(name="careers", of=_BLOCKS, by="account", rows=_rows_of_account)
