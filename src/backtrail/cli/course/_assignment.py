"""The options that say what was set."""

import click

from backtrail import course
from backtrail.cli.options import F


def assignment_options(command: F) -> F:
    exercise = click.option(
        "--exercise",
        type=click.Choice(course.EXERCISES, case_sensitive=False),
        help="The exercise that was set. Any other scores nothing.",
    )
    assignment = click.option(
        "--assignment", metavar="FILE", help="Your own size, names and points, as TOML."
    )
    return exercise(assignment(command))
