"""`matchlog tournament`: short commands for an organiser, over the same JSON commands."""

import click

from matchlog.cli.tournament import entering, reporting, season, showing


@click.group(commands=[*entering.COMMANDS, *reporting.COMMANDS, *season.COMMANDS, *showing.COMMANDS])
def tournament() -> None:
    """Run a bracket, a league or a Swiss, and correct any result.

    \b
    matchlog tournament create cup --file teams.csv --format double_elimination --start
    matchlog tournament win cup Otters 2-1
    matchlog tournament show cup
    """
