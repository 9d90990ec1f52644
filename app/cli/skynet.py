"""`matchlog skynet`: build a map's net, check it and draw it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import msgspec

from matchlog.cli.options import current_log, db_option, json_option, set_option
from matchlog.cli.output import print_json, say
from matchlog.cli.tables import Page
from matchlog.engine.errors import MatchlogError, quoted
from matchlog.engine.state import Json, plain_data
from matchlog.log import open_log
from matchlog.projections.skynet.display import net_findings, net_summary
from matchlog.projections.skynet.views import FlightView
from matchlog.reports.safe_writing import write_file
from matchlog.session import Session

_OF_THE_NET = ("map", "support", "race", "weighting", "linkRadius", "randomLinkAdjust", "laps")
_OF_FLIGHTS = ("attempts", "deaths", "deadly")


@click.group()
def skynet() -> None:
    """Build, check and draw flight networks.

    Maps are UnrealEd's T3D exports. `matchlog show SESSION flight` and `race` show what happens on a net.
    """


def _map_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in (
        db_option,
        json_option,
        set_option("A setting, such as node_height=128. Can be repeated."),
        click.option(
            "--ini",
            type=click.Path(path_type=Path),
            metavar="FILE",
            help="Default: any SLV2.ini beside the map, in ../System from there, or here.",
        ),
        click.option(
            "--weights",
            type=click.Choice(["path", "straight", "hand"], case_sensitive=False),
            help="Default: hand where the map asks for it, else path. The original's are straight.",
        ),
        click.option(
            "--goal", "goals", multiple=True, metavar="ACTOR", help="In place of the map's. Can be repeated."
        ),
    ):
        function = option(function)
    return function


def _flight(session: Session) -> FlightView:
    return msgspec.convert(session.send({"type": "show", "view": "flight"}).view, FlightView)


def _recorded(name: str) -> FlightView:
    view = msgspec.convert(current_log().session(name).view("flight"), FlightView)
    if not view.built:
        raise MatchlogError(
            "no_net", f"There is no net in {quoted(name)}; `matchlog skynet build` makes one."
        )
    return view


def _find_ini(path: Path) -> Path | None:
    folders = (path.parent, path.absolute().parent.parent / "System", Path())
    return next((file for folder in folders for file in folder.glob("[Ss][Ll][Vv]2.[Ii][Nn][Ii]")), None)


def _commands(path: Path, before: Json | None, options: Json) -> list[Json]:
    from matchlog.skynet import build_net, read_switches

    ini = options["ini"] or _find_ini(path)
    changes = (read_switches(ini) if ini else {}) | options["pairs"]
    settings = (before or {}) | changes
    return [
        {"type": "configure", "system": "skynet", "settings": changes},
        build_net(path, goals=options["goals"], weighting=options["weights"], settings=settings),
    ]


def _rehearsed(commands: list[Json]) -> FlightView:
    """The `flight` view that the commands give in a log of their own."""
    with open_log(None) as log:
        session = log.session("rehearsal")
        for command in commands:
            session.send(command)
        return _flight(session)


def _map_or_session(source: str, options: Json) -> FlightView:
    path = Path(source)
    if path.is_file() or path.suffix.lower() == ".t3d":
        return _rehearsed(_commands(path, None, options))
    view = _recorded(source)
    if any(options.values()):
        raise click.UsageError("--goal, --weights, --ini and --set are for a map; a session's net is built.")
    return view


@skynet.command()
@click.argument("path", metavar="MAP.t3d", type=click.Path(path_type=Path))
@click.option("--session", "name", metavar="NAME", help="Default: the file's name, without .t3d.")
@click.option("--learn-from", metavar="SESSION", help="Start with what bots learnt there on this map.")
@_map_options
def build(path: Path, name: str | None, learn_from: str | None, as_json: bool, **options: Any) -> None:
    """Build a map's net, and record it in a session."""
    session = current_log().session(name or path.stem or str(path))
    taught = _recorded(learn_from) if learn_from else None
    settings = plain_data(_flight(session).settings)
    configure, load = _commands(path, settings, options)
    if taught:
        if (taught.map or load["map"]).lower() != load["map"].lower():
            raise MatchlogError(
                "bad_learning",
                f"{quoted(learn_from or '')} is on the map {taught.map}, not {load['map']}.",
            )
        load["learnt"] = taught.learnt
    # A net that is refused must not leave its settings behind.
    if settings is None:
        _rehearsed([configure, load])
    for command in (configure, load) if settings is None else (load, configure):
        session.send(command)
    view = _flight(session)
    if as_json:
        data = plain_data(view)
        nodes = [{key: node[key] for key in node if key not in _OF_FLIGHTS} for node in data["nodes"]]
        rest = {key: data[key] for key in ("goals", *_OF_THE_NET, "learnt", "findings", "settings")}
        print_json({"session": session.name, "nodes": nodes, **rest})
    else:
        Page().show(net_summary(view))
        say(f"Recorded in the session {session.name}.")


@skynet.command()
@click.argument("source", metavar="MAP.t3d|SESSION")
@_map_options
def check(source: str, as_json: bool, **options: Any) -> None:
    """Name what is wrong with a net, and fail if anything is.

    It finds nodes in walls, nodes with no route, dead ends, overlapping gates and a course that does not
    loop. It writes nothing.
    """
    view = _map_or_session(source, options)
    ok = all(finding.level != "problem" for finding in view.findings)
    if as_json:
        print_json({"ok": ok, "map": view.map, "findings": plain_data(view.findings)})
    else:
        Page().show(net_findings(view))
    if not ok:
        raise click.exceptions.Exit(1)


@skynet.command()
@click.argument("source", metavar="MAP.t3d|SESSION")
@click.argument("out", metavar="OUT.svg", type=click.Path(path_type=Path))
@click.option("--towards", type=click.IntRange(0), default=0, metavar="N", help="The goal to shade by.")
@_map_options
def draw(source: str, out: Path, towards: int, as_json: bool, **options: Any) -> None:
    """Draw nodes and links by weight, with deaths marked."""
    from matchlog.skynet import draw_net

    if out.suffix.lower() != ".svg":
        raise click.UsageError("The drawing's name must end in .svg.")
    write_file(out, draw_net(_map_or_session(source, options), towards).encode())
    if as_json:
        print_json({"file": str(out)})
    else:
        say(f"Wrote {out}.")
