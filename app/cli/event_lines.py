"""One readable line for each event."""

import json
from typing import Any

from matchlog.display.formats import clock, plain
from matchlog.display.sentences import PLAYER_FIELDS
from matchlog.session import Session

_FRAME = ("version", "type", "at_ms", "line", "counted_in", "draw")
_LONGEST_VALUE = 200
_SENTENCES = {
    "player_killed": "{killer} killed {victim}",
    "death_feigned": "{victim} feigned death, shot by {killer}",
    "kill_assisted": "{player} helped to kill {victim}",
    "player_damaged": "{attacker} hurt {victim}",
    "chat_sent": "{player}: {text}",
    "player_moved": "{player} to {team}",
}


class EventLines:
    """Players are shown under the name that they had at that event."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._names: dict[str, str] = {}
        self._game: str | None = None
        self._naming = session.events(types=("player_joined", "player_renamed", "game_recognised"))
        self._next: dict[str, Any] | None = None
        self._known_until = session.version

    def describe(self, event: dict[str, Any]) -> str:
        fields = {key: value for key, value in event.items() if key not in _FRAME}
        renamed = event["type"] == "player_renamed"
        self._learn(event["version"] - renamed)
        for key in PLAYER_FIELDS:
            if isinstance(fields.get(key), str):
                fields[key] = self._names.get(fields[key], fields[key])
        if isinstance(fields.get("players"), list):
            fields["players"] = [self._names.get(str(player), player) for player in fields["players"]]
        if event["type"] == "player_joined":
            fields.pop("name", None)
        if message := fields.pop("message", None):
            to = f"to {fields['player']}: " if event["type"] == "reply_ordered" and fields["player"] else ""
            fields = {f"{to}{message}".replace("\n", " | "): True}
        words = [_lead(event["type"], fields)]
        words += [key if value is True else f"{key}={_spelt(value)}" for key, value in fields.items()]
        if event.get("counted_in", True) is None:
            words.append("(not counted)")
        line = f"line {event['line']}" if event.get("line") else ""
        what = plain(" ".join(filter(None, words)), self._game)
        return (
            f"{event['version']:>6} {clock(event['at_ms']):>7} {line:<11} {event['type']:<17} {what}".rstrip()
        )

    def _learn(self, version: int) -> None:
        if version > self._known_until:
            self._learn(self._known_until)
            after, self._known_until = self._known_until, self._session.version
            self._naming = self._session.events(after=after, types=("player_joined", "player_renamed"))
        while (event := self._next or next(self._naming, None)) and event["version"] <= version:
            self._next = None
            self._game = event.get("game", self._game)
            if event.get("name"):
                self._names[event["player"]] = event["name"]
        self._next = event


def _lead(kind: str, fields: dict[str, Any]) -> str:
    """Takes the fields that it uses out of `fields`."""
    if kind == "player_killed" and fields["killer"] in (None, fields["victim"]):
        how = "died" if fields.pop("killer") is None else "died by suicide"
        return f"{fields.pop('victim')} {how}"
    sentence = _SENTENCES.get(kind, "{player}" if "player" in fields else "")
    used = {key: fields.pop(key) for key in list(fields) if f"{{{key}}}" in sentence}
    return sentence.format_map({key: "-" if value is None else value for key, value in used.items()})


def _spelt(value: Any) -> str:
    if isinstance(value, dict) and all(isinstance(part, int) for part in value.values()):
        return ",".join(f"{key}:{part}" for key, part in value.items())
    text = value if isinstance(value, str) and value.isidentifier() else json.dumps(value, ensure_ascii=False)
    return text if isinstance(value, str) or len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."
