import click


@click.command()
def erase() -> None:
    pass


@click.command()
def copy() -> None:
    pass
