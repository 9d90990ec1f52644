"""Taking results, from a person, a match or a solver."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from matchlog.cli.output import print_json, say
from matchlog.cli.tournament.desk import Desk, subcommand, why_options
from matchlog.cli.tournament.game_text import ending, listed
from matchlog.engine.errors import MatchlogError, quoted
from matchlog.engine.state import Json

if TYPE_CHECKING:
    from matchlog.competition.solvers import Solver

_SCORE = re.compile(r"(-?\d{1,12}(?:\.\d+)?) *[-:\u2013] *(-?\d{1,12}(?:\.\d+)?)", re.ASCII)
_SOLVERS = ("better_wins", "bradley_terry", "coin_flip", "logistic")
_OPTION_FOR = {"unknown_match": "--match", "unclear_sides": "--side SIDE=ENTRANT"}


def _parse_score(context: click.Context, parameter: click.Parameter, value: str | None) -> list[float] | None:
    if value is None:
        return None
    if (found := _SCORE.fullmatch(value.strip())) is None:
        raise click.BadParameter(f"{value!r} is not a score such as 2-1; put a name with spaces in quotes.")
    return [float(part) if "." in part else int(part) for part in found.groups()]


_score_argument = click.argument("score", required=False, callback=_parse_score)
_game_option = click.option("--game", type=int, help="Its number.  [default: the entrant's open game]")
_leg_option = click.option("--leg", is_flag=True, help="It is one leg of a series, not the whole of it.")


def solver_options(function: Callable[..., None]) -> Callable[..., None]:
    solver = click.option(
        "--solver",
        type=click.Choice(_SOLVERS),
        help="Default: logistic on ratings, or bradley_terry on seeds.",
    )
    return solver(click.option("--seed", default="0", help="The same seed gives the same results.")(function))


def solver_called(name: str | None) -> "Solver | None":
    from matchlog.competition import solvers

    return getattr(solvers, name)() if name else None


def _game(desk: Desk, entrants: Sequence[str], number: int | None) -> Json:
    """A number that names no game of theirs is passed on, for the rules to say why."""
    games: list[Json] = [game for game in desk.view["games"] if set(entrants) <= set(game["sides"])]
    if number is not None:
        named = next((game for game in desk.view["games"] if game["game"] == number), None)
        if named and named not in games and named["status"] != "bye":
            raise MatchlogError(
                "not_in_game", f"Game {number} is {' against '.join(map(quoted, named['sides']))}."
            )
        return named or {"game": number, "sides": []}
    unplayed = [game for game in games if game["status"] in ("open", "scheduled")]
    if unplayed and unplayed[0]["status"] == "open":
        return unplayed[0]
    if not desk.view["started"]:
        raise MatchlogError("not_started", f"The competition {quoted(desk.name)} has not started yet.")
    hint = ""
    if unplayed:
        hint = f"; give --game {unplayed[0]['game']} to play out of turn"
    elif played := [game["game"] for game in games if game["status"] == "played"]:
        hint = f"; to change their last result, use `correct` on game {played[-1]}"
    raise MatchlogError(
        "no_open_game", f"There is no open game of {listed(list(map(quoted, entrants)))}{hint}."
    )


def _report(desk: Desk, game: Json, winner: str | None, leg: bool, **fields: Any) -> None:
    desk.send(
        desk.command("report_leg" if leg else "report_result", game=game["game"], winner=winner, **fields)
    )


@subcommand("win")
@click.argument("winner")
@_score_argument
@_game_option
@_leg_option
def win(name: str, session: str | None, winner: str, game: int | None, as_json: bool, **fields: Any) -> None:
    """Report a win, as in: win cup Otters 2-1

    It settles WINNER's open game. SCORE has the winner's points first.
    """
    desk = Desk(name, session, as_json)
    winner = desk.entrant(winner)
    _report(desk, _game(desk, [winner], game), winner, **fields)


@subcommand("draw")
@click.argument("entrant")
@_score_argument
@_game_option
@_leg_option
def draw(
    name: str, session: str | None, entrant: str, game: int | None, as_json: bool, **fields: Any
) -> None:
    """Report that ENTRANT's open game was drawn."""
    desk = Desk(name, session, as_json)
    _report(desk, _game(desk, [desk.entrant(entrant)], game), None, **fields)


@subcommand("forfeit")
@click.argument("absent", nargs=-1, required=True)
@_game_option
@_leg_option
def forfeit(
    name: str, session: str | None, absent: Sequence[str], game: int | None, leg: bool, as_json: bool
) -> None:
    """Report a no-show for one game. Name both sides if neither came."""
    desk = Desk(name, session, as_json)
    absent = list(map(desk.entrant, absent))
    found = _game(desk, absent, game)
    _report(
        desk, found, next((side for side in found["sides"] if side not in absent), None), leg, forfeit=True
    )


@subcommand("correct")
@click.argument("game", type=int)
@click.argument("winner", required=False)
@_score_argument
@click.option("--draw", is_flag=True, help="It was a draw.")
@click.option("--forfeit", is_flag=True, help="The loser did not come or, with no WINNER, neither did.")
@click.option("--void", is_flag=True, help="Take the result back, so that the game is open again.")
@click.option("--leg", type=int, help="Correct only this leg of a series.")
@why_options
def correct(
    name: str, session: str | None, winner: str | None, draw: bool, as_json: bool, **fields: Any
) -> None:
    """Change a result, as in: correct cup 3 Otters 2-1

    Later games whose entrants change are voided, and the rest stand.
    """
    if draw and winner and _SCORE.fullmatch(winner):
        winner, fields["score"] = None, _parse_score(click.get_current_context(), correct.params[0], winner)
    if bool(winner or fields["forfeit"]) + draw + fields["void"] != 1:
        raise click.UsageError("Give one of a WINNER, --forfeit, --draw and --void.")
    desk = Desk(name, session, as_json)
    if not fields["void"]:
        fields["winner"] = winner and desk.entrant(winner)
    desk.send(desk.command("correct_result", **fields))


@subcommand("import")
@click.argument("source")
@click.option("--match", type=int, help="Its number in the audit, if there are several.")
@click.option("--game", type=int, help="The game that it settles.  [default: the one between its sides]")
@click.option(
    "--side", "sides", multiple=True, metavar="SIDE=ENTRANT", help="Who a side is, as in red=Otters."
)
def import_(
    name: str, session: str | None, source: str, sides: Sequence[str], as_json: bool, **which: Any
) -> None:
    """Take a result from a match. SOURCE is a session, or a server log to import."""
    from matchlog.competition import report_match

    if not all("=" in each for each in sides):
        raise click.UsageError("--side takes SIDE=ENTRANT, as in red=Otters.")
    desk = Desk(name, session, as_json)
    who = {side: desk.entrant(entrant) for side, _, entrant in (each.partition("=") for each in sides)}
    if Path(source).is_file():
        source = desk.log.import_file(source)["session"]
    try:
        reply = report_match(
            desk.session, desk.name, desk.log.session(source), sides=who, clock=True, **which
        )
    except MatchlogError as error:
        if option := _OPTION_FOR.get(error.code):
            raise MatchlogError(error.code, f"{error.message.removesuffix('.')} (use {option}).") from error
        raise
    desk.tell([reply])


@subcommand("pair")
@click.argument("entrants", nargs=-1)
def pair(name: str, session: str | None, entrants: Sequence[str], as_json: bool) -> None:
    """Pair the waiting round, with the option own_pairing.

    Neighbours among ENTRANTS play, and - is a bye. With none, the format's own rule pairs them.
    """
    from matchlog import competition

    desk = Desk(name, session, as_json)
    if not entrants and (reply := competition.pair(desk.session, desk.name)):
        desk.tell([reply])
        return
    sides = [None if each == "-" else desk.entrant(each) for each in entrants] + [None]
    desk.send(desk.command("pair_round", pairs=list(zip(sides[::2], sides[1::2], strict=False))))


@subcommand("simulate")
@solver_options
@click.option("--yes", is_flag=True, help="Do not ask first.")
def simulate(name: str, session: str | None, solver: str | None, seed: str, yes: bool, as_json: bool) -> None:
    """Let a solver play all that is left, into the log. To write nothing, see odds."""
    from matchlog.competition import play

    desk = Desk(name, session, as_json)
    if not yes:
        click.confirm("This writes made-up results for every game that is left. Go on?", abort=True, err=True)
    play(desk.session, desk.name, solver_called(solver), seed=seed)
    desk.refresh()
    if as_json:
        print_json(desk.view["standings"])
    else:
        say(ending(desk.view))


COMMANDS = (win, draw, forfeit, correct, import_, pair, simulate)
