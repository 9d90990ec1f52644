"""The site's pages, made for each request."""

from collections.abc import Callable
from functools import cache
from pathlib import PurePosixPath
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from matchlog.engine.errors import MatchlogError
from matchlog.engine.registry import Registry
from matchlog.engine.store import Store, check_session_name
from matchlog.site import addresses
from matchlog.site.contents import Contents
from matchlog.site.pages import ASSETS, MOST_ROWS, Memory, Pages
from matchlog.web.guards import is_trusted, whole_number
from matchlog.web.store_threads import StoreThread

_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
# Unlike the other pages of the server, these have a form.
_HEADERS = {"content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'self'"}
_MOST_FOUND = 10_000


class LiveSite:
    """A page is public, so the token adds nothing to it. A wrong one is refused here too."""

    def __init__(self, location: str, registry: Registry, token: str | None) -> None:
        self._registry, self._token = registry, token
        self._thread = StoreThread(location, registry)
        self._memory_of = cache(lambda store: Memory(store, registry))

    def close(self) -> None:
        self._thread.close()

    async def page(self, request: Request) -> Response:
        path = request.url.path.removeprefix("/") or "index.html"
        kind = _TYPES.get(PurePosixPath(path).suffix, "text/html")
        if path in ASSETS:
            return Response(ASSETS[path], media_type=kind)

        def answer(pages: Pages) -> Response:
            try:
                return Response(pages.at(path), headers=_HEADERS, media_type=kind)
            except MatchlogError as error:
                if error.code != "unknown_page":
                    raise
                return HTMLResponse(pages.failure(error.message, "../" * path.count("/")), 404, _HEADERS)

        return await self._with_pages(request, answer)

    async def search(self, request: Request) -> Response:
        query = request.query_params
        limit = whole_number("limit", query.get("limit"), _MOST_FOUND) or MOST_ROWS
        return await self._with_pages(
            request, lambda pages: HTMLResponse(pages.search(query.get("q", ""), limit), headers=_HEADERS)
        )

    async def match(self, request: Request) -> Response:
        """For the replay and for other programs, which know a match by its session and number."""
        check_session_name(session := request.query_params.get("session", ""))
        number = whole_number("number", request.query_params.get("number")) or 1
        found = await self._thread.with_store(
            lambda store: Contents(store, self._registry).match_now(session, number)
        )
        path = (
            addresses.match(found.session, found.number)
            if found
            else f"search.html?{urlencode({'q': session})}"
        )
        return RedirectResponse(path)

    async def _with_pages(self, request: Request, answer: Callable[[Pages], Response]) -> Response:
        is_trusted(request, self._token)

        def work(store: Store) -> Response:
            contents = Contents(store, self._registry)
            return answer(Pages(self._memory_of(store), contents, live=True))

        return await self._thread.with_store(work)
