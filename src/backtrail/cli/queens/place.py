"""`backtrail queens place`"""

import json
from pathlib import Path

import click

from backtrail import queens
from backtrail.cli.options import json_option, seed_option, timeout_option
from backtrail.cli.output import Status, finish, say, say_json
from backtrail.cli.progress import working
from backtrail.cli.queens._boards import MAX_PRINTED, solution_option, solution_text, write_solution
from backtrail.core.checks import seed_or_random
from backtrail.core.words import plural


@click.command("place")
@click.argument("n", type=int)
@seed_option
@click.option("--closed-form", is_flag=True, help="Give the formula's solution, not a random one.")
@timeout_option
@json_option
@solution_option
def command(
    n: int,
    seed: int | None,
    closed_form: bool,
    timeout: float | None,
    as_json: bool,
    output: Path | None,
) -> None:
    """Place N queens, up to 100,000,000, so that none attacks another.

    Text gives the row of each column's queen, counted from 1. A .npy file and JSON count from 0.
    With -o, the rows go to the file alone.

    \b
    Examples:
      backtrail queens place 8 --seed 1
      backtrail queens place 10000000 -o queens.npy
    """
    if not closed_form:
        seed = seed_or_random(seed)  # Drawn here, so that JSON can report it.
    with working("Placing queens", timeout) as budget:
        rows = queens.place(n, seed, closed_form=closed_form, budget=budget)
    record = {"n": n, "status": "none" if rows is None else "solved", "seed": seed}
    if rows is None:
        if as_json:
            say_json(record | {"rows": None})
        else:
            say(f"There is no solution for N={n}.")
        finish(Status.ANSWERED_NO)
    elif output:
        write_solution(rows, output, plural(n, "queen"))
        if as_json:
            say_json(record | {"file": str(output)})
        else:
            say(f"Wrote {plural(n, 'queen')} to {output}.")
    elif as_json:
        _stream(rows, json.dumps(record)[:-1] + ', "rows": [', b",", "]}", first=0)
    elif n > MAX_PRINTED:
        _stream(rows, "", b" ", "", first=1)
    else:
        say(solution_text(rows.tolist()))


def _stream(
    rows: "queens.RowArray", opening: str, separator: bytes, ending: str, *, first: int
) -> None:
    """Print the rows on one line, without ever holding all its text."""
    say(opening, newline=False)
    for chunk in queens.number_chunks(rows, separator, first=first):
        say(chunk, newline=False)
    say(ending)
