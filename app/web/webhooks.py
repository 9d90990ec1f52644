"""Posting a session's events to a URL: at least once each, and in order."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from hashlib import sha256
from http.client import HTTPException
from itertools import count
from time import sleep, time
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

import msgspec

from matchlog.display.formats import safe
from matchlog.display.sentences import sentence
from matchlog.engine.errors import MatchlogError
from matchlog.engine.registry import Registry
from matchlog.engine.store import Store
from matchlog.engine.stores.database import retrying
from matchlog.queries.feed import EventPages

_PAGE = 1000
_TIMEOUT_S = 15
_LONGEST_BACK_OFF_S = 60
_LONGEST_RETRY_AFTER_S = 86_400
_DISCORD_CHARACTERS = 2000
_DISCORD_NO_PREVIEWS = 4
_MARKDOWN = re.compile(r"[\\*_~`|<>\[\]]|^[#-]|(?<=^\d)\.|:(?=\S)")


class _NoRedirects(HTTPRedirectHandler):
    """A redirect turns a POST into a GET, which would pass for a delivery."""

    def redirect_request(self, *arguments: Any) -> None:
        return None


class Webhook:
    """The URL is often a secret, so only its digest is stored and only its host is printed."""

    def __init__(
        self, store: Store, registry: Registry, session: str, url: str, types: Collection[str]
    ) -> None:
        self.host = _host_of(url)
        self._store, self._registry, self._session = store, registry, session
        self._url = url
        self._types = types
        self._feed = EventPages(store, registry, session)
        self._key = sha256("\n".join([url, *sorted(types)]).encode()).hexdigest()
        self._opener = build_opener(_NoRedirects)

    def start(self, after: int | None) -> int:
        """A new webhook begins at the session's end, so that nothing old is announced as news."""
        stored = self._store.cursor(self._session, self._key) if after is None else after
        self._save(version := self._store.head(self._session).version if stored is None else stored)
        return version

    def deliveries(
        self, after: int, discord: bool, follow: bool, tries: int | None, warn: Callable[[str], None]
    ) -> Iterator[dict[str, Any]]:
        """Each event once it is accepted. Private ones are never sent."""
        while self._store.wait({self._session: after}, None if follow else 0):
            for item in list(self._feed.page(after, _PAGE)):
                event = item.event
                after = event["version"]
                if event["type"] in self._types and not item.private:
                    summary = sentence(event, item.stored, self._registry, self._feed.state)
                    body = (
                        _for_discord(summary)
                        if discord
                        else {"session": self._session, **event, "summary": summary}
                    )
                    self._deliver(after, msgspec.json.encode(body), tries, warn)
                    self._save(after)
                    yield event
            self._save(after)

    def _save(self, version: int) -> None:
        def save() -> None:
            with self._store.writing(self._session):
                self._store.set_cursor(self._session, self._key, version)

        retrying(save)

    def _deliver(self, version: int, body: bytes, tries: int | None, warn: Callable[[str], None]) -> None:
        headers = {
            "Content-Type": "application/json",
            "User-Agent": "matchlog",
            "Idempotency-Key": f"{quote(self._session, safe='')}/{version}",
        }
        for attempt in count(1):
            wait_s: float = min(2 ** min(attempt - 1, 10), _LONGEST_BACK_OFF_S)
            try:
                self._opener.open(Request(self._url, body, headers), timeout=_TIMEOUT_S).close()
                return
            except HTTPError as answer:
                with answer:
                    problem, wait_s = f"answered {answer.code}", _retry_after_s(answer) or wait_s
                hopeless = answer.code < 500 and answer.code not in (408, 425, 429)
            except (OSError, HTTPException) as error:
                problem, hopeless = f"cannot be reached ({getattr(error, 'reason', error)})", False
            if hopeless or attempt == tries:
                raise MatchlogError(
                    "webhook_failed",
                    f"{self.host} {problem} for event {version}; the next run starts with it.",
                )
            warn(f"{self.host} {problem} for event {version}; trying again in {wait_s:g} s.")
            sleep(wait_s)


def _host_of(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        plain = url.isascii() and url.isprintable() and " " not in url and parts.username is None
        if plain and parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.hostname
    raise MatchlogError(
        "bad_url", "The webhook's URL must be a plain http:// or https:// address with no login."
    )


def _retry_after_s(answer: HTTPError) -> float | None:
    """The longest wait that is asked for, as seconds or a date in the header, or in a body from Discord."""
    header, waits = answer.headers.get("Retry-After", ""), [0.0]
    for read in (
        lambda: float(header),
        lambda: parsedate_to_datetime(header).timestamp() - time(),
        lambda: float(msgspec.json.decode(answer.read(4096))["retry_after"]),
    ):
        with suppress(ValueError, TypeError, KeyError, OSError, HTTPException, msgspec.DecodeError):
            waits.append(read())  # type: ignore[no-untyped-call]
    return min(max(waits), _LONGEST_RETRY_AFTER_S) or None


def _for_discord(summary: str) -> dict[str, Any]:
    content = _MARKDOWN.sub(lambda found: f"\\{found[0]}", safe(summary))
    # Other services take this form too, and not all of them know `allowed_mentions`.
    content = content.replace("@", "@\N{ZERO WIDTH SPACE}")[:_DISCORD_CHARACTERS]
    return {"content": content, "allowed_mentions": {"parse": []}, "flags": _DISCORD_NO_PREVIEWS}
