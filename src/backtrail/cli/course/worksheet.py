"""`backtrail course worksheet`."""

from pathlib import Path

import click

from backtrail import course, tentaizu
from backtrail.cli.options import json_option, output_option, seed_option, timeout_option
from backtrail.cli.output import note, say, say_json
from backtrail.cli.progress import working
from backtrail.core.errors import InputError
from backtrail.core.words import plural, visible
from backtrail.io.writing import atomic_write, output_format, reserve, reserve_companion


@click.command("worksheet")
@click.argument("roster", required=False)
@output_option("the sheets", "pdf", required=True)
@click.option(
    "--key",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write the key as .pdf. Without it, sheets.pdf has its key in sheets-key.pdf.",
)
@click.option("--count", type=int, metavar="N", help="Numbered sheets, in place of a roster.")
@click.option(
    "--grade",
    type=click.Choice(tentaizu.GRADES, case_sensitive=False),
    default="medium",
    show_default=True,
    help="The Tentaizu's grade.",
)
@click.option("--title", default="Recursion and search", show_default=True, help="On each page.")
@click.option(
    "--paper",
    type=click.Choice(["A4", "Letter"], case_sensitive=False),
    default="A4",
    show_default=True,
    metavar="A4|Letter",
    help="The size of the pages.",
)
@json_option
@seed_option
@timeout_option
def command(
    roster: str | None,
    output: Path,
    key: Path | None,
    count: int | None,
    grade: str,
    title: str,
    paper: str,
    as_json: bool,
    seed: int | None,
    timeout: float | None,
) -> None:
    """Make a sheet of her own for each student, and a separate key.

    ROSTER is a CSV file as a spreadsheet saves it, or has one name a line. A sheet has a Tentaizu,
    states to judge, attacking pairs to count, and a hill-climbing move. With the same seed, a
    student keeps her sheet whoever joins or leaves the class.

    \b
    Examples:
      backtrail course worksheet class.csv --seed 7 -o week3.pdf
      backtrail course worksheet --count 30 --grade hard -o sheets.pdf --key key.pdf
    """
    students = roster if count is None else count
    if students is None or (roster and count is not None):
        raise InputError("Give either a roster, or a number of sheets with --count.")
    if key:
        output_format(key, ["pdf"])
        reserve(key)
    else:
        key = output.with_stem(f"{output.stem}-key")
        reserve_companion(key, output, course.is_key_of, "key")
    with working("Making the worksheets", timeout) as budget:
        handout = course.make_worksheets(
            students, seed, grade=grade, title=title, paper=paper, budget=budget
        )
    with atomic_write(output) as sheets_file, atomic_write(key) as key_file:
        sheets_file.write(handout.sheets)
        key_file.write(handout.key)
    for remark in handout.notes:
        note(visible(remark))
    records = handout.to_json()
    for record in records if as_json else ():
        say_json(record)
    (note if as_json else say)(
        f"Wrote {output} ({plural(len(records), 'sheet')}) and {key}, with seed {handout.seed}."
    )
