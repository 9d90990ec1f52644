"""The rotation, its stands and its strays, as people read them."""

from collections.abc import Iterable, Sequence

from matchlog.cli.output import say
from matchlog.cli.tables import Page
from matchlog.display.formats import clock, counted
from matchlog.engine.state import Json
from matchlog.projections.rotation.view import RotationView


def announce(events: Iterable[Json], view: RotationView) -> None:
    """What a host would call out."""
    for event in events:
        row = view.standings.get(event.get("player", ""))
        name = row.name if row else event.get("player")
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
                say(view.fight_in_words())
            case "fight_settled":
                sides = [view.side_in_words(side) for side in view.last_fight or ()]
                say(f"Fight {event['fight']}: {_verdict(event, sides)}.")
            case "fight_voided":
                say(f"Fight {event['fight']} is void.")
            case "fight_corrected":
                later = len(event["changes"]) - 1
                also = f", and the points of {counted(later, 'later fight')} with it" if later else ""
                say(f"Fight {event['fight']} is corrected{also}.")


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
