"""The audit as a referee reads it."""

import shlex
from collections.abc import Iterator

from matchlog.cli.tables import Page
from matchlog.display.game_names import game_name
from matchlog.engine.display import Block, Table, Text, columns_of
from matchlog.engine.words import counted
from matchlog.projections.matches import layout, words
from matchlog.projections.rotation.report import fight_layout
from matchlog.queries.audit import Audit, StrayKilled


def print_audit(report: Audit) -> None:
    Page(report.game).show(_layout(report))


def _layout(report: Audit) -> Iterator[Block]:
    strays = columns_of(StrayKilled, first=("hero", "last_owner_name"), last=("survived",))
    yield Text(
        f"Session {report.session}: {game_name(report.game)}, {counted(len(report.matches), 'match')}",
        "strong",
    )
    if not report.matches:
        yield from (Text(""), layout.NO_MATCH)
    for match in report.matches:
        if match.fight:
            yield Text(f"Fight {match.number}, {words.span(match, with_reason=False)}", "heading")
            yield from words.ruling_lines(match)
            yield from fight_layout(match.fight, match.players)
            yield layout.findings_table(match.findings)
            yield layout.rounds_table(match)
            yield from layout.incident_tables(match)
        else:
            yield from layout.match_layout(match)
        yield Table("Strays killed", match.strays_killed, strays)
    yield Table("Strays killed outside any match", report.strays_killed, strays)
    yield layout.findings_table(report.findings)
    yield Text("")
    if source := report.source:
        pending = f"; line {source.pending_line} has no newline, so is pending" if source.pending_line else ""
        console = f", {source.console_lines:,} of console output" if source.console_lines else ""
        yield Text(
            f"Source  {counted(source.lines, 'line')}, {source.unread_lines:,} unread{console}{pending}"
        )
        yield Text(f"SHA-256 {source.digest}")
    yield Text(f"Head    {report.head}")
    yield Text(f"Chain   {counted(report.version, 'event')} verified")
    yield Text(f"Evidence: matchlog events {shlex.quote(report.session)} --player NAME", "soft")
