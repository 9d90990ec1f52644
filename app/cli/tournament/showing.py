"""Looking at competitions, and taking them elsewhere."""

import json
from collections.abc import Iterator
from math import fsum
from pathlib import Path

import click

from matchlog.cli.options import current_log, db_option, json_option
from matchlog.cli.output import print_json, say
from matchlog.cli.tables import Page
from matchlog.cli.tournament import views
from matchlog.cli.tournament.desk import Desk, loosely, subcommand, take_in_rulings
from matchlog.cli.tournament.reporting import solver_called, solver_options
from matchlog.engine.state import Json
from matchlog.reports.safe_writing import as_csv, write_file

_COLUMNS = (
    "place entrant seed played wins draws losses byes points score_for score_against status prize".split()
)


@subcommand("show")
def show(name: str, session: str | None, as_json: bool) -> None:
    """Draw the bracket or the table, and what is to be played."""
    desk = Desk(name, session, as_json)
    if as_json:
        print_json(desk.view)
    else:
        views.print_competition(desk.name, desk.view)


@subcommand("next")
def next_(name: str, session: str | None, as_json: bool) -> None:
    """List the games that can be played now."""
    view = Desk(name, session, as_json).view
    if as_json:
        print_json([game for game in view["games"] if game["status"] == "open"])
    else:
        views.print_next(Page(), view)


@subcommand("games")
@click.option("--round", type=int, help="Only this round.")
@click.option("--entrant", help="Only this entrant's.")
def games(name: str, session: str | None, round: int | None, entrant: str | None, as_json: bool) -> None:
    """List the games by round, and those that were voided."""
    desk = Desk(name, session, as_json)
    entrant = entrant and desk.entrant(entrant)
    chosen = {
        key: [
            game
            for game in desk.view[key]
            if round in (None, game["round"]) and entrant in (None, *game["sides"])
        ]
        for key in ("games", "voided")
    }
    if as_json:
        print_json(chosen)
    else:
        views.print_games(desk.view | chosen)


@subcommand("standings")
@click.option("--place", type=click.IntRange(1), help="Only who is at this place, or tied across it.")
def standings(name: str, session: str | None, place: int | None, as_json: bool) -> None:
    """Show places, records and prizes."""
    view = Desk(name, session, as_json).view
    rows = view["standings"]
    if place:
        rows = [row for at in rows[place - 1 : place] for row in rows if row["place"] == at["place"]]
    if as_json:
        print_json(rows)
    elif rows:
        views.print_standings(Page(), "" if view["over"] else "So far", view, rows)
    else:
        say(f"Nobody is at place {place}." if view["started"] else "It has not started.")


@subcommand("odds")
@click.option("--runs", type=click.IntRange(1, 10**6), default=1000, show_default=True)
@solver_options
def odds(name: str, session: str | None, runs: int, solver: str | None, seed: str, as_json: bool) -> None:
    """Simulate the rest many times, for each entrant's chances. It writes nothing."""
    from matchlog import competition

    desk = Desk(name, session, as_json)
    rows = competition.odds(desk.session, desk.name, solver_called(solver), runs=runs, seed=seed)
    if as_json:
        print_json(rows)
        return
    basis = "ratings" if any(row["rating"] is not None for row in desk.view["entrants"]) else "seeds alone"
    cells = [
        (
            row["entrant"],
            *(None if row[key] is None else f"{row[key]:6.1%}" for key in ("win", "qualify")),
            row["mean_place"],
            row["prize"] if desk.view["options"]["prizes"] else None,
        )
        for row in rows
    ]
    title = f"In {runs:,} runs" + ("" if solver == "coin_flip" else f", going by {basis}")
    Page().table(title, ("Entrant", "First", "Qualifies", "Mean place", "Mean prize"), cells)


@subcommand("export")
@click.argument("out", type=click.Path(path_type=Path))
def export(name: str, session: str | None, out: Path, as_json: bool) -> None:
    """Write the bracket or the standings to a file.

    OUT is a .json for brackets-viewer, or a .csv of the standings.
    """
    from matchlog.competition import brackets_viewer

    if out.suffix.lower() not in (".json", ".csv"):
        raise click.UsageError("OUT must end in .json or .csv.")
    desk = Desk(name, session, as_json)
    if out.suffix.lower() == ".json":
        data = json.dumps(brackets_viewer(desk.session, desk.name), indent=1).encode()
    else:
        data = as_csv([_COLUMNS, *(map(row.get, _COLUMNS) for row in desk.view["standings"])])
    write_file(out, data)
    if as_json:
        print_json({"competition": desk.name, "path": str(out)})
    else:
        say(f"Wrote {out}.")


def _in_every_session(view: str) -> Iterator[tuple[str, str, Json]]:
    log = current_log()
    for session in (log.session(each["session"]) for each in log.sessions()):
        for name, competition in session.view("competition").items():
            take_in_rulings(log, session, name, competition)
        for name, part in session.view(view).items():
            yield session.name, name, part


@click.command("list")
@json_option
@db_option
def list_(as_json: bool) -> None:
    """List the log's competitions."""
    rows = [
        {"competition": name, "session": session, "format": view["format"], "entrants": len(view["entrants"])}
        | {"state": "over" if view["over"] else "running" if view["started"] else "not started"}
        for session, name, view in _in_every_session("competition")
    ]
    if as_json:
        print_json(rows)
    elif rows:
        Page().table("", [heading.capitalize() for heading in rows[0]], [list(row.values()) for row in rows])
    else:
        say("There are no competitions; `matchlog tournament create` makes one.")


@click.command()
@click.argument("entrant", required=False)
@json_option
@db_option
def trophies(entrant: str | None, as_json: bool) -> None:
    """Show places and earnings over all finished competitions."""
    won: dict[str, list[Json]] = {}
    for session, name, cabinet in _in_every_session("trophies"):
        if entrant is None or loosely(entrant) == loosely(name):
            won.setdefault(name, []).extend(each | {"session": session} for each in cabinet["trophies"])
    view = {
        name: {"trophies": all, "earnings": fsum(each["prize"] for each in all)} for name, all in won.items()
    }
    (print_json if as_json else views.print_trophies)(view)


COMMANDS = (show, next_, games, standings, odds, export, list_, trophies)
