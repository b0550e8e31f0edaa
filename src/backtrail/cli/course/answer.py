"""`backtrail course answer`."""

from importlib.resources import files

import click

from backtrail.cli.output import say
from backtrail.course import EXERCISES


@click.command("answer")
@click.argument("exercise", type=click.Choice(EXERCISES, case_sensitive=False))
def command(exercise: str) -> None:
    """Print the model answer to an exercise: one Python file that runs alone.

    \b
    Example:
      backtrail course answer queens > queens.py
    """
    say((files("backtrail.answers") / f"{exercise}.py").read_text("utf-8"), newline=False)
