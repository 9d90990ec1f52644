"""The balancer's settings as people give them: typed in chat, under their old names, or as plain names."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Annotated, Any

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from matchlog.commands.fields import Label
from matchlog.commands.settings import changed, checked
from matchlog.engine.context import Context
from matchlog.engine.errors import Refusal
from matchlog.engine.events.balancer_settings import NAME_LISTS, BalancerSettings, Count
from matchlog.engine.events.base import Personal
from matchlog.engine.registry import unknown
from matchlog.projections.balancer.intervals import MAP_SETTINGS

NAMES = (*BalancerSettings.__struct_fields__, *MAP_SETTINGS)
SWITCHES = tuple(
    name for name in BalancerSettings.__struct_fields__ if isinstance(getattr(BalancerSettings(), name), bool)
)
# Insane Balancer's settings for kicking, for Battlelog and for its own window.
UNUSED = (
    *"advanced_mode auto_start debug_level kick_idle mail pass use_extra_white_lists".split(),
    *("player_kick_wlist", "clan_kick_wlist"),
    *(f"last_{act}_time" for act in ("kill", "death", "spawn", "chat", "score")),
)

_PAIRS = ("keep_squads", "keep_clans")
_BOOLEANS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
_WITHIN_WARNING = ("warn_msg_interval_time", "warn_msg_countdown_time", "warn_msg_display_time")
_Entries = Annotated[tuple[Label, ...], Meta(max_length=1000)]


def real_names(name: str) -> list[str]:
    """The original's manual writes `keep_squads` and `keep_clans` for the live and the round setting."""
    if name in _PAIRS:
        return [f"{name}_live", f"{name}_round"]
    if name not in NAMES:
        raise Refusal("unknown_setting", unknown("setting", name, NAMES))
    return [name]


def applied(context: Context, before: BalancerSettings, changes: Mapping[str, Any]) -> BalancerSettings:
    given = {real: _typed(real, value) for name, value in changes.items() for real in real_names(name)}
    lists = {
        name: _concealed(context, getattr(before, name), checked(name, given.pop(name), _Entries))
        for name in NAME_LISTS
        if name in given
    }
    intervals = {name: checked(name, given.pop(name), Count) for name in MAP_SETTINGS if name in given}
    settings = changed(before, given)
    intervals = {name: each for name, each in sorted((settings.map_intervals | intervals).items()) if each}
    if settings.teams[0] == settings.teams[1]:
        raise Refusal("bad_setting", "The setting teams must name two different teams.")
    shortened = {}
    for name in _WITHIN_WARNING:
        limit = max(settings.warn_msg_total_time, int(name == "warn_msg_interval_time"))
        if getattr(settings, name) > limit and name in given:
            raise Refusal("bad_setting", f"The setting {name} must be at most warn_msg_total_time, {limit}.")
        shortened[name] = min(getattr(settings, name), limit)
    return replace(settings, map_intervals=intervals, **lists, **shortened)


def _typed(name: str, value: Any) -> Any:
    """What a person typed, as the setting's type. Anything else is left for the range check to refuse."""
    if name in SWITCHES:
        return _BOOLEANS.get(str(value).strip().lower(), value)
    if name in (*NAME_LISTS, "teams"):
        entries = re.split(r"[,;|]", str(value)) if type(value) in (str, int) else value
        if isinstance(entries, list) and all(type(entry) in (str, int) for entry in entries):
            return [text for entry in entries if (text := str(entry).strip())]
    elif isinstance(value, str):
        with suppress(msgspec.DecodeError, RecursionError):
            return msgspec.json.decode(value)
    return value


def _concealed(context: Context, before: Iterable[Personal], entries: Iterable[str]) -> tuple[Personal, ...]:
    known = {context.state.text(each): each for each in before}
    return tuple(known.get(text) or context.personal(text) for text in entries)
