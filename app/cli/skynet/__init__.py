import click


@click.group()
def skynet() -> None:
    pass
