"""The spellings of an account."""

import re

_STEAM_2 = re.compile(r"STEAM_[0-5]:([01]):(\d{1,10})", re.IGNORECASE | re.ASCII)
_STEAM_3 = re.compile(r"\[?U:1:(\d{1,10})\]?", re.IGNORECASE | re.ASCII)
_STEAM_64 = re.compile(r"7656\d{13}", re.ASCII)
# EA's GUID, an id Tech 3 client's GUID, and the key of a player who has no account.
_OTHER_ACCOUNT = re.compile(r"(EA_)?[0-9A-F]{32}|#\d+", re.IGNORECASE | re.ASCII)
_FIRST_STEAM_64 = 76561197960265728


def steam_account(text: str) -> str | None:
    """Any spelling of a Steam ID as `[U:1:n]`, or None for other text."""
    if found := _STEAM_3.fullmatch(text):
        number = int(found[1])
    elif found := _STEAM_2.fullmatch(text):
        number = 2 * int(found[2]) + int(found[1])
    elif _STEAM_64.fullmatch(text):
        number = int(text) - _FIRST_STEAM_64
    else:
        return None
    return f"[U:1:{number}]" if number > 0 else None


def canonical(account: str) -> str:
    return steam_account(account) or account


def looks_like_account(text: str) -> bool:
    return steam_account(text) is not None or _OTHER_ACCOUNT.fullmatch(text) is not None
