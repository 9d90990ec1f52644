"""The figures in CS2's `round_stats`, beyond kills, deaths and assists, against the recount."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from matchlog.engine.events.matches import FiguresClaimed
from matchlog.engine.events.play import PlayerDamaged
from matchlog.projections.figures.play import Act
from matchlog.projections.figures.sheet import Sheet
from matchlog.projections.matches.findings import player_mismatch
from matchlog.projections.matches.model import Difference, place_of
from matchlog.projections.matches.standing import name_in
from matchlog.projections.matches.team_score import is_whole
from matchlog.projections.matches.views import Finding

_COMPARED = """
    damage adr utility_damage headshot_percent kills_per_death 3k 4k 5k
    clutch_kills opening_kills pistol_kills sniper_kills
""".split()
# The server and Python round a half differently.
_ROUNDING = 0.011


def mismatches(sheet: Sheet) -> Iterator[Finding]:
    """Each player and figure that the server last stated otherwise, from where it began to."""
    match = sheet.play.match
    if not is_whole(match):
        return
    claims: dict[int, list[Act[FiguresClaimed]]] = defaultdict(list)
    for act in sheet.play.of(FiguresClaimed):
        if act.event.details:
            claims[act.event.player].append(act)
    undone = _undone_damage(sheet)
    for player, acts in claims.items():
        for name in _worth_comparing(sheet, player):
            found = None
            for act in reversed(acts):
                claimed, recounted = act.event.details.get(name), sheet.value(name, player, until=act.version)
                if claimed is None or recounted is None:
                    break
                # The game keeps the damage of rounds that a backup undid, though it drops it from ADR.
                leeway = undone[player] if name == "damage" else 0
                if -_ROUNDING < claimed - recounted < leeway + _ROUNDING:
                    break
                found = Difference(place_of(act.event, act.version), claimed, recounted)
            if found:
                yield player_mismatch(name_in(match, sheet.play.roster, player), name, found, "medium")


def _worth_comparing(sheet: Sheet, player: int) -> list[str]:
    """A difference in kills or deaths is a finding already, and explains those that follow from it."""
    known = sheet.play.match.attempt.differences
    if (player, "kills") in known or (player, "deaths") in known:
        return []
    # A kill that only the server counts can take the opening kill from anyone.
    is_a_kill_in_doubt = any(figure == "kills" for _, figure in known)
    return [name for name in _COMPARED if not (is_a_kill_in_doubt and name == "opening_kills")]


def _undone_damage(sheet: Sheet) -> Counter[int]:
    """At most this much, since a hit can take a point more than it says."""
    undone: Counter[int] = Counter()
    for act in sheet.play.left_out:
        if isinstance(act.event, PlayerDamaged):
            undone[act.event.attacker] += act.event.damage + 1
    return undone
