"""`matchlog simulate`."""

import sys

import click

from matchlog.cli.options import current_log, db_option, json_option
from matchlog.cli.output import print_json, say
from matchlog.engine.words import counted


@click.command()
@click.option("--seed", type=int, default=1, show_default=True, help="The same seed gives the same session.")
@click.option(
    "--events", type=click.IntRange(min=1), default=2000, show_default=True, help="How many it will have."
)
@click.option("--session", help="The new session's name. Default: simulated-SEED.")
@json_option
@db_option
def simulate(seed: int, events: int, session: str | None, as_json: bool) -> None:
    """Make up an evening that uses every system.

    It has team matches under the balancer, duels in rotation, a cup, a race, bots' flights and a
    level with a performance score. From 2,000 events on, every view has something to show.
    """
    name = f"simulated-{seed}" if session is None else session
    hidden = events < 50_000 or not sys.stderr.isatty()
    with click.progressbar(length=events, label="Simulating", file=sys.stderr, hidden=hidden) as bar:
        result = current_log().simulate(
            name, seed=seed, events=events, progress=lambda done, _: bar.update(done - bar.pos)
        )
    if as_json:
        print_json(result)
    else:
        say(f"Simulated {counted(result['events'], 'event')} in session {name}.")
        say(f"Head: {result['head']}")
