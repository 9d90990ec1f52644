import click


@click.group()
def performance() -> None:
    pass
