"""The rotation, its stands and its strays, as people read them."""

from collections.abc import Iterable, Sequence
from typing import Any

from matchlog.cli.output import say
from matchlog.cli.tables import Page
from matchlog.display.formats import clock, counted
from matchlog.engine.state import Json

_RECORD = {
    "rating": "Rating",
    "wins": "Wins",
    "losses": "Losses",
    "draws": "Draws",
    "streak": "Streak",
    "played": "Played",
}


def announce(events: Iterable[Json], view: Json) -> None:
    """What a host would call out."""
    for event in events:
        name = view["standings"].get(event.get("player"), {}).get("name", event.get("player"))
        match event["type"]:
            case "rotation_configured":
                size = event["settings"]["size"]
                say(f"The ring is open, for fights of {size} against {size}.")
            case "player_joined" | "player_sat_in":
                say(f"{name} is in line.")
            case "player_left":
                say(f"{name} left.")
            case "player_sat_out":
                say(f"{name} sits out.")
            case "fight_seated":
                say(_fight(view))
            case "fight_settled":
                say(f"Fight {event['fight']}: {_verdict(event, _sides(view, view['last_fight']))}.")
            case "fight_voided":
                say(f"Fight {event['fight']} is void.")
            case "fight_corrected":
                later = len(event["changes"]) - 1
                also = f", and the points of {counted(later, 'later fight')} with it" if later else ""
                say(f"Fight {event['fight']} is corrected{also}.")


def print_rotation(view: Json) -> None:
    page = Page()
    page.line(_fight(view) if view["fight"] else "No fight is running.", "bold")
    fighters = [player for side in view["fight"] or () for player in side]
    notes = dict.fromkeys(view["line"]) | dict.fromkeys(view["sitting_out"], "sits out")
    notes |= {player: "left" for player in view["standings"] if player not in notes}
    rows = [
        (
            place if player in view["line"] else None,
            view["standings"][player]["name"],
            *(view["standings"][player][field] for field in _RECORD),
            note or ("fighting" if player in fighters else None),
        )
        for place, (player, note) in enumerate(notes.items(), 1)
    ]
    page.table("Line", ("Place", "Player", *_RECORD.values(), ""), rows)


def print_leaderboard(view: Json) -> None:
    rows = [
        (row["rank"], row["name"], *(row[field] for field in _RECORD), "you" if row["viewer"] else None)
        for row in view["rows"]
    ]
    _table_or("Nobody is on the leaderboard.", "Leaderboard", ("Rank", "Player", *_RECORD.values(), ""), rows)


def print_stands(view: Json) -> None:
    rows = [
        (
            seat["seat"],
            seat["name"],
            seat["hero"],
            seat["position"],
            seat["camera_target"],
            seat["camera_distance"],
        )
        for seat in view["seats"]
    ]
    _table_or(
        "Nobody is seated.", "Stands", ("Seat", "Player", "Hero", "Position", "Camera at", "Distance"), rows
    )
    if view["waiting_for_hero"]:
        say(f"Waiting for a living hero: {', '.join(view['waiting_for_hero'])}")


def print_stray_table(page: Page, title: str, spells: list[Json]) -> None:
    moments = ("abandoned", "found", "killed", "blocked", "reclaimed", "removed")
    rows = [
        (
            spell["hero"],
            spell["last_owner_name"],
            *(
                None if spell.get(f"{moment}_at_ms") is None else clock(spell[f"{moment}_at_ms"])
                for moment in moments
            ),
            "survived" if spell["survived"] else None,
        )
        for spell in spells
    ]
    page.table(title, ("Hero", "Last owner", *map(str.capitalize, moments), ""), rows)


def print_fight(page: Page, match: Json) -> None:
    """The audit's account of a fight."""
    fight, figures = match["fight"], {player["account"]: player for player in match["players"]}
    sides = [
        " and ".join(each["name"] for each in fight["fighters"] if each["side"] == side) for side in (0, 1)
    ]
    result = _verdict(fight["result"], sides) if fight["result"] else "still running"
    page.line(f"  Result   {result}{_asked(fight['voided'] or {})}", "bold")
    for each in fight["corrections"]:
        change = f"from {_verdict(each['from'], sides)} to {_verdict(each['to'], sides)}"
        page.line(f"  Changed  at {clock(each['at_ms'])} {change}{_asked(each)}", "yellow")
    result, last_given = (
        fight["result"],
        fight["corrections"][-1]["to"] if fight["corrections"] else fight["first_result"],
    )
    if result and result["change"] != last_given["change"]:
        page.line(
            f"  Changed  from {last_given['change']} points by a correction to an earlier fight", "yellow"
        )
    waiting = fight["next_up"]
    rest = (
        f"next was {waiting['name']} (played {waiting['played']}, place {waiting['place']})"
        if waiting
        else "nobody else waited"
    )
    page.line(f"  Picked   by fewest played, then place in line; {rest}")
    rows = [
        (
            *(each[field] for field in ("side", "name", "hero", "played", "place")),
            str(each["rating"]) if result is None else f"{each['rating_before']} -> {each['rating_after']}",
            *(figures[each["player"]][field] for field in ("kills", "deaths")),
            "left" if figures[each["player"]]["left"] else None,
        )
        for each in fight["fighters"]
    ]
    page.table(
        "Fighters", ("Side", "Player", "Hero", "Played", "Place", "Rating", "Kills", "Deaths", ""), rows
    )
    names = {None: "the world"} | {each["player"]: each["name"] for each in fight["fighters"]}
    kills = [
        (
            clock(kill["at_ms"]),
            names.get(kill["killer"], kill["killer"]),
            names[kill["victim"]],
            kill["weapon"],
        )
        for kill in fight["kills"]
    ]
    page.table("Kills", ("Time", "Killer", "Victim", "Weapon"), kills)


def _table_or(otherwise: str, title: str, headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        Page().table(title, headings, rows)
    else:
        say(otherwise)


def _sides(
    view: Json, sides: Sequence[Sequence[str]], heroes: Sequence[Sequence[Any]] | None = None
) -> list[str]:
    def fighter(side: int, index: int) -> str:
        row = view["standings"][sides[side][index]]
        return f"{row['name']} ({row['rating']}{f', as {heroes[side][index]}' if heroes else ''})"

    return [" and ".join(fighter(side, index) for index in range(len(sides[side]))) for side in (0, 1)]


def _fight(view: Json) -> str:
    return (
        f"Fight {view['fight_number']}: {' against '.join(_sides(view, view['fight'], view['fight_heroes']))}"
    )


def _verdict(result: Json, sides: Sequence[str]) -> str:
    if result.get("void"):
        return "void"
    points = counted(abs(result["change"]), "point")
    if result["winner"] is None:
        gainer = int(result["change"] < 0)
        return f"a draw, with {f'{points} to {sides[gainer]}' if result['change'] else 'no change in rating'}"
    return f"{sides[result['winner']]} beat {sides[1 - result['winner']]} for {points}"


def _asked(request: Json) -> str:
    by, reason = request.get("by"), request.get("reason")
    return (f", by {by}" if by else "") + (f": {reason}" if reason else "")


PRINTERS = {
    "rotation": print_rotation,
    "leaderboard": print_leaderboard,
    "stands": print_stands,
}
