"""The options that say what was set, and how the code is run."""

import click

from backtrail import course
from backtrail.cli.options import F

sandbox_option = click.option(
    "--no-sandbox", is_flag=True, help="Run the code with your own rights and libraries."
)


def assignment_options(command: F) -> F:
    exercise = click.option(
        "--exercise",
        type=click.Choice(course.EXERCISES, case_sensitive=False),
        help="The exercise that was set. The code is taken for no other.",
    )
    assignment = click.option(
        "--assignment", metavar="FILE", help="Your own size, names and points, as TOML."
    )
    return exercise(assignment(command))
