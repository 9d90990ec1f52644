"""A referee's ruling on a whole series, as rulings on its maps."""

from contextlib import suppress

from matchlog.commands.matches import Rule
from matchlog.engine.errors import MatchlogError
from matchlog.engine.events.competition import Entrant
from matchlog.projections.competition.games import Game, legs_to_win
from matchlog.projections.competition.model import Competition
from matchlog.seasons.links import linked_matches
from matchlog.seasons.played import MatchReader, Outcome, PlayedMatch


def rulings_for(
    reader: MatchReader, competition: Competition, game: Game, winner: Entrant | None, *, by: str, reason: str
) -> list[tuple[str, Rule]]:
    """Each with the session that it goes to. No winner voids every map.

    Whoever won the series in play gets it back as it was played. Anyone else is given every map.
    """
    maps = [each[1:] for each in linked_matches(reader, competition) if each[0].game.number == game.number]
    if winner is None:
        return [(played.session, Rule(played.number, by, reason, void=True)) for played, _ in maps]
    # A map that was voided by itself was played again, and stays void.
    maps = [each for each in maps if not _now(each[0]).void] or maps
    in_play = [entrants.get(_as_played(played).winner or "") for played, entrants in maps]
    won_in_play = in_play.count(winner) >= legs_to_win(game.best_of)
    rulings = []
    for (played, entrants), map_winner in zip(maps, in_play, strict=True):
        due = map_winner if won_in_play else winner
        if due and due != entrants.get(_now(played).winner or ""):
            [side] = (side for side, entrant in entrants.items() if entrant == due)
            rulings.append((played.session, Rule(played.number, by, reason, side)))
    return rulings


def _now(played: PlayedMatch) -> Outcome:
    with suppress(MatchlogError):
        return played.outcome()
    return Outcome()


def _as_played(played: PlayedMatch) -> Outcome:
    """What the log leaves open is as the referee has ruled."""
    with suppress(MatchlogError):
        return played.outcome_as_played()
    return _now(played)
