"""The arena games' score: a point for a kill, and one off for a suicide or a team kill."""

from matchlog.engine.events.play import PlayerKilled
from matchlog.projections.matches.model import Match
from matchlog.projections.roster import Roster, is_spectator


def count_frag(match: Match, roster: Roster, event: PlayerKilled, friendly: bool) -> None:
    rules, attempt = match.rules, match.attempt
    if match.game == "urbanterror" and _is_free_in_urban_terror(event):
        return
    scorer = event.victim if event.killer is None else event.killer
    points = -1 if friendly or scorer == event.victim else 1
    if points < 0 and rules.spares_suicides:
        others = [
            member.number
            for member in roster.present.values()
            if member.number != scorer and not is_spectator(member.team)
        ]
        if len(others) > 1:
            # OpenArena takes no score below zero, and in team games charges only for the world's kills.
            if attempt.tally(event.victim).frags <= 0 or not (rules.free_for_all or event.killer is None):
                return
        elif rules.free_for_all:
            # With one opponent, that opponent gets the point instead.
            for other in others:
                attempt.tally(other).frags += 1
            return
    attempt.tally(scorer).frags += points
    # OpenArena gives the team its point back when it takes a player off the field.
    if (team := roster.member(scorer).team) and not (rules.spares_suicides and event.cause):
        attempt.team_frags[team] += points


def _is_free_in_urban_terror(event: PlayerKilled) -> bool:
    """A change of team, the bomb, and bleeding that nobody caused neither give nor cost a point."""
    return event.cause is not None or (event.killer is None and event.weapon == "UT_MOD_BLED")
