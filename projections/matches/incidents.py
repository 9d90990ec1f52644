"""What happens around the play: comings and goings, pauses and admin actions."""

from matchlog.engine.events.matches import MatchPaused, MatchResumed
from matchlog.engine.events.roster import PlayerJoined, PlayerLeft, PlayerMoved, PlayerRenamed
from matchlog.projections.matches.model import Change, Entrant, Match, Pause, Place
from matchlog.projections.roster import Member, is_side, is_spectator

# A server moves everyone within moments of a swap or a restore.
_BURST_MS = 10_000


RosterChange = PlayerJoined | PlayerLeft | PlayerMoved | PlayerRenamed


def note_change(match: Match, member: Member, event: RosterChange, place: Place) -> None:
    if isinstance(event, PlayerLeft) and event.reason == "map_change":
        # Someone who did not follow to the new map was never in its match.
        if not match.attempt.played:
            match.entrants.pop(event.player, None)
        return
    if not match.admits([event.player]):
        return
    entrant = match.entrants.get(event.player)
    change = None
    match event:
        case PlayerJoined(inferred=False):
            change = Change(place, "joined", event.player, after=event.team)
        case PlayerLeft():
            change = Change(place, "left", event.player, before=member.team, reason=event.reason)
        case PlayerMoved() if event.team not in (None, member.previous_team):
            before, inferred = member.previous_team, event.inferred
            if before or not inferred:
                change = Change(place, "switched", event.player, before, event.team, inferred=inferred)
        case PlayerRenamed() if entrant:
            change = Change(place, "renamed", event.player, entrant.name, member.label)
    # Nobody is late for a match that has not begun, or that is starting in this instant.
    starting = event.line is not None and event.at_ms == match.attempt.start.at_ms
    if change and (match.announced or match.attempt.played) and not starting:
        match.attempt.changes.append(change)
    enter(match, member)


def enter(match: Match, member: Member) -> None:
    """Notes how the player stands now. A spectator keeps the side last played for."""
    left = not member.present or is_spectator(member.team)
    if match.is_fight:
        if fighter := match.entrants.get(member.number):
            fighter.name, fighter.left = member.label, not member.present
    elif is_side(member.team):
        match.entrants[member.number] = Entrant(member.label, member.team, not left, left)
    elif entrant := match.entrants.get(member.number):
        entrant.name, entrant.on_side, entrant.left = member.label, False, left
    elif not left:
        match.entrants[member.number] = Entrant(member.label, None, on_side=False)


def note_pause(match: Match, event: MatchPaused | MatchResumed, place: Place) -> None:
    pauses = match.attempt.pauses
    if pauses and pauses[-1].until_ms is None:
        if isinstance(event, MatchPaused) and event.kind == pauses[-1].event.kind:
            return
        pauses[-1].until_ms = event.at_ms
    if isinstance(event, MatchPaused):
        pauses.append(Pause(place, event))


def own_changes(match: Match) -> list[Change]:
    """Without the moves that the server made for everyone, and with each first team shown on its join."""
    attempt = match.attempt
    swaps = [place.at_ms for place in attempt.swaps]
    restores = [restore.place.at_ms for restore in attempt.restores]
    explained: set[tuple[int, int]] = set()
    teamless: dict[int, Change] = {}
    changes = []
    for change in attempt.changes:
        if change.kind == "joined" and change.after is None:
            change = teamless[change.player] = Change(change.place, "joined", change.player)
        elif change.kind == "switched":
            if change.before is None and (join := teamless.pop(change.player, None)):
                join.after = change.after
                continue
            if any(abs(change.place.at_ms - at_ms) <= 1000 for at_ms in restores):
                continue
            if is_side(change.before) and is_side(change.after):
                swap = _swap_behind(change, swaps, explained)
                if swap is not None:
                    explained.add((change.player, swap))
                    continue
        changes.append(change)
    return changes


def _swap_behind(change: Change, swaps: list[int], explained: set[tuple[int, int]]) -> int | None:
    """A swap explains one move of each player. One that was only inferred can be seen much later."""
    near = [at_ms for at_ms in swaps if change.inferred or abs(change.place.at_ms - at_ms) <= _BURST_MS]
    return next((at_ms for at_ms in near if (change.player, at_ms) not in explained), None)
