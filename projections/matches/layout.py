"""A match as lines and tables, for the terminal, the viewer and the audit's page."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec.structs import asdict, replace

from matchlog.engine.display import Banner, Block, Column, Table, Text, columns_of
from matchlog.engine.words import counted
from matchlog.projections.figures.layout import headline_columns
from matchlog.projections.matches import words
from matchlog.projections.matches.views import (
    Finding,
    Located,
    MatchesView,
    MatchReport,
    PlayerRow,
    RoundRow,
    ScoreboardView,
    Standing,
)

NO_MATCH = Text(
    "No match has been played in this session, beyond any warm-up. Import a log, or send `start_match`."
)
_INITIALS = {"Kills": "K", "Deaths": "D", "Assists": "A"}
_MINOR_FINDINGS_LISTED, _PLACES_LISTED = 3, 30


def scoreboard_layout(view: ScoreboardView) -> Iterator[Block]:
    yield Text(words.title(view), "heading")
    yield banner(view)
    yield words.result_line(view, unfinished="warm-up" if view.warmup else "not over")
    if view.complete:
        yield words.verdict_line(view)
    elif view.score and any(view.score.get(side) != n for side, n in (view.server_score or {}).items()):
        yield Text(f"says {words.spelt_score(view, view.server_score or {})}", "warning", "Server")
    if view.ruling:
        yield Text(words.award(view, view.ruling), "warning", "Ruling")
    yield players_table(view)
    if not view.players:
        yield Text("Nobody has played yet. A player is listed after joining a team or making a kill.", "soft")


def matches_layout(view: MatchesView) -> Iterator[Block]:
    if not view.matches:
        yield NO_MATCH
    for match in view.matches:
        yield from match_layout(match)
    yield findings_table(view.findings)


def match_layout(match: MatchReport, figure_tables: Sequence[Table] = ()) -> Iterator[Block]:
    if _is_empty(match):
        yield Text("")
        yield Text(f"{words.title(match)}: nothing was played, {match.verdict}", "soft")
        return
    yield Text(words.title(match), "heading")
    yield words.result_line(match)
    yield words.verdict_line(match)
    yield from words.ruling_lines(match)
    yield Text(words.span(match), label="Played")
    if left_out := words.left_out(match):
        yield Text(left_out, label="Left out")
    if match.figures_note:
        yield Text(match.figures_note, "warning", "Figures")
    yield findings_table(match.findings) if match.findings else Text("none", "good", "Findings")
    yield players_table(match)
    yield from figure_tables
    yield rounds_table(match)
    yield from incident_tables(match)


def _is_empty(match: MatchReport) -> bool:
    acted = any(player.kills or player.deaths or player.score for player in match.players)
    scored = any((match.score or {}).values()) or any((match.server_score or {}).values())
    findings = [finding for finding in match.findings if finding.code != "no_ending"]
    sent = match.start.line is None
    return not (acted or scored or findings or sent or match.rounds or match.rulings)


def banner(match: Standing) -> Banner:
    points = match.score or match.server_score or {}
    return Banner({side: words.team_name(match, side) for side in points}, points)


def players_table(match: Standing, *more_figures: Column) -> Table:
    """A player who changed teams has a row in each team.

    Where the game has rates to show, they take the room of some other columns.
    """
    rows = [row for player in match.players for row in _rows_by_team(player)]
    teams = [*dict.fromkeys(player.team for player in [*match.players, *rows])]
    rows.sort(key=lambda row: teams.index(row.team))
    in_banner = set(teams) <= set(banner(match).names)
    team = Column(
        "Team", lambda side: words.team_name(match, side), value=lambda row: row.team, detail=in_banner
    )
    headlines = headline_columns(match)
    last: tuple[str | Column, ...] = (
        *headlines,
        *more_figures,
        "suicides",
        "team_kills",
        "account",
        "bot",
        "by_team",
        "left",
    )
    columns = columns_of(PlayerRow, first=(team, "name", "score", "server"), last=last)
    if len(headlines) > 1:
        has_namesakes = len({player.name for player in match.players}) < len(match.players)
        left_out = ("Damage", "HS") if has_namesakes else ("Damage", "HS", "Account")
        columns = [
            dataclasses.replace(column, heading=_INITIALS.get(column.heading, column.heading))
            for column in columns
            if column.heading not in left_out
        ]
    return Table("Scoreboard", rows, columns, side=lambda row: row.team, brief_rows=match.players)


def _rows_by_team(player: PlayerRow) -> list[PlayerRow]:
    """The score and the `figures` are the player's own, and stand in the row of the last team."""
    parts = [replace(player, **asdict(part)) for part in player.by_team or ()]
    return [
        replace(row, score=player.score) if row.team == player.team else replace(row, figures=None)
        for row in parts
    ] or [player]


def findings_table(findings: list[Finding]) -> Table:
    """Many minor findings of one kind share a row, so that they do not bury the others."""
    rows = []
    for (weight, code), grouped in groupby(findings, lambda each: (each.weight, each.code)):
        alike = list(grouped)
        if weight == "low" and len(alike) > _MINOR_FINDINGS_LISTED:
            unit = "lines" if alike[0].line else "events"
            places = ", ".join(str(each.line or each.version) for each in alike[:_PLACES_LISTED])
            more = ", ..." if len(alike) > _PLACES_LISTED else "."
            message = f"{counted(len(alike), code.replace('_', ' '))}, at {unit} {places}{more}"
            alike = [replace(alike[0], message=message)]
        rows += alike
    return Table("Findings", rows, columns_of(Finding, first=("weight", "line", "version")))


def rounds_table(match: MatchReport) -> Table:
    def winner(row: RoundRow) -> str:
        return row.winner_name or words.player_name(match, row.winner or "-")

    def how(row: RoundRow) -> str | None:
        reason = (row.reason or "").replace("_", " ")
        return reason + (", no point" if row.winner and not row.scored else "") or None

    running = _running_scores(match)
    columns = [
        Column("Round", value=lambda row: row.number),
        Column("Winner", value=winner),
        Column("Side", value=lambda row: row.winner if row.winner_name else None),
        Column("Score", value=lambda row: running.get(row.version)),
        Column("How", value=how),
        *columns_of(RoundRow, first=("duration_ms",)),
    ]
    return Table("Rounds", match.rounds, columns)


def _running_scores(match: MatchReport) -> dict[int, str]:
    """By each round's version. A team keeps its place in the result, whichever side it held."""
    sides, wins, running = match.score or {}, Counter[str | None](), {}
    for row in match.rounds:
        wins[row.winner_final_side] += row.scored
        running[row.version] = ":".join(str(wins[side]) for side in sides)
    adds_up = sides and sides == {side: wins[side] for side in sides}
    return running if adds_up else {}


def incident_tables(match: MatchReport) -> list[Table]:
    when = columns_of(Located)
    return [
        Table("During the match", match.changes, [*when, Column("What", value=words.change_in_words)]),
        Table("Pauses", match.pauses, [*when, Column("What", value=words.pause_in_words)]),
        Table(
            "Admin actions", match.admin_actions, [*when, Column("What", value=words.admin_action_in_words)]
        ),
    ]
