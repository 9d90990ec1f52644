"""An event as one sentence, for a kill feed or a chat channel."""

from bisect import bisect_right
from collections import defaultdict
from typing import Any

from matchlog.display.formats import plain
from matchlog.engine.state import State
from matchlog.projections.matches.history import MatchHistory
from matchlog.projections.roster import Roster

PLAYER_FIELDS = ("player", "killer", "victim", "attacker", "winning_player")
_FRAME = ("version", "type", "at_ms", "line", "draw")
# Each part is left out unless the event has all the fields in it.
_SENTENCES = {
    "player_killed": ("{killer} killed {victim}", " with {weapon}", " (headshot){headshot:.0}"),
    "player_died": ("{victim} died", " by {weapon}"),
    "player_joined": ("{player} joined", " {team}"),
    "player_left": ("{player} left", " ({reason})"),
    "player_moved": ("{player} moved", " to {team}", ", squad {squad}"),
    "chat_sent": ("{player}: ", "{text}"),
    "objective_reached": ("{objective}", " by {players}", " for {team}"),
    "match_started": ("A match started", " on {map}", " ({mode})"),
    "match_restarted": ("The match restarted",),
    "match_ended": ("The match ended", ", won by {winner}", ", won by {winning_player}", ": {score}"),
    "match_paused": ("The match is paused", " by {player}"),
    "match_resumed": ("The match goes on",),
    "match_ruled": (
        "Ruling on match {match}",
        ": void{void:.0}",
        ": awarded to {winner}",
        ": awarded to {winning_player}",
        ", by {by}",
        ": {reason}",
    ),
    "round_ended": ("The round ended", ", won by {winner}", ", won by {winning_player}", ": {score}"),
    "rounds_rolled_back": ("A round backup was loaded", " at {score}"),
    "fight_seated": ("Fight {fight}: {sides}",),
    "gate_missed": ("{player} missed a gate in lap {lap}",),
    "racer_finished": ("{player} finished the race",),
    "fight_settled": ("Fight {fight} is over", ", won by side {winner}", ", for {change} points"),
}
FEED_TYPES = (
    *(kind for kind in _SENTENCES if kind != "player_died"),
    "move_ordered",
    "results_reported",
    "result_corrected",
)


def sentence(event: dict[str, Any], state: State) -> str:
    """`event` is as presented, and `state` has the roster and the history."""
    message = event.get("message", "").partition("; passed over")[0]
    return plain(
        message or _from_fields(_with_team_names(event, state[MatchHistory]), state[Roster]),
        state[MatchHistory].game,
    )


def _with_team_names(event: dict[str, Any], history: MatchHistory) -> dict[str, Any]:
    """A round's sides are those of its own time, and the teams may have swapped since."""
    if event["type"] not in ("round_ended", "match_ended", "match_ruled"):
        return event
    number = event.get("match") or bisect_right(
        history.matches, event["version"], key=lambda match: match.opened_version
    )
    match = history.matches[min(number, len(history.matches)) - 1]
    rounds = (each for each in reversed(match.attempt.rounds) if each.end.version == event["version"])
    if (played := next(rounds, None)) is None and event["type"] == "round_ended":
        return event

    def name(side: str) -> str:
        return match.team_names.get(match.side_now(side, played.swapped) if played else side, side)

    score = {name(side): points for side, points in event.get("score", {}).items()}
    return event | {"winner": event.get("winner") and name(event["winner"]), "score": score}


def _from_fields(event: dict[str, Any], roster: Roster) -> str:
    def name(account: str) -> str:
        return member.label if (member := roster.find(account)) else account

    kind = event["type"]
    fields = {key: value for key, value in event.items() if key not in _FRAME and value not in (None, [], {})}
    if kind == "player_killed" and event["killer"] in (None, event["victim"]):
        kind = "player_died"
    fields |= {key: name(fields[key]) for key in PLAYER_FIELDS if isinstance(fields.get(key), str)}
    if kind not in _SENTENCES:
        told = ", ".join(
            f"{key} {value}" for key, value in fields.items() if not isinstance(value, list | dict)
        )
        return f"{kind.replace('_', ' ').capitalize()}{f': {told}' if told else ''}"
    spelt = {
        "players": ", ".join(map(name, fields.get("players", ()))),
        "sides": " against ".join(" and ".join(map(name, side)) for side in event.get("sides", ())),
        "score": ", ".join(f"{side} {points}" for side, points in fields.get("score", {}).items()),
        "objective": fields.get("objective", "").replace("_", " ").capitalize(),
    }
    words = {key: spelt.get(key, str(value)) for key, value in fields.items()}
    return "".join(_filled(part, words) for part in _SENTENCES[kind])


def _filled(part: str, words: dict[str, str]) -> str:
    asked = defaultdict[str, str](str, words)
    text = part.format_map(asked)
    return text if len(asked) == len(words) else ""
