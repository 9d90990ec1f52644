"""Stored events as people and programs see them: accounts for numbers, and text for digests."""

from collections.abc import Callable
from functools import cache
from typing import Any

import msgspec
from msgspec import inspect

from matchlog.engine.erasures import ERASED
from matchlog.engine.events.base import Event, Personal
from matchlog.engine.records import EventRow
from matchlog.engine.registry import Registry, unreadable
from matchlog.engine.state import State
from matchlog.projections.roster import Roster


def present(
    row: EventRow, session: str, registry: Registry, state: State, mentioned: set[int] | None = None
) -> dict[str, Any]:
    """Adds the numbers of the players in the event to `mentioned`."""
    roster = state[Roster]

    def account(player: int) -> str:
        if mentioned is not None:
            mentioned.add(player)
        return roster.key(player)

    kind = registry.events.get(row.type)
    if kind is None:
        try:
            fields = msgspec.json.decode(row.body, type=dict[str, Any])
        except (msgspec.DecodeError, UnicodeError) as error:
            raise unreadable(session, row.version, error) from error
    else:
        event = registry.read_event(session, row.version, row.body)
        fields = _with_accounts(msgspec.json.decode(row.body), _type_info(type(event)), account)
        if (word := registry.wording.get(kind)) and (message := word(event, state)):
            fields["message"] = message
    if row.type == "session_opened":
        # Whoever knows the seed can foresee every draw.
        fields.pop("seed", None)
    elif row.type == ERASED:
        fields["texts"] = len(fields.pop("digests", ()))
    if b'"$personal"' in row.body:
        fields = _with_texts(fields, state)
    return {"version": row.version, "type": fields.get("type"), "at_ms": fields.get("at_ms")} | fields


def players_in(row: EventRow, kind: type[Event]) -> set[int]:
    players: set[int] = set()

    def note(player: int) -> str:
        players.add(player)
        return ""

    _with_accounts(msgspec.json.decode(row.body), _type_info(kind), note)
    return players


@cache
def _type_info(kind: type[Event]) -> inspect.Type:
    return inspect.type_info(kind)


def _with_accounts(value: Any, info: inspect.Type, account: Callable[[int], str]) -> Any:
    """Walks decoded JSON beside its type, which alone says which numbers are players."""

    def convert(part: Any, part_info: inspect.Type) -> Any:
        return _with_accounts(part, part_info, account)

    if isinstance(info, inspect.Metadata):
        is_player = (info.extra or {}).get("player") and isinstance(value, int)
        return account(value) if is_player else convert(value, info.type)
    if isinstance(info, inspect.UnionType):
        for choice in info.types:
            value = convert(value, choice)
    elif isinstance(value, dict) and isinstance(info, inspect.StructType):
        if info.tag_field is None or value.get(info.tag_field) == info.tag:
            types = {field.encode_name: field.type for field in info.fields}
            return {key: convert(part, types[key]) if key in types else part for key, part in value.items()}
    elif isinstance(value, dict) and isinstance(info, inspect.DictType):
        by_player = isinstance(info.key_type, inspect.Metadata) and (info.key_type.extra or {}).get("player")
        return {
            account(int(key)) if by_player else key: convert(part, info.value_type)
            for key, part in value.items()
        }
    elif isinstance(value, list) and isinstance(info, inspect.ListType | inspect.VarTupleType):
        return [convert(part, info.item_type) for part in value]
    elif isinstance(value, list) and isinstance(info, inspect.TupleType):
        return [convert(part, part_info) for part, part_info in zip(value, info.item_types, strict=True)]
    return value


def _with_texts(value: Any, state: State) -> Any:
    if isinstance(value, list):
        return [_with_texts(part, state) for part in value]
    if not isinstance(value, dict):
        return value
    if isinstance(digest := value.get("$personal"), str):
        return state.text(Personal(digest))
    return {key: _with_texts(part, state) for key, part in value.items()}
