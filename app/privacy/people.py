"""Telling who is meant by an account or a name, across all sessions."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from matchlog.engine.errors import MatchlogError, quoted
from matchlog.engine.registry import Registry
from matchlog.engine.store import Store
from matchlog.privacy.ownership import Text, repeats, spelling, spellings_of, stored_texts
from matchlog.projections.accounts import canonical

_NUMBER = re.compile(r"#([1-9]\d{0,9})", re.ASCII)

_Players = set[tuple[str, int | None]]
_Identities = list[tuple[str, Text]]


class Person(NamedTuple):
    players: dict[str, set[int]]
    """Their numbers in each session. None at all for someone who is only an entrant or a referee."""
    accounts: list[str]
    names: list[str]

    @property
    def spellings(self) -> set[str]:
        return spellings_of([*self.accounts, *self.names])


def find_person(store: Store, registry: Registry, typed: str, session: str | None) -> Person:
    """`session` says where to look `typed` up. An account then leads to the other sessions."""

    def identities(sessions: Iterable[str]) -> _Identities:
        texts = ((name, text) for name in sessions for text in stored_texts(store, registry, name))
        return [(name, text) for name, text in texts if text.identifies and text.text]

    number = _NUMBER.fullmatch(typed)
    known = identities([session] if session else sessions_with(store, spellings_of([typed])))
    found: _Players = {(session, int(number[1]))} if number and session else _called(typed, known)
    if number and not found:
        raise MatchlogError(
            "ambiguous_player", f"{quoted(typed)} is a number within one session, so name it with --session."
        )
    if session and not found:
        raise nobody(typed, session)
    accounts = _texts_of(found, "account", known)
    if len(set(map(canonical, accounts))) > 1:
        raise MatchlogError(
            "ambiguous_player",
            f"Several players are called {quoted(typed)}, so give one account: "
            f"{', '.join(map(quoted, accounts[:10]))}.",
        )
    if accounts:
        known += identities(sessions_with(store, spellings_of(accounts)))
        found |= _with_account(accounts[0], known)
    players: dict[str, set[int]] = {}
    for name, player in found:
        players.setdefault(name, set()).update(filter(None, [player]))
    names = _texts_of(found, "name", known) if found else [typed]
    return Person(players, _texts_of(found, "account", known), names)


def sessions_with(store: Store, spellings: set[str], known: Collection[str] = ()) -> list[str]:
    """The sessions that hold one of the spellings, and those `known` already, oldest first."""
    return [
        session
        for session in store.heads()
        if session in known or any(repeats(text, spellings) for _, text in store.texts(session))
    ]


def nobody(typed: str, session: str | None) -> MatchlogError:
    where = "the log" if session is None else f"session {quoted(session)}"
    return MatchlogError(
        "unknown_player",
        f"Nobody in {where} has the account or name {quoted(typed)}, or it is already erased.",
    )


def _with_account(account: str, known: _Identities) -> _Players:
    return {
        (session, text.owner)
        for session, text in known
        if text.role == "account" and canonical(text.text or "") == canonical(account)
    }


def _called(typed: str, known: _Identities) -> _Players:
    """The players with the account, else those with the name in any letter case and colours.

    Where the looser match would take in several accounts, the exact name decides.
    """
    if found := _with_account(typed, known):
        return found
    alike = [(session, text) for session, text in known if spelling(text.text or "") == spelling(typed)]
    found = {(session, text.owner) for session, text in alike}
    if len(set(map(canonical, _texts_of(found, "account", known)))) > 1:
        return {(session, text.owner) for session, text in alike if text.text == typed} or found
    return found


def _texts_of(players: _Players, role: str, known: _Identities) -> list[str]:
    return sorted(
        {text.text or "" for session, text in known if text.role == role and (session, text.owner) in players}
    )
