"""`backtrail site`."""

from pathlib import Path

import click

from backtrail.cli.output import say
from backtrail.cli.progress import working


@click.command("site")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    required=True,
    help="Write the files here. Only those of an earlier build are replaced.",
)
@click.option("--assignment", metavar="FILE", help="Set your own variant of an exercise.")
@click.option("--model-answers", is_flag=True, help="Offer the model answers on the Course tab.")
def command(output: Path, assignment: str | None, model_answers: bool) -> None:
    """Write the page as static files, for a class to open with nothing installed.

    Python runs in the browser there. The first build fetches it, with npm and pip.

    \b
    Examples:
      backtrail site -o public
      backtrail site -o public --assignment week3.toml --model-answers
    """
    from backtrail import course
    from backtrail.web.site import write_site

    as_set = course.as_assignment(assignment)
    with working("Building the site") as budget:
        size = write_site(output, as_set, budget, model_answers=model_answers)
    say(f"Wrote the site to {output} ({size / 1e6:.0f} MB). Put it on any web space, or try it:")
    say(f'  python -m http.server --bind 127.0.0.1 --directory "{output}"')
