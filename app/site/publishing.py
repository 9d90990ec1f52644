"""Writing the site as files.

The first line of each file says that matchlog wrote it, at that path. No other file is replaced or removed.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from matchlog.engine.errors import MatchlogError
from matchlog.engine.registry import Registry
from matchlog.engine.store import Store
from matchlog.reports.safe_writing import replacing
from matchlog.site import addresses, listing
from matchlog.site.contents import Contents
from matchlog.site.pages import ASSETS, FIXED_PAGES, Pages, kept_states


@dataclass
class Published:
    problems: list[str]
    written: int = 0
    unchanged: int = 0
    removed: int = 0


def publish(store: Store, registry: Registry, out: Path, competition: str | None = None) -> Published:
    contents = Contents(store, registry, competition)
    pages = Pages(store, registry, contents, kept_states(store, registry), live=False)
    done, wanted = Published(list(contents.problems().values())), set()
    for path in FIXED_PAGES:
        _refuse_to_replace_a_foreign_file(out, path)
    try:
        for path, text in _files(contents, pages):
            wanted.add(path)
            if _write(out, path, text()):
                done.written += 1
            else:
                done.unchanged += 1
        done.removed = _remove_all_but(out, wanted)
    except OSError as error:
        raise MatchlogError(
            "cannot_write", f"{error.filename} cannot be written: {error.strerror}."
        ) from error
    return done


def _files(contents: Contents, pages: Pages) -> Iterator[tuple[str, Callable[[], str]]]:
    """The front page comes last, so that it never links to a page that is still to be written."""
    accounts: set[str] = set()
    for listed in contents.all_matches():
        match = listed.match
        accounts.update(player.account for player in match.players)
        yield addresses.match(match.session, match.number), partial(pages.match, listed)
        yield addresses.evidence(match.session, match.number), partial(pages.evidence, listed)
    for account in sorted(accounts):
        if path := addresses.player(account):
            yield path, partial(pages.player, account)
    for team in listing.team_names(contents):
        if path := addresses.team(team):
            yield path, partial(pages.team, team)
    for each in contents.competitions:
        yield addresses.competition(each.session, each.name), partial(pages.competition, each)
    older = map(addresses.older, range(1, contents.page_count))
    for path in (*ASSETS, *older, *map(addresses.leaderboard, contents.games), *reversed(FIXED_PAGES)):
        yield path, partial(pages.at, path)


def _mark(path: str) -> bytes:
    words = f"matchlog site writes, and may remove, {path}"
    return (f"/* {words} */" if path.endswith((".css", ".js")) else f"<!-- {words} -->").encode()


def _is_ours(out: Path, path: str) -> bool:
    if not (out / path).is_file():
        return False
    with (out / path).open("rb") as file:
        return file.read(len(_mark(path))) == _mark(path)


def _refuse_to_replace_a_foreign_file(out: Path, path: str) -> None:
    if (out / path).exists() and not _is_ours(out, path):
        raise MatchlogError(
            "cannot_write", f"{out / path} was not written by matchlog, so move it or give another folder."
        )


def _write(out: Path, path: str, text: str) -> bool:
    _refuse_to_replace_a_foreign_file(out, path)
    target, data = out / path, _mark(path) + b"\n" + text.encode()
    if target.exists() and target.read_bytes() == data:
        return False
    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as partial_file:
        partial_file.write_bytes(data)
    return True


def _remove_all_but(out: Path, wanted: set[str]) -> int:
    found = (f"{folder}/{file.name}" for folder in addresses.FOLDERS for file in (out / folder).glob("*"))
    stale = [path for path in found if path not in wanted and _is_ours(out, path)]
    for path in stale:
        (out / path).unlink()
        with suppress(OSError):
            (out / path).parent.rmdir()
    return len(stale)
