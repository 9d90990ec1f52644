"""What happens around the play: comings and goings, pauses and admin actions."""

from bisect import bisect_left
from copy import copy

from matchlog.engine.events.matches import AdminActed, MatchPaused, MatchResumed
from matchlog.engine.events.roster import PlayerJoined, PlayerLeft, PlayerMoved, PlayerRenamed
from matchlog.projections.matches.conventions import PLAY_SETTINGS
from matchlog.projections.matches.model import Change, Entrant, Match, Pause, Place
from matchlog.projections.roster import Member, Roster, is_side, is_spectator

# A server moves everyone within moments of a swap or a restore.
BURST_MS = 10_000
_SWITCH_VALUES = {"true": "1", "false": "0"}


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
        if change.kind != "renamed" and (tally := match.attempt.tallies.get(event.player)):
            change.swapped, change.tally = match.swapped, copy(tally)
        match.attempt.changes.append(change)
    if not isinstance(event, PlayerLeft):
        match.bystanders.discard(event.player)
    enter(match, member)
    if match.team_names and entrant and entrant.team and event.line is not None:
        _hold_move(match, match.entrants[event.player], entrant.team, event.at_ms)


def _hold_move(match: Match, entrant: Entrant, team: str, at_ms: int) -> None:
    """A swap is a burst of moves, and its first movers must not pass under the other team's name."""
    if entrant.team != team:
        entrant.team, match.moves_held_since_ms = team, at_ms


def release_moves(match: Match, roster: Roster) -> None:
    if match.moves_held_since_ms is not None:
        match.moves_held_since_ms = None
        for member in roster.present.values():
            enter(match, member)


def note_admin(match: Match, event: AdminActed, place: Place) -> None:
    attempt = match.attempt
    attempt.admin.append((place, event))
    if event.action not in PLAY_SETTINGS or match.warmup:
        return
    value = _SWITCH_VALUES.get(event.value or "", event.value)
    # A match's own settings are loaded before its first round. Cheats are never among them.
    if attempt.played or attempt.round_start or (event.action, value) == ("sv_cheats", "1"):
        # An rcon command and the server's note of the change are one change.
        earlier = [each.value for _, each in attempt.settings_changed if each.action == event.action]
        if earlier[-1:] != [value]:
            attempt.settings_changed.append((place, AdminActed(event.action, value)))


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
    if isinstance(event, MatchResumed) and event.paused_ms is not None:
        ended_ms = pauses[-1].until_ms if pauses else 0
        if not pauses or (ended_ms is not None and event.at_ms - ended_ms > BURST_MS):
            began_ms = max(event.at_ms - event.paused_ms, 0)
            pauses.append(Pause(place._replace(at_ms=began_ms), MatchPaused()))
        pauses[-1].until_ms = pauses[-1].place.at_ms + event.paused_ms
    elif pauses and pauses[-1].until_ms is None:
        if isinstance(event, MatchPaused) and event.kind == pauses[-1].event.kind:
            return
        pauses[-1].until_ms = event.at_ms
    if isinstance(event, MatchPaused):
        pauses.append(Pause(place, event))


def standing_swaps(match: Match) -> list[Place]:
    """The side swaps without those that a backup or another swap undid before the next round."""
    attempt = match.attempt
    ends = [played.end.version for played in attempt.rounds]
    swapped = [attempt.swapped_at_start, *(played.swapped for played in attempt.rounds), match.swapped]
    last_after_round = {bisect_left(ends, place.version): place for place in attempt.swaps}
    return [place for rounds, place in last_after_round.items() if swapped[rounds] != swapped[rounds + 1]]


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
    near = [at_ms for at_ms in swaps if change.inferred or abs(change.place.at_ms - at_ms) <= BURST_MS]
    return next((at_ms for at_ms in near if (change.player, at_ms) not in explained), None)
