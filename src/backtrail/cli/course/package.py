"""`backtrail course package`."""

from pathlib import Path

import click

from backtrail import course
from backtrail.cli.course._assignment import assignment_options
from backtrail.cli.options import output_option
from backtrail.cli.output import note, say
from backtrail.io.writing import atomic_write


@click.command("package")
@output_option("the autograder", "zip", required=True)
@assignment_options
def command(output: Path, exercise: str | None, assignment: str | None) -> None:
    """Make an autograder to upload to Gradescope.

    It holds this copy of Backtrail, and reviews each submission as `course review` does.

    \b
    Examples:
      backtrail course package -o autograder.zip --exercise tentaizu
      backtrail course package -o autograder.zip --assignment week3.toml
    """
    data = course.make_autograder(assignment, exercise)
    with atomic_write(output) as stream:
        stream.write(data)
    chosen = course.as_assignment(assignment, exercise)
    if chosen.exercise:
        points = chosen.max_score(chosen.exercise)
        say(f"Wrote {output}, for {chosen.exercise}. Set the autograder's points to {points:g}.")
    else:
        say(f"Wrote {output}.")
        note("It marks whichever exercise is handed in. Give --exercise to accept only one.")
