"""Results and ratings that come from other sessions of the log. They are read here, and sent as commands."""

from collections.abc import Iterable, Mapping

from matchlog.commands.competition.lookup import known_entrant, known_game
from matchlog.competition.access import current
from matchlog.display.formats import without_colours
from matchlog.engine.errors import MatchlogError, quoted
from matchlog.engine.events.competition import MatchReference, Result
from matchlog.engine.state import Json
from matchlog.engine.store import Store
from matchlog.log import Log, parts_of
from matchlog.projections.accounts import canonical
from matchlog.projections.competition.games import Game
from matchlog.projections.competition.model import Competition
from matchlog.queries.successors import refuse_if_superseded, successor
from matchlog.session import Reply, Session

_DECISIVE = {"winner", "winning_player", "void"}


def _plain(name: str) -> str:
    return canonical(" ".join(without_colours(name).split())).casefold()


def ratings_in(session: Session, entrants: Iterable[str]) -> dict[str, float]:
    """From the session's rotation, for each entrant that is exactly one of its accounts or names."""
    rated: dict[str, list[float]] = {}
    standings = session.view("rotation")["standings"]
    for account, row in standings.items():
        for label in {_plain(account), _plain(row["name"])}:
            rated.setdefault(label, []).append(row["rating"])
    found = {
        name: [standings[name]["rating"]] if name in standings else rated.get(_plain(name), [])
        for name in entrants
    }
    return {name: ratings[0] for name, ratings in found.items() if len(ratings) == 1}


class _Match:
    """A match between two teams or two players, as the audit has it."""

    def __init__(self, session: Session, number: int | None, version: int | None = None) -> None:
        self.session, self.version = session.name, version or session.version
        self._report = report = self._pick(session.view("matches", version=self.version)["matches"], number)
        self.number: int = report["number"]
        self.title = f"match {self.number} of {quoted(self.session)}"
        self._score: Json = report["score"] or report["server_score"] or {}
        teams = {*self._score, *(player["team"] for player in report["players"] if player["team"])}
        self.labels = {team: (report["team_names"] or {}).get(team, team) for team in sorted(teams)}
        if not teams:
            self.labels = {player["account"]: player["name"] for player in report["players"]}
            self._score = {player["account"]: player["score"] for player in report["players"]}
        if len(self.labels) != 2:
            raise MatchlogError(
                "unusable_match", f"There are {len(self.labels)} sides in {self.title}, not 2."
            )

    def _pick(self, matches: list[Json], number: int | None) -> Json:
        ended = [match for match in matches if match["complete"] or match["rulings"]]
        if number is None and len(ended) == 1:
            return ended[0]
        if number is None or not 1 <= number <= len(matches):
            choices = ", ".join(str(match["number"]) for match in ended[:50]) or "none"
            raise MatchlogError(
                "unknown_match",
                f"Say which match of {quoted(self.session)} to take; finished are: {choices}.",
            )
        return matches[number - 1]

    def entrants(self, competition: Competition, sides: Mapping[str, str]) -> tuple[str | None, str | None]:
        """Who the two contenders are. Naming one side is enough, and then the other may be None."""
        found: Json = {}
        for side, entrant in sides.items():
            keys = [key for key, label in self.labels.items() if _plain(side) in (_plain(key), _plain(label))]
            if len(keys) != 1:
                raise MatchlogError(
                    "unknown_side", f"The sides of {self.title} are {self._listed}, not {quoted(side)}."
                )
            found[keys[0]] = competition.names[known_entrant(competition, entrant)]
        for key, label in self.labels.items():
            same = [name for name in competition.numbers if _plain(name) in (_plain(key), _plain(label))]
            if len(same) == 1 and not sides:
                found[key] = same[0]
        if len(found) < (1 if sides else 2) or len(set(found.values())) < len(found):
            raise MatchlogError(
                "unclear_sides", f"The sides of {self.title} are {self._listed}, so say which side is who."
            )
        first, second = self.labels
        return found.get(first), found.get(second)

    def has_sides_of(self, other: "_Match") -> bool:
        """Whether another reading of the match has its contenders in the same order."""
        (first, second), (their_first, their_second) = self.squads(), other.squads()
        straight = len(first & their_first) + len(second & their_second)
        return straight >= len(first & their_second) + len(second & their_first)

    def squads(self) -> list[set[str]]:
        players = self._report["players"]
        return [
            {each["name"] for each in players if key in (each["team"], each["account"])}
            for key in self.labels
        ]

    @property
    def _listed(self) -> str:
        return " and ".join(
            quoted(key) + (f" ({quoted(name)})" if name != key else "") for key, name in self.labels.items()
        )

    def verdict(self, first: str, second: str) -> Json:
        """The fields of a result. A ruling that overturns the recount leaves no score."""
        entrant_of = dict(zip(self.labels, (first, second), strict=True))
        decisive = [each for each in self._report["rulings"] if each["void"] or each["winner"]]
        if decisive and decisive[-1]["void"]:
            return {"void": True}
        if not decisive and not self._report["complete"]:
            raise MatchlogError("unusable_match", f"There is no result in {self.title}, and no ruling on it.")
        if not decisive and self._report["verdict"] == "disputed":
            raise MatchlogError(
                "unusable_match",
                f"The recount and the server disagree on {self.title}, so it needs a ruling.",
            )
        is_unknown = self._report["verdict"] == "claimed" and not self._report["server_score"]
        if (
            not decisive
            and is_unknown
            and not (self._report["winner"] or self._report["end_reason"] == "draw")
        ):
            raise MatchlogError(
                "unusable_match", f"The log does not tell who won {self.title}, so it needs a ruling."
            )
        winner = (decisive[-1] if decisive else self._report)["winner"]
        teams = {player["account"]: player["team"] for player in self._report["players"]}
        winner = winner if winner is None or winner in entrant_of else teams.get(winner) or winner
        if winner is not None and winner not in entrant_of:
            raise MatchlogError("unusable_match", f"The winner of {self.title} is neither of its sides.")
        score = {entrant: self._score.get(key) for key, entrant in entrant_of.items()}
        ahead = (
            None
            if None in score.values()
            else [key for key in entrant_of if self._score[key] == max(self._score.values())]
        )
        agrees = ahead is not None and (len(ahead) == 2 or ahead == [winner])
        reference = {"session": self.session, "match": self.number, "version": self.version, "first": first}
        return {
            "winner": entrant_of.get(winner or ""),
            "score": score if agrees else None,
            "match": reference,
        }


def _names(competition: Competition, game: Game) -> list[str]:
    return [competition.names[side] for side in game.sides if side]


def _referring(competition: Competition) -> list[tuple[Game, int | None, Result]]:
    """Each result that came from a match, with its number if it is a leg."""
    return [
        (game, leg, result)
        for game in competition.games.values()
        for leg, result in ((None, game.result), *enumerate(game.legs, 1))
        if result and result.match
    ]


def _now_at(store: Store, match: MatchReference) -> tuple[str, int | None]:
    """The session and number of a match, whose server log may have been read again."""
    later = successor(store, match.session)
    return (later.session, later.matches.get(match.match)) if later else (match.session, match.match)


def _game_between(competition: Competition, named: list[str], number: int | None) -> Game:
    if number is not None:
        games = [known_game(competition, number)]
    else:
        games = competition.open_games() + [
            game for game in competition.games.values() if game.result is None
        ]
    for game in games:
        if set(named) <= set(_names(competition, game)):
            return game
    where = "No game that is still to be played is" if number is None else f"Game {number} is not"
    raise MatchlogError("not_in_game", f"{where} one of {' and '.join(map(quoted, named))}.")


def report_match(
    session: Session,
    competition: str,
    source: Session,
    match: int | None = None,
    *,
    game: int | None = None,
    sides: Mapping[str, str] | None = None,
    clock: bool = False,
) -> Reply:
    """Reports a match of `source` as the game between its sides, or as the next leg of their series."""
    store, _ = parts_of(source)
    refuse_if_superseded(store, source.name)
    now, played = current(session, competition), _Match(source, match)
    for earlier, _, result in _referring(now):
        if result.match and _now_at(store, result.match) == (source.name, played.number):
            raise MatchlogError("already_reported", f"Game {earlier.number} already rests on {played.title}.")
    named = played.entrants(now, sides or {})
    found = _game_between(now, [name for name in named if name], game)
    others = iter(name for name in _names(now, found) if name not in named)
    verdict = played.verdict(*(name or next(others) for name in named))
    if "void" in verdict:
        raise MatchlogError("unusable_match", f"A referee has voided {played.title}.")
    kind = "report_result" if found.best_of == 1 else "report_leg"
    return session.send(
        {"type": kind, "competition": competition, "game": found.number, **verdict}, clock=clock
    )


def follow_rulings(log: Log, session: Session, competition: str, *, clock: bool = False) -> list[Reply]:
    """Corrects each result whose match a referee has since ruled on, or whose log was read again."""
    replies = []
    # A correction can void later games or drop a leg, so the search starts afresh after each.
    while correction := _next_correction(log, current(session, competition)):
        replies.append(session.send(correction, clock=clock))
    return replies


def _next_correction(log: Log, competition: Competition) -> Json | None:
    """A match that gives no result is reported last, so that it holds back no other."""
    failure = None
    for game, leg, result in _referring(competition):
        assert result.match
        first = competition.names[result.match.first]
        [second] = (name for name in _names(competition, game) if name != first)
        try:
            fields = _read_again(log, result.match, first, second) or _ruled(log, result.match, first, second)
        except MatchlogError as error:
            failure = failure or error
            continue
        if fields:
            return {
                "type": "correct_result",
                "competition": competition.name,
                "game": game.number,
                "leg": leg,
            } | fields
    if failure:
        raise failure
    return None


def _read_again(log: Log, match: MatchReference, first: str, second: str) -> Json | None:
    source = log.session(match.session)
    store, _ = parts_of(log)
    name, number = _now_at(store, match)
    if name == match.session:
        return None
    before = _Match(source, match.match, match.version)
    if number is None:
        raise MatchlogError("unusable_match", f"Session {quoted(name)} no longer has {before.title}.")
    now = _Match(log.session(name), number)
    verdict = now.verdict(first, second) if now.has_sides_of(before) else now.verdict(second, first)
    return verdict | {"reason": "The server log was read again."}


def _ruled(log: Log, match: MatchReference, first: str, second: str) -> Json | None:
    source = log.session(match.session)
    if source.version <= match.version:
        return None
    rulings = source.events(after=match.version, types=["match_ruled"])
    decisive = [each for each in rulings if each["match"] == match.match and _DECISIVE & each.keys()]
    if not decisive:
        return None
    why = {"by": decisive[-1]["by"], "reason": decisive[-1]["reason"]}
    return _Match(source, match.match).verdict(first, second) | why
