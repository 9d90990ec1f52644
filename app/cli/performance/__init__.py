"""`matchlog performance`: why a score is what it is, and how it moved."""

from functools import partial
from math import isnan

import click

from matchlog.cli.options import COUNT, current_log, db_option, json_option, parse_time
from matchlog.cli.output import print_json
from matchlog.cli.performance import over_time
from matchlog.cli.views import print_view
from matchlog.engine.errors import MatchlogError, quoted
from matchlog.queries.series import sampled
from matchlog.session import Session

_time_option = partial(click.option, metavar="MM:SS", callback=parse_time)


@click.group()
def performance() -> None:
    """Explain the players' performance scores.

    They work on imported matches too. `matchlog show SESSION performance` gives the overview.
    """


def _account(session: Session, typed: str | None) -> str | None:
    """The account of a player who is given by account or name, as `events --player` finds people."""
    if typed is None:
        return None
    joins = session.events(types=["player_joined"], player=typed)
    accounts: list[str] = list(dict.fromkeys(event["player"] for event in joins))
    if len(accounts) > 1:
        raise MatchlogError(
            "ambiguous_player", f"{quoted(typed)} could be any of {', '.join(accounts)}: give the account."
        )
    return accounts[0]


def _span(session: Session, match: int | None) -> tuple[int, int]:
    if match is None:
        return 0, next(session.events(after=session.version - 1))["at_ms"]
    times = [event["at_ms"] for event in session.events(match=match)]
    return times[0], times[-1]


@performance.command()
@click.argument("session")
@click.argument("player", required=False)
@click.option("--version", type=COUNT, metavar="N", help="As it stood after this event.")
@_time_option("--at", "at_ms", help="As it stood at this session time.")
@json_option
@db_option
def breakdown(
    session: str, player: str | None, version: int | None, at_ms: int | None, as_json: bool
) -> None:
    """Show each modifier, and the reason for it.

    PLAYER is an account or a name. Without one, everybody is shown.
    """
    if version is not None and at_ms is not None:
        raise click.UsageError("Give --version or --at, not both.")
    opened = current_log().session(session)
    options = {"player": _account(opened, player), "breakdown": True}
    view = opened.view("performance", version=version, at_ms=at_ms, options=options)
    print_view(opened, "performance", view, as_json)


@performance.command()
@click.argument("session")
@click.argument("player", required=False)
@click.option(
    "--match", type=click.IntRange(1), metavar="N", help="From this match's first event to its last."
)
@_time_option("--from", "from_ms", help="The first moment.  [default: 0:00]")
@_time_option("--to", "to_ms", help="The last moment.  [default: the last event]")
@click.option(
    "--every",
    type=click.FloatRange(0.001, 10**9),
    metavar="SECONDS",
    help="The step.  [default: 1, or more for over ten minutes]",
)
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@json_option
@db_option
def series(
    session: str,
    player: str | None,
    match: int | None,
    from_ms: int | None,
    to_ms: int | None,
    every: float | None,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Show the total and the modifiers over time.

    PLAYER is an account or a name. Without one, everybody is shown.
    """
    if as_csv and as_json:
        raise click.UsageError("Give --csv or --json, not both.")
    if every is not None and isnan(every):
        raise click.BadParameter("nan is not a number of seconds.", param_hint="--every")
    opened = current_log().session(session)
    first_ms, last_ms = _span(opened, match)
    from_ms = first_ms if from_ms is None else from_ms
    to_ms = max(from_ms, last_ms) if to_ms is None else to_ms
    if to_ms < from_ms:
        raise click.UsageError("--to is before --from.")
    every_ms = None if every is None else round(1000 * every)
    options = {"player": account} if (account := _account(opened, player)) else None
    report = {"session": opened.name} | sampled(
        lambda at_ms: opened.view("performance", at_ms=at_ms, options=options), from_ms, to_ms, every_ms
    )
    if as_json:
        print_json(report)
    elif as_csv:
        over_time.print_csv(report)
    else:
        over_time.print_sparklines(report)
