"""The audit's figures in words, for the terminal and the page alike."""

from itertools import groupby
from operator import itemgetter
from typing import Any

from matchlog.display.formats import clock, counted
from matchlog.engine.display import Text
from matchlog.engine.state import Json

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
    "frostbite": "Battlefield 3 or Venice Unleashed",
    "ut99": "Unreal Tournament 99",
}
FIGURES = {"kills": "Kills", "deaths": "Deaths", "assists": "Assists", "damage": "Damage", "headshots": "HS"}
ROUND_HEADINGS = ("Round", "Winner", "Side", "Score", "How", "Length", "Time", "Line")
_MINOR_FINDINGS_LISTED, _PLACES_LISTED = 3, 30
FINDING_HEADINGS = ("Weight", "Line", "Event", "Code", "What")


def game_name(game: str | None) -> str:
    return _GAMES.get(game or "", game or "sent as commands")


def outcome(match: Json, unfinished: str = "the match has no ending") -> str:
    if not match["complete"]:
        return unfinished
    if match["winner"] is not None:
        how = {"time": " on time", "surrender": ", since the other team gave up"}.get(match["decided_by"], "")
        return f"won by {'side ' if match['mode'] == 'fight' else ''}{holder(match, match['winner'])}{how}"
    if match["end_reason"] == "void":
        return "void"
    points = match["server_score" if match["verdict"] == "claimed" else "score"]
    return "a draw" if len(points or ()) > 1 or match["end_reason"] == "draw" else "no winner"


def verdict_line(match: Json) -> Text:
    """The verdict, with what it means for this match."""
    stated = match["server_score"] and spelt_score(match, match["server_score"])
    match match["verdict"]:
        case "confirmed":
            return Text("confirmed: the recount and the server agree", "good")
        case "recounted":
            return Text("recounted: the log has the whole match, and the server states no result", "good")
        case "claimed":
            lacks_play = any(each["code"].endswith("_missing") for each in match.get("findings", ()))
            why = "the log lacks a part of the match" if lacks_play else "matchlog cannot recount it"
            return Text(f"claimed: this is the server's word, and {why}", "warning")
        case "disputed":
            says = f"says {stated}" if stated and match["server_score"] != match["score"] else "disagrees"
            return Text(f"disputed: this is the recount, but the server {says}, so it needs a ruling", "bad")
    return Text("unfinished: there is no result without a ruling", "warning")


def verdict_counts(counts: dict[str, int]) -> str | None:
    if sum(counts.values()) == 1:
        return next(iter(counts))
    return ", ".join(f"{count} {verdict}" for verdict, count in counts.items()) or None


def award(match: Json, ruling: Json) -> str:
    if ruling["void"]:
        return "void"
    return f"awarded to {holder(match, ruling['winner'])}" if ruling["winner"] else "a note"


def rulings(match: Json) -> list[str]:
    return [f"{award(match, each)}, by {each['by']}: {each['reason']}" for each in match["rulings"]]


def left_out(match: Json) -> str | None:
    counts = [counted(count, what[:-1]) for what, count in match["not_counted"].items() if count]
    return f"{' and '.join(counts)} in warm-up or before a restart" if counts else None


def course(match: Json) -> dict[str, list[tuple[str, int | None, str]]]:
    """Under each heading: the time, the line and what happened."""
    parts = (
        ("During the match", match["changes"], _change),
        ("Pauses", match["pauses"], _pause),
        ("Admin actions", match["admin_actions"], _admin_action),
    )
    return {
        heading: [(clock(entry["at_ms"]), entry["line"], describe(entry)) for entry in entries]
        for heading, entries, describe in parts
    }


def is_empty(match: Json) -> bool:
    acted = any(player["kills"] or player["deaths"] or player["score"] for player in match["players"])
    scored = any((match["score"] or {}).values()) or any((match["server_score"] or {}).values())
    findings = [finding for finding in match["findings"] if finding["code"] != "no_ending"]
    sent = match["start"]["line"] is None
    return not (acted or scored or findings or sent or match["rounds"] or match["rulings"])


def title(match: Json) -> str:
    details = [match["map"], match["mode"], match.get("local_time") and match["local_time"].replace("T", " ")]
    return ", ".join([f"Match {match['number']}", *filter(None, details)])


def span(match: Json) -> str:
    start, end = match["start"], match["end"]
    text = f"from {clock(start['at_ms'])}" + (f" to {clock(end['at_ms'])}" if end else "")
    if start["line"]:
        text += (
            f", lines {start['line']} to {end['line']}" if end and end["line"] else f", line {start['line']}"
        )
    return text + (f", ended by {match['end_reason'].replace('_', ' ')}" if match["end_reason"] else "")


def holder(match: Json, key: str) -> str:
    """The name of a side or of a player."""
    names = {player["account"]: player["name"] for player in match["players"]} | (match["team_names"] or {})
    return str(names.get(key, key))


def spelt_score(match: Json, score: dict[str, int]) -> str:
    names = match["team_names"] or {}
    return ", ".join(
        f"{names[side]} ({side}) {points}" if side in names else f"{side} {points}"
        for side, points in score.items()
    )


def finding_rows(findings: list[Json]) -> list[tuple[Any, ...]]:
    """Many minor findings of one kind share a row, so that they do not bury the others."""
    rows = []
    for (weight, code), grouped in groupby(findings, itemgetter("weight", "code")):
        alike = list(grouped)
        if weight == "low" and len(alike) > _MINOR_FINDINGS_LISTED:
            unit, key = ("lines", "line") if alike[0]["line"] else ("events", "version")
            places = ", ".join(str(each[key]) for each in alike[:_PLACES_LISTED])
            more = ", ..." if len(alike) > _PLACES_LISTED else "."
            message = f"{counted(len(alike), code.replace('_', ' '))}, at {unit} {places}{more}"
            alike = [alike[0] | {"message": message}]
        rows += [
            (weight, each["line"], None if each["line"] else each["version"], code, each["message"])
            for each in alike
        ]
    return rows


def rows_by_team(match: Json) -> list[Json]:
    """The scoreboard's rows. A player who changed teams has a row in each team."""
    rows = [
        player | part | {"score": player["score"] if part["team"] == player["team"] else None, "moved": True}
        if part
        else player | {"moved": False}
        for player in match["players"]
        for part in player["by_team"] or [{}]
    ]
    teams = [*dict.fromkeys(player["team"] for player in [*match["players"], *rows])]
    return sorted(rows, key=lambda row: teams.index(row["team"]))


def round_rows(match: Json) -> list[tuple[Any, ...]]:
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
            each["winner"] and holder(match | {"team_names": None}, each["winner"])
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
