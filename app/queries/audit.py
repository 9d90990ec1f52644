"""The match report of a session."""

from bisect import bisect_right
from typing import Annotated

from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict

from matchlog.engine.display import Column
from matchlog.engine.errors import quoted
from matchlog.engine.events.heroes import HeroId
from matchlog.engine.registry import Registry
from matchlog.engine.replay import Replay
from matchlog.engine.state import State
from matchlog.engine.store import Store
from matchlog.engine.verify import verify
from matchlog.projections.matches.kills import Kills
from matchlog.projections.matches.report import Matches
from matchlog.projections.matches.unread import SkippedLines, UnreadLines
from matchlog.projections.matches.views import Duel, Finding, MatchReport
from matchlog.projections.rotation.line import Rotation
from matchlog.projections.rotation.report import FightReport, fight_report
from matchlog.projections.strays import Spell, Strays
from matchlog.queries.successors import successor


class StrayKilled(Spell):
    hero: Annotated[HeroId, Column("Hero")]
    version: int


class AuditedMatch(MatchReport):
    strays_killed: list[StrayKilled]
    fight: FightReport | None
    duels: list[Duel] | UnsetType = UNSET


class SourceRead(Struct):
    digest: str
    lines: int
    unread_lines: int
    console_lines: int
    pending_line: int | None


class Audit(Struct):
    """`strays_killed` and `findings` are those that belong to no match."""

    session: str
    game: str | None
    version: int
    head: str
    source: SourceRead | None
    matches: list[AuditedMatch]
    strays_killed: list[StrayKilled]
    findings: list[Finding]
    superseded_by: str | None = None


def audit(store: Store, registry: Registry, session: str, duels: bool = False) -> Audit:
    """Checks the chain first: a report must not print a head hash beside figures that it does not cover."""
    with store.reading():
        head = verify(store, session).head
        replay = Replay(store, registry, session, [Matches, Rotation, Strays, *([Kills] if duels else [])])
        replay.advance(head.version)
        source = store.source(session)
        later = successor(store, session)
        skipped = SkippedLines.of(source)
        replay.state[UnreadLines].complete(skipped.open_run)
        view = replay.state[Matches].view(figures=True)
    matches = _with_fights(view.matches, replay.state)
    report = Audit(
        session=session,
        game=view.game,
        version=head.version,
        head=head.hash,
        source=None,
        matches=matches,
        strays_killed=[],
        findings=view.findings,
    )
    if later:
        report.superseded_by = later.session
        message = f"This session is superseded by {quoted(later.session)}, a later reading of the same log."
        report.findings.insert(0, Finding("superseded", message, None, None, "high"))
    _add_strays(report, replay.state[Strays])
    if duels:
        for match, counted in zip(matches, replay.state[Kills].duels(), strict=True):
            match.duels = counted
    if source:
        pending_line = source.lines + 1 if source.pending else None
        report.source = SourceRead(
            source.digest, source.lines, source.unread_lines, skipped.console_lines, pending_line
        )
        if pending_line and not (matches and matches[-1].complete):
            message = "The last line has no newline yet, so it was not read; if the file is final, add one."
            findings = matches[-1].findings if matches else report.findings
            place = sum(each.weight != "low" for each in findings)
            findings.insert(place, Finding("pending_line", message, pending_line, None))
    return report


def _with_fights(matches: list[MatchReport], state: State) -> list[AuditedMatch]:
    fights = {fight.place.version: fight_report(fight, state) for fight in state[Rotation].fights}
    return [
        AuditedMatch(**asdict(match), strays_killed=[], fight=fights.get(match.start.version))
        for match in matches
    ]


def _add_strays(report: Audit, strays: Strays) -> None:
    """A stray goes with the match in or after which it was killed, and otherwise with the session."""
    for version, life, spell in strays.kills:
        begun = bisect_right(report.matches, version, key=lambda match: match.start.version)
        killed = report.matches[begun - 1].strays_killed if begun else report.strays_killed
        killed.append(StrayKilled(life.hero.id, version, **strays.spell_row(spell)))
