"""The audit as a referee reads it."""

import shlex
from typing import Any

from matchlog.cli.output import clock, counted
from matchlog.cli.rotation_views import print_fight, print_stray_table
from matchlog.cli.tables import Page

Json = dict[str, Any]

_GAMES = {
    "cs16": "Counter-Strike 1.6",
    "css": "Counter-Strike: Source",
    "csgo": "Counter-Strike: Global Offensive",
    "cs2": "Counter-Strike 2",
    "tf2": "Team Fortress 2",
    "half-life": "a Half-Life game",
    "quake3": "Quake 3",
    "openarena": "OpenArena",
    "urbanterror": "Urban Terror",
    "ut99": "Unreal Tournament 99",
}
_FIGURES = {"kills": "Kills", "deaths": "Deaths", "assists": "Assists", "damage": "Damage", "headshots": "HS"}


def print_audit(report: Json) -> None:
    page, source = Page(report["game"]), report["source"]
    game = _GAMES.get(report["game"], report["game"] or "sent as commands")
    matches = len(report["matches"])
    page.line(f"Session {report['session']}: {game}, {matches} match{'' if matches == 1 else 'es'}", "bold")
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
        if _is_empty(match):
            page.line(f"{_title(match)}: nothing was played", "dim")
        else:
            (_print_fight if match.get("fight") else _print_match)(page, match)
            _print_course(page, match)
            print_stray_table(page, "Strays killed", match.get("strays_killed", []))
    print_stray_table(page, "Strays killed outside any match", report.get("strays_killed", []))
    _print_findings(page, report["findings"])


def print_result(page: Page, match: Json, unfinished: str) -> None:
    page.line(_title(match), "bold reverse")
    score, claimed = match["score"], match["server_score"]
    if not match["complete"]:
        outcome = unfinished
    elif match["winner"] is not None:
        side = "side " if match["mode"] == "fight" else ""
        outcome = f"won by {side}{_holder(match, match['winner'])}"
    elif match["end_reason"] == "void":
        outcome = "void"
    else:
        outcome = "a draw" if score or claimed or match["end_reason"] == "draw" else "no winner"
    page.line(f"  Result   {f'{_score(match, score)}: ' if score else ''}{outcome}", "bold")
    if claimed and claimed == score:
        page.line("  Server   says the same", "green")
    elif claimed:
        verdict = "DIFFERS from the recount" if score else "cannot be recounted"
        page.line(
            f"  Server   says {_score(match, claimed)}, which {verdict}", "bold red" if score else "yellow"
        )


def print_scoreboard(page: Page, match: Json) -> None:
    players = match["players"]
    rows = [
        (
            match["team_names"].get(player["team"], player["team"])
            if match["team_names"]
            else player["team"],
            player["name"],
            player["score"],
            (player["server"] or {}).get("score"),
            *(player[figure] for figure in _FIGURES),
            player["suicides"] or None,
            player["account"] if player["account"] != player["name"] else None,
            " ".join(note for note in ("bot", "left") if player[note]) or None,
        )
        for player in players
    ]
    headings = ("Team", "Player", "Score", "Server", *_FIGURES.values(), "Self", "Account", "")
    page.table("Scoreboard", headings, rows)


def _print_match(page: Page, match: Json) -> None:
    print_result(page, match, unfinished="the match has no ending")
    _print_rulings(page, match)
    page.line(f"  Played   {_span(match)}")
    if left_out := [counted(count, what[:-1]) for what, count in match["not_counted"].items() if count]:
        page.line(f"  Left out {' and '.join(left_out)} in warm-up or before a restart")
    _print_findings(page, match["findings"])
    if not match["findings"]:
        page.line("  Findings none", "green")
    print_scoreboard(page, match)


def _print_fight(page: Page, match: Json) -> None:
    page.line(f"Fight {match['number']}, {_span(match | {'end_reason': None})}", "bold reverse")
    _print_rulings(page, match)
    print_fight(page, match)
    _print_findings(page, match["findings"])


def _print_rulings(page: Page, match: Json) -> None:
    for ruling in match["rulings"]:
        winner = ruling["winner"] and f"awarded to {_holder(match, ruling['winner'])}"
        verdict = "void" if ruling["void"] else winner or "a note"
        page.line(f"  Ruling   {verdict}, by {ruling['by']}: {ruling['reason']}", "bold yellow")


def _print_course(page: Page, match: Json) -> None:
    page.table(
        "Rounds", ("Round", "Winner", "Side", "Score", "How", "Length", "Time", "Line"), _round_rows(match)
    )
    for title, entries, describe in (
        ("During the match", match["changes"], _change),
        ("Pauses", match["pauses"], _pause),
        ("Admin actions", match["admin_actions"], _admin_action),
    ):
        rows = [(clock(entry["at_ms"]), entry["line"], describe(entry)) for entry in entries]
        page.table(title, ("Time", "Line", "What"), rows)


def _print_findings(page: Page, findings: list[Json]) -> None:
    rows = [
        (each["line"], None if each["line"] else each["version"], each["code"], each["message"])
        for each in findings
    ]
    page.table("Findings", ("Line", "Event", "Code", "What"), rows, style="bold yellow")


def _is_empty(match: Json) -> bool:
    acted = any(player["kills"] or player["deaths"] or player["score"] for player in match["players"])
    scored = any((match["score"] or {}).values()) or any((match["server_score"] or {}).values())
    findings = [finding for finding in match["findings"] if finding["code"] != "no_ending"]
    sent = match["start"]["line"] is None
    return not (acted or scored or findings or sent or match["rounds"] or match["rulings"])


def _title(match: Json) -> str:
    details = [match["map"], match["mode"], match.get("local_time") and match["local_time"].replace("T", " ")]
    return ", ".join([f"Match {match['number']}", *filter(None, details)])


def _span(match: Json) -> str:
    start, end = match["start"], match["end"]
    span = f"from {clock(start['at_ms'])}" + (f" to {clock(end['at_ms'])}" if end else "")
    if start["line"]:
        span += (
            f", lines {start['line']} to {end['line']}" if end and end["line"] else f", line {start['line']}"
        )
    return span + (f", ended by {match['end_reason'].replace('_', ' ')}" if match["end_reason"] else "")


def _holder(match: Json, key: str) -> str:
    """The name of a side or of a player."""
    names = {player["account"]: player["name"] for player in match["players"]} | (match["team_names"] or {})
    return str(names.get(key, key))


def _score(match: Json, score: dict[str, int]) -> str:
    names = match["team_names"] or {}
    return ", ".join(
        f"{names[side]} ({side}) {points}" if side in names else f"{side} {points}"
        for side, points in score.items()
    )


def _round_rows(match: Json) -> list[tuple[Any, ...]]:
    """The running score keeps each team in its place in the result, whichever side it held."""
    running = dict.fromkeys(match["score"] or (), 0)
    wins = [each["winner_final_side"] for each in match["rounds"] if each["scored"]]
    adds_up = bool(running) and match["score"] == {side: wins.count(side) for side in running}
    rows = []
    for each in match["rounds"]:
        if each["scored"] and adds_up and each["winner_final_side"] in running:
            running[each["winner_final_side"]] += 1
        how = (each["reason"] or "").replace("_", " ") + (
            "" if each["scored"] or not each["winner"] else ", no point"
        )
        winner = each["winner_name"] or (
            each["winner"] and _holder(match | {"team_names": None}, each["winner"])
        )
        rows.append(
            (
                each["number"],
                winner or "-",
                each["winner"] if each["winner_name"] else None,
                ":".join(map(str, running.values())) if adds_up else None,
                how or None,
                None if each["duration_ms"] is None else clock(each["duration_ms"]),
                clock(each["at_ms"]),
                each["line"],
            )
        )
    return rows


def _change(change: Json) -> str:
    name, before, after = change["name"], change["from"], change["to"]
    match change["change"]:
        case "joined":
            return f"{name} joined" + (f" {after}" if after else "")
        case "left":
            reason = f" ({change['reason'].replace('_', ' ')})" if change["reason"] else ""
            return f"{name} left" + (f" {before}" if before else "") + reason
        case "renamed":
            return f"{before} became {after}"
    return f"{name} switched" + (f" from {before}" if before else "") + f" to {after}"


def _pause(pause: Json) -> str:
    by = pause["name"] or pause["team"]
    length = "never resumed" if pause["duration_ms"] is None else f"for {clock(pause['duration_ms'])}"
    return f"{pause['kind']}{f' by {by}' if by else ''}, {length}"


def _admin_action(action: Json) -> str:
    by = action["by"] and f"by {action['by']}"
    return " ".join(filter(None, (action["action"], action["value"], action["name"], by)))
