"""A competition as its view shows it."""

from collections import defaultdict

from matchlog.engine.events.competition import Entrant, EntrantWithdrew, Result, ResultCorrected
from matchlog.engine.state import Json, State, plain_data
from matchlog.projections.competition.bracket import Bracket, Slot, Source
from matchlog.projections.competition.games import Game
from matchlog.projections.competition.model import Competition
from matchlog.projections.competition.placing import Placed, placed, places
from matchlog.projections.competition.pools import waiting
from matchlog.projections.competition.table import Table


def group_name(group: int) -> str:
    """A to Z, then AA, as a spreadsheet names its columns."""
    before, letter = divmod(group - 1, 26)
    return (group_name(before) if before else "") + chr(ord("A") + letter)


class Report:
    def __init__(self, competition: Competition, state: State) -> None:
        self._competition, self._state = competition, state
        self._open = {game.number: None for game in competition.open_games()}
        self._corrected = {each.after.number: each for each in competition.corrections}
        self._last_voided = {each.game.number: each.cause for each in competition.voided}

    def view(self) -> Json:
        competition, table = self._competition, self._competition.table()
        games = [self._game(game) for game in competition.games.values() if game.sides[0]]
        voided = [each for each in competition.voided if each.game.sides[0]]
        to_pair = waiting(competition)
        return {
            "format": competition.format,
            "options": plain_data(competition.options),
            "started": competition.started,
            "over": competition.over,
            "entrants": [self._entrant(entrant) for entrant in competition.seeds],
            "rounds": self._rounds(),
            "open": list(self._open),
            "to_pair": to_pair and {"round": to_pair[0], "entrants": list(map(self._name, to_pair[1]))},
            "games": sorted(games, key=lambda game: (game["round"], game["position"] or 0, game["game"])),
            "upcoming": self._upcoming(competition.bracket) if competition.bracket else [],
            "voided": [self._game(game) | {"status": "voided", "cause": cause} for game, cause in voided],
            "corrections": self._corrections(),
            "groups": [self._group(group) for group in range(1, len(competition.groups) + 1)],
            "standings": [
                self._standing(row, table)
                for row in (placed(competition, table) if competition.started else ())
            ],
        }

    def _name(self, entrant: Entrant | None) -> str | None:
        return self._competition.names.get(entrant or 0)

    def _why(self, event: EntrantWithdrew | ResultCorrected) -> Json:
        return {
            "at_ms": event.at_ms,
            "by": self._state.text(event.by),
            "reason": self._state.text(event.reason),
        }

    def _entrant(self, entrant: Entrant) -> Json:
        competition = self._competition
        left = competition.withdrawn.get(entrant)
        return {
            "entrant": self._name(entrant),
            "number": entrant,
            "seed": competition.seeds[entrant],
            "rating": competition.ratings.get(entrant),
            "withdrawn": left and self._why(left) | {"disqualified": left.disqualified},
        }

    def _rounds(self) -> list[Json]:
        competition = self._competition
        named = competition.bracket.round_names if competition.bracket else {}
        numbers = {*competition.rounds, *named, *range(1, (competition.planned_rounds or 0) + 1)}
        word = "Group round" if named else "Round"
        return [{"round": each, "name": named.get(each, f"{word} {each}")} for each in sorted(numbers)]

    def _result(self, result: Result | None) -> Json:
        if result is None:
            return {"winner": None, "score": None, "forfeit": False, "match": None}
        match = result.match
        return {
            "winner": self._name(result.winner),
            "score": result.score and list(result.score),
            "forfeit": result.forfeit,
            "match": match and plain_data(match) | {"first": self._name(match.first)},
        }

    def _status(self, game: Game) -> str:
        if game.result is None:
            return "open" if game.number in self._open else "scheduled"
        return "bye" if game.is_bye else "walkover" if game.walkover else "played"

    def _game(self, game: Game) -> Json:
        competition, number = self._competition, game.number
        slot = competition.bracket.by_game.get(number) if competition.bracket else None
        group = None if slot else competition.group_of.get(game.sides[0] or 0)
        correction = self._corrected.get(number)
        return {
            "game": number,
            "round": game.round,
            "sides": [self._name(game.sides[0]), self._name(game.sides[1])],
            **self._result(game.result),
            "status": self._status(game),
            "best_of": game.best_of,
            "legs": [self._result(leg) for leg in game.legs],
            "simulated": game.simulated,
            "corrected": correction is not None and correction.version > self._last_voided.get(number, 0),
            "group": group and group_name(group),
            **self._place(slot),
        }

    def _place(self, slot: Slot | None) -> Json:
        if slot is None:
            return {"bracket": None, "position": None, "from": None}
        return {
            "bracket": slot.part,
            "position": slot.position,
            "from": list(map(self._source, slot.sources)),
        }

    def _source(self, source: Source) -> Json | None:
        """None where it is a bye from the start."""
        bracket = self._competition.bracket
        if bracket is None or bracket.is_empty(source):
            return None
        if source.kind in ("winner", "loser"):
            origin: Json = {f"{source.kind}_of": bracket.slots[source.number].game}
        elif source.kind == "group":
            origin = {"group": group_name(source.number), "place": source.place}
        else:
            origin = {"seed": source.number} if source.kind == "seed" else {}
        return origin | {"entrant": self._name(self._competition.occupant(source))}

    def _upcoming(self, bracket: Bracket) -> list[Json]:
        """The bracket's games that still wait for a side."""
        competition = self._competition
        return [
            {"game": slot.game, "round": slot.round, "best_of": slot.best_of, "if_needed": slot.is_reset}
            | self._place(slot)
            for slot in bracket.slots
            if slot.filled and slot.game not in competition.games and not competition.over
        ]

    def _corrections(self) -> list[Json]:
        voided = defaultdict(list)
        for game, cause in self._competition.voided:
            if game.sides[0]:
                voided[cause].append(game.number)

        def stood(game: Game) -> Json:
            return self._result(game.result) | {"played": game.result is not None}

        return [
            {"version": version, "game": event.game, "sides": list(map(self._name, before.sides))}
            | {"from": stood(before), "to": stood(after), "voided": voided[version]}
            | self._why(event)
            for version, event, before, after in self._competition.corrections
        ]

    def _figures(self, entrant: Entrant, place: int, table: Table) -> Json:
        record = table.records[entrant]
        return {
            "entrant": self._name(entrant),
            "place": place,
            "seed": self._competition.seeds[entrant],
            "played": len(record.opponents),
            **{name: getattr(record, name) for name in ("wins", "draws", "losses", "byes", "points")},
            "score_for": record.score_for,
            "score_against": record.score_against,
            "tie_breaks": {
                name: table.figure(name, entrant)
                for name in self._competition.options.tie_breaks
                if name not in ("head_to_head", "seed")
            },
        }

    def _group(self, group: int) -> Json:
        table, qualified = self._competition.group_table(group), self._competition.qualified(group) or []
        rows = [
            self._figures(entrant, place, table) | {"status": "qualified" if entrant in qualified else None}
            for block, _, place in places(table.blocks(), self._competition)
            for entrant in block
        ]
        return {"group": group_name(group), "standings": rows}

    def _standing(self, row: Placed, table: Table) -> Json:
        competition, options = self._competition, self._competition.options
        losses = table.records[row.entrant].losses
        status = "out" if row.out else None
        if left := competition.withdrawn.get(row.entrant):
            status = "disqualified" if left.disqualified else "withdrawn"
        elif competition.format == "swiss_bracket":
            is_through = competition.has_qualified(row.entrant, table)
            status = "qualified" if is_through else "out" if losses >= options.losses else None
        prize = row.prize if competition.over else None
        return self._figures(row.entrant, row.place, table) | {"status": status, "prize": prize}
