"""`matchlog rotation`: short commands for a host, over the same JSON commands."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import click
import msgspec

from matchlog.cli.options import current_log, db_option, json_option, set_option
from matchlog.cli.output import complain, print_json, say
from matchlog.cli.views import print_view
from matchlog.engine.errors import MatchlogError, Refusal, quoted
from matchlog.engine.state import Json
from matchlog.engine.words import counted
from matchlog.projections.rotation.fights import Result
from matchlog.projections.rotation.view import RotationView
from matchlog.session import Session

_step_option = click.option("--step", type=float, help="The rating step of this fight alone.")
_reason_option = click.option("--reason", help="Why, for the audit.")
_by_option = click.option("--by", help="Who decided, for the audit.")


@click.group()
def rotation() -> None:
    """Run a duel ring or a pit from the terminal.

    Start it, join the players, then take turns with next and win.
    """


def _subcommand(name: str) -> Callable[[Callable[..., None]], click.Command]:
    return lambda function: rotation.command(name)(
        click.argument("session")(json_option(db_option(function)))
    )


def _view(session: Session) -> RotationView:
    return msgspec.convert(session.send({"type": "show", "view": "rotation"}).view, RotationView)


def _ring(name: str) -> Session:
    """A mistyped name must not open a new session."""
    session = current_log().session(name)
    view = _view(session)
    if view.settings is None and not (view.duels_counted or view.duels_to_rule):
        raise MatchlogError(
            "system_off", f"There is no ring in {quoted(name)}; `matchlog rotation start` makes one."
        )
    return session


def _send(session: Session, commands: Sequence[Json], as_json: bool) -> None:
    replies = session.send_batch(commands, clock=True)
    events = [event for reply in replies if not isinstance(reply, Refusal) for event in reply.events or ()]
    refusals = [reply for reply in replies if isinstance(reply, Refusal)]
    if as_json:
        why = {"code": refusals[0].code, "message": refusals[0].message} if refusals else {}
        print_json({"ok": not refusals, **why, "version": session.version, "events": events})
    elif events:
        _announce(events, _view(session))
    elif not refusals:
        say("That is already so.")
    for refusal in refusals:
        complain(refusal.message)
    if refusals:
        raise click.exceptions.Exit(1)


def _announce(events: Iterable[Json], view: RotationView) -> None:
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
                say(f"Fight {event['fight']}: {msgspec.convert(event, Result).in_words(sides)}.")
            case "fight_voided":
                say(f"Fight {event['fight']} is void.")
            case "fight_corrected":
                later = len(event["changes"]) - 1
                also = f", and the points of {counted(later, 'later fight')} with it" if later else ""
                say(f"Fight {event['fight']} is corrected{also}.")


def _account(view: RotationView, typed: str) -> str:
    """A host sees names, while commands take accounts."""
    if typed in view.standings:
        return typed
    named = [
        key
        for key, row in view.standings.items()
        if typed.casefold() in (key.casefold(), row.name.casefold())
    ]
    if len(named) > 1:
        raise MatchlogError(
            "ambiguous_player", f"{quoted(typed)} could be any of {', '.join(named)}: give the account."
        )
    return named[0] if named else typed


def _side(view: RotationView, sides: Sequence[Sequence[str]], typed: str) -> int:
    account = _account(view, typed)
    by_fighter = [side for side, fighters in enumerate(sides) if account in fighters]
    by_number = [int(typed)] if typed in ("0", "1") else []
    if len({*by_fighter, *by_number}) == 1:
        return (by_fighter or by_number)[0]
    problem = (
        "is both a side and a fighter on the other one"
        if by_fighter
        else "is neither a fighter nor side 0 or 1"
    )
    raise MatchlogError("unknown_winner", f"{quoted(typed)} {problem}.")


@_subcommand("start")
@click.option("--size", type=int, help="Players on each side.  [default: 1]")
@click.option("--heroes", metavar="A,B,...", help="Heroes to share out evenly.")
@set_option("Any other setting.")
def start(session: str, size: int | None, heroes: str | None, pairs: Json, as_json: bool) -> None:
    """Open a ring, or change its settings."""
    if size is not None:
        pairs["size"] = size
    if heroes is not None:
        pairs["heroes"] = [hero.strip() for hero in heroes.split(",") if hero.strip()]
    _send(
        current_log().session(session),
        [{"type": "configure", "system": "rotation", "settings": pairs}],
        as_json,
    )


def _add_player_command(name: str, kind: str, description: str) -> None:
    def run(session: str, players: tuple[str, ...], as_json: bool) -> None:
        ring = _ring(session)
        view = _view(ring)
        _send(ring, [{"type": kind, "player": _account(view, player)} for player in players], as_json)

    run.__doc__ = description
    _subcommand(name)(click.argument("players", nargs=-1, required=True)(run))


_add_player_command("join", "join", "Add players to the back of the line.")
_add_player_command("leave", "leave", "Take players out. Their records are kept.")
_add_player_command("sit-out", "sit_out", "Let idle players skip their turns.")
_add_player_command("sit-in", "sit_in", "Bring players who sat out back into the line.")


@_subcommand("next")
@click.option("--size", type=int, help="Players on each side, for this fight alone.")
def next_(session: str, size: int | None, as_json: bool) -> None:
    """Seat the next fight."""
    _send(_ring(session), [{"type": "seat_fight", "size": size}], as_json)


@_subcommand("win")
@click.argument("winner")
@_step_option
def win(session: str, winner: str, step: float | None, as_json: bool) -> None:
    """Settle the fight. WINNER is one of the winners, or side 0 or 1."""
    ring = _ring(session)
    view = _view(ring)
    side = _side(view, view.fight, winner) if view.fight else 0
    _send(ring, [{"type": "settle_fight", "winner": side, "step": step}], as_json)


@_subcommand("draw")
@_step_option
def draw(session: str, step: float | None, as_json: bool) -> None:
    """Settle the fight as a draw."""
    _send(_ring(session), [{"type": "settle_fight", "winner": None, "step": step}], as_json)


@_subcommand("void")
@_by_option
@_reason_option
def void(session: str, by: str | None, reason: str | None, as_json: bool) -> None:
    """Call off the running fight, and give its fighters their turn back."""
    _send(_ring(session), [{"type": "void_fight", "by": by, "reason": reason}], as_json)


@_subcommand("correct")
@click.argument("fight", type=int)
@click.option("--winner", help="One of the real winners, or side 0 or 1.")
@click.option("--draw", is_flag=True, help="It was a draw.")
@click.option("--void", is_flag=True, help="It does not count.")
@_step_option
@_by_option
@_reason_option
def correct(session: str, fight: int, winner: str | None, draw: bool, as_json: bool, **fields: Any) -> None:
    """Change an earlier fight's result, and recompute the ratings since."""
    if (winner is not None) + draw + fields["void"] > 1:
        raise click.UsageError("Give only one of --winner, --draw and --void.")
    ring, command = _ring(session), {"type": "correct_fight", "fight": fight, **fields}
    if draw:
        command["winner"] = None
    elif winner is not None:
        seated = next(
            (event for event in ring.events(types=["fight_seated"]) if event["fight"] == fight), None
        )
        command["winner"] = _side(_view(ring), seated["sides"], winner) if seated else 0
    _send(ring, [command], as_json)


@_subcommand("status")
def status(session: str, as_json: bool) -> None:
    """Show the fight, the line and the standings."""
    ring = _ring(session)
    print_view(ring, "rotation", ring.view("rotation"), as_json)


@_subcommand("board")
@click.option("--viewer", help="A player who is always shown.")
@click.option("--rows", type=click.IntRange(0), help="The number of rows.")
def board(session: str, viewer: str | None, rows: int | None, as_json: bool) -> None:
    """Show the leaderboard."""
    ring = _ring(session)
    options = {"viewer": viewer and _account(_view(ring), viewer), "rows": rows}
    print_view(ring, "leaderboard", ring.view("leaderboard", options=options), as_json)
