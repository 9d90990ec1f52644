"""Competitions as people read them."""

import shutil
from itertools import groupby

import click

from matchlog.cli.output import say
from matchlog.cli.tables import Page
from matchlog.cli.tournament import game_text
from matchlog.cli.tournament.game_text import describe, figure, round_names, stage
from matchlog.display.formats import counted
from matchlog.engine.state import Json

_TIE_BREAKS = {"opponent_points": "Opp. points", "difficulty": "Buchholz", "score_difference": "Diff."}
_WIDTH_OF_A_FILE = 120


def print_entrants(view: Json) -> None:
    rows = [
        (row["seed"], row["entrant"], None if row["rating"] is None else f"{row['rating']:g}")
        for row in view["entrants"]
    ]
    Page().table("", ("Seed", "Entrant", "Rating"), rows)


def print_standings(page: Page, title: str, view: Json, rows: list[Json]) -> None:
    """A column in which nobody has anything is left out."""
    is_league = view["format"] in ("round_robin", "random_round", "swiss_round") or "prize" not in rows[0]
    breaks = rows[0]["tie_breaks"] if is_league or view["format"] == "swiss_bracket" else {}
    figures = {
        "Won": [row["wins"] for row in rows],
        "Drawn": [row["draws"] for row in rows],
        "Lost": [row["losses"] for row in rows],
        "Byes": [row["byes"] * view["format"].startswith("swiss") for row in rows],
        "Points": [row["points"] * is_league for row in rows],
        **{
            _TIE_BREAKS[name]: [row["tie_breaks"][name] for row in rows]
            for name in breaks
            if name in _TIE_BREAKS
        },
        "For": [row["score_for"] * ("score_for" in breaks) for row in rows],
        "Prize": [row.get("prize") or 0 for row in rows],
    }
    shown = {name: column for name, column in figures.items() if any(column) or name in ("Won", "Lost")}
    columns = [[figure(each).rjust(len(name)) for each in column] for name, column in shown.items()]
    cells = [
        (
            row["place"],
            row["entrant"],
            *figures,
            None if view["over"] and row["status"] == "out" else row["status"],
        )
        for row, *figures in zip(rows, *columns, strict=True)
    ]
    page.table(title, ("Place", "Entrant", *shown, ""), cells)


def _resting(view: Json) -> list[str]:
    """Those without a game in the earliest open round of a league or a Swiss."""
    round = next((game["round"] for game in view["games"] if game["status"] == "open"), None)
    games = [game for game in view["games"] if game["round"] == round]
    if not games or games[0]["bracket"] or games[0]["group"] or view["format"] == "swiss_bracket":
        return []
    busy = {
        side
        for game in view["games"]
        if game["status"] == "open" or (game["round"] == round and not game_text.is_bye(game))
        for side in game["sides"]
    }
    return [row["entrant"] for row in view["entrants"] if not (row["withdrawn"] or row["entrant"] in busy)]


def print_next(page: Page, view: Json) -> None:
    names = round_names(view)
    rows = [
        (game["game"], describe(game), stage(game, names))
        for game in view["games"]
        if game["status"] == "open"
    ]
    page.table("To play", ("Game", "Sides", "Round"), rows)
    if resting := _resting(view):
        page.line(f"Sitting out: {game_text.listed(resting)}.")
    if view["to_pair"]:
        waiting = [entrant or "a bye" for entrant in view["to_pair"]["entrants"]]
        page.line(f"Waiting for `matchlog tournament pair`: {game_text.listed(waiting)}.")
    if view["over"]:
        page.line(game_text.ending(view), "bold")
    if not view["started"]:
        page.line("It has not started; `matchlog tournament start` begins play.")


def print_games(view: Json) -> None:
    page, names = Page(), round_names(view)

    def row(game: Json) -> tuple[int | None, str, str | None]:
        notes = [word for word in ("corrected", "simulated") if game[word] and game["status"] != "voided"]
        matches = [each["match"] for each in (game, *game["legs"]) if each["match"]]
        notes += [f"match {match['match']} of {match['session']}" for match in matches]
        return None if game_text.is_bye(game) else game["game"], describe(game), ", ".join(notes) or None

    in_order = sorted(view["games"], key=lambda game: (game["round"], game["bracket"] != "third_place"))
    for title, games in groupby(in_order, lambda game: stage(game | {"group": None}, names)):
        page.table(title, ("Game", "", ""), map(row, games))
    page.table("Voided", ("Game", "", ""), map(row, view["voided"]))
    if not (view["games"] or view["voided"]):
        page.line("There are no such games.")


def _print_trail(page: Page, view: Json) -> None:
    notes = [
        game_text.departure(row["entrant"], row["withdrawn"]) for row in view["entrants"] if row["withdrawn"]
    ]
    byes = {(game["cause"], game["game"]) for game in view["voided"] if game_text.is_bye(game)}
    for each in view["corrections"]:
        voided = [f"game {game}" for game in each["voided"] if (each["version"], game) not in byes]
        notes.append(game_text.correction(each) + (f" Voided: {game_text.listed(voided)}." if voided else ""))
    for line in ["", *notes] if notes else ():
        page.line(line)


def print_competition(name: str, view: Json) -> None:
    from matchlog.cli.tournament.drawing import draw_bracket

    page = Page()
    field = counted(len(view["entrants"]), "entrant")
    page.line(f"{name}: {view['format'].replace('_', ' ')}, {field}{game_text.progress(view)}", "bold")
    if not view["started"]:
        print_entrants(view)
    for group in view["groups"]:
        print_standings(page, f"Group {group['group']}", view, group["standings"])
    drawn = draw_bracket(view, shutil.get_terminal_size((_WIDTH_OF_A_FILE, 0)).columns)
    for line in drawn:
        click.echo(line)
    if view["standings"] and (view["over"] or not drawn):
        print_standings(page, "Standings", view, view["standings"])
    _print_trail(page, view)
    if not view["open"]:
        page.line()
    print_next(page, view)


def print_competitions(views: Json) -> None:
    for index, (name, view) in enumerate(views.items()):
        if index:
            say("")
        print_competition(name, view)
    if not views:
        say("There are no competitions in this session.")


def print_trophies(view: Json) -> None:
    def merit(name: str) -> tuple[float, list[int]]:
        return -view[name]["earnings"], sorted(each["place"] for each in view[name]["trophies"])

    paid = any(cabinet["earnings"] for cabinet in view.values())
    rows = [
        (
            name,
            figure(view[name]["earnings"]) if paid else None,
            ", ".join(f"{each['place']} in {each['competition']}" for each in view[name]["trophies"]),
        )
        for name in sorted(view, key=merit)
    ]
    Page().table("", ("Entrant", "Earnings", "Places"), rows)
    if not rows:
        say("There are no trophies yet.")


PRINTERS = {
    "competition": print_competitions,
    "trophies": print_trophies,
}
