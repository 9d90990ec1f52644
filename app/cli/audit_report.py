"""The audit as a referee reads it."""

import shlex

from matchlog.cli.rotation_views import print_fight, print_stray_table
from matchlog.cli.tables import Page
from matchlog.display import match_text
from matchlog.display.formats import counted
from matchlog.engine.display import Text
from matchlog.engine.state import Json


def print_audit(report: Json) -> None:
    page, source = Page(report["game"]), report["source"]
    matches = counted(len(report["matches"]), "match")
    page.line(f"Session {report['session']}: {match_text.game_name(report['game'])}, {matches}", "bold")
    print_matches(page, report)
    page.line()
    if source:
        pending = (
            f"; line {source['pending_line']} has no newline, so is pending" if source["pending_line"] else ""
        )
        page.line(f"Source  {counted(source['lines'], 'line')}, {source['unread_lines']:,} unread{pending}")
        page.line(f"SHA-256 {source['digest']}")
    page.line(f"Head    {report['head']}")
    page.line(f"Chain   {counted(report['version'], 'event')} verified")
    page.line(f"Evidence: matchlog events {shlex.quote(report['session'])} --player NAME", "dim")


def print_matches(page: Page, report: Json) -> None:
    if not report["matches"]:
        page.line()
        page.line("No match has been played in this session, beyond any warm-up.")
    for match in report["matches"]:
        page.line()
        if match_text.is_empty(match):
            page.line(f"{match_text.title(match)}: nothing was played, {match['verdict']}", "dim")
        else:
            (_print_fight if match.get("fight") else _print_match)(page, match)
            _print_course(page, match)
            print_stray_table(page, "Strays killed", match.get("strays_killed", []))
    print_stray_table(page, "Strays killed outside any match", report.get("strays_killed", []))
    _print_findings(page, report["findings"])


def print_result(page: Page, match: Json, unfinished: str) -> None:
    page.line(match_text.title(match), "bold reverse")
    points = match["score"] or match["server_score"]
    score = f"{match_text.spelt_score(match, points)}: " if points else ""
    page.line(f"  Result   {score}{match_text.outcome(match, unfinished)}", "bold")
    if match["complete"] or "findings" in match:
        verdict = match_text.verdict_line(match)
        page.show([Text(f"  Verdict  {verdict.text}", verdict.tone)])


def print_scoreboard(page: Page, match: Json) -> None:
    players = match_text.rows_by_team(match)
    rows = [
        (
            match["team_names"].get(player["team"], player["team"])
            if match["team_names"]
            else player["team"],
            player["name"],
            player["score"],
            (player["server"] or {}).get("score"),
            *(player[figure] for figure in match_text.FIGURES),
            player["suicides"] or None,
            player["account"] if player["account"] != player["name"] else None,
            " ".join(note for note in ("bot", "moved", "left") if player[note]) or None,
        )
        for player in players
    ]
    headings = ("Team", "Player", "Score", "Server", *match_text.FIGURES.values(), "Self", "Account", "")
    page.table("Scoreboard", headings, rows)


def _print_match(page: Page, match: Json) -> None:
    print_result(page, match, unfinished="the match has no ending")
    _print_rulings(page, match)
    page.line(f"  Played   {match_text.span(match)}")
    if left_out := match_text.left_out(match):
        page.line(f"  Left out {left_out}")
    _print_findings(page, match["findings"])
    if not match["findings"]:
        page.line("  Findings none", "green")
    print_scoreboard(page, match)


def _print_fight(page: Page, match: Json) -> None:
    page.line(f"Fight {match['number']}, {match_text.span(match | {'end_reason': None})}", "bold reverse")
    _print_rulings(page, match)
    print_fight(page, match)
    _print_findings(page, match["findings"])


def _print_rulings(page: Page, match: Json) -> None:
    for ruling in match_text.rulings(match):
        page.line(f"  Ruling   {ruling}", "bold yellow")


def _print_course(page: Page, match: Json) -> None:
    page.table("Rounds", match_text.ROUND_HEADINGS, match_text.round_rows(match))
    for heading, rows in match_text.course(match).items():
        page.table(heading, ("Time", "Line", "What"), rows)


def _print_findings(page: Page, findings: list[Json]) -> None:
    page.table(
        "Findings", match_text.FINDING_HEADINGS, match_text.finding_rows(findings), style="bold yellow"
    )
