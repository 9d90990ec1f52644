import click


@click.group()
def tournament() -> None:
    pass
