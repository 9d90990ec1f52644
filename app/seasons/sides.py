"""Telling which entrant each side of a match is."""

from collections import Counter
from collections.abc import Mapping

from matchlog.commands.competition.lookup import known_entrant
from matchlog.engine.errors import MatchlogError, quoted
from matchlog.engine.events.competition import Entrant
from matchlog.projections.competition.model import Competition
from matchlog.projections.competition.rosters import account_key
from matchlog.projections.matches.views import PlayerRow
from matchlog.seasons.played import PlayedMatch, label_key


def roster_key(player: PlayerRow) -> str:
    """Anyone can take a name, so it stands on a roster only for a player who has no account."""
    return (
        label_key(player.name)
        if player.bot or player.account.startswith("#")
        else account_key(player.account)
    )


def rosters_at(competition: Competition, local_time: str | None) -> dict[Entrant, set[str]]:
    """Of each entrant that has a roster."""
    return {
        entrant: {account_key(each.account) for each in roster if each.holds_at(local_time)}
        for entrant, roster in competition.rosters.items()
        if roster and entrant in competition.seeds
    }


def sides_of(played: PlayedMatch, competition: Competition, told: Mapping[str, str]) -> dict[str, Entrant]:
    """The entrant on each side: by players, or else by name. What is `told` may name just one side."""
    if len(played.squads) != 2:
        raise MatchlogError(
            "unusable_match", f"There are {len(played.squads)} sides in {played.title}, not 2."
        )
    rosters = rosters_at(competition, played.local_time)
    found = {
        side: entrant
        for side, squad in played.squads.items()
        if (entrant := _by_players(squad, rosters) or _by_name(played.names_of(side), competition))
    }
    if told:
        given = {_side_called(played, side): known_entrant(competition, name) for side, name in told.items()}
        others = {side: entrant for side, entrant in found.items() if entrant not in given.values()}
        # Whoever names a side has a reason not to trust the log's names, so only rosters add the other.
        found = {side: entrant for side, entrant in others.items() if entrant in rosters} | given
    if len(found) < (1 if told else 2) or len(set(found.values())) < len(found):
        raise MatchlogError("unclear_sides", _unclear(played, competition, found))
    return found


def _by_players(squad: list[PlayerRow], rosters: Mapping[Entrant, set[str]]) -> Entrant | None:
    """The entrant with most of the side's players, if they are half of the side or half of its roster."""
    keys = set(map(roster_key, squad))
    counts = Counter({entrant: len(keys & roster) for entrant, roster in rosters.items()})
    ranked = (+counts).most_common(2)
    if not ranked or (len(ranked) == 2 and ranked[0][1] == ranked[1][1]):
        return None
    entrant, count = ranked[0]
    return entrant if 2 * count >= min(len(keys), len(rosters[entrant])) else None


def _by_name(names: list[str], competition: Competition) -> Entrant | None:
    keys = set(map(label_key, names))
    same = [entrant for name, entrant in competition.numbers.items() if label_key(name) in keys]
    return same[0] if len(same) == 1 else None


def _side_called(played: PlayedMatch, typed: str) -> str:
    sides = [
        side for side in played.squads if label_key(typed) in map(label_key, [side, *played.names_of(side)])
    ]
    if len(sides) != 1:
        raise MatchlogError("unknown_side", f"{_listed(played)}, not {quoted(typed)}.")
    return sides[0]


def _listed(played: PlayedMatch) -> str:
    names = {side: played.names_of(side)[0] for side in played.squads}
    sides = (quoted(side) + (f" ({quoted(name)})" if name != side else "") for side, name in names.items())
    return f"The sides of {played.title} are {' and '.join(sides)}"


def _unclear(played: PlayedMatch, competition: Competition, found: Mapping[str, Entrant]) -> str:
    known = ""
    if len(found) == 1:
        [(side, entrant)] = found.items()
        known = f", and only {quoted(side)} is known, as {quoted(competition.names[entrant])}"
    return f"{_listed(played)}{known}, so say which side is who."
