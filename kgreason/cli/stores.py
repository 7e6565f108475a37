"""`copy` and `purge`."""

from kgreason.cli.arguments import Commands


def register(commands: Commands) -> None:
    pass
