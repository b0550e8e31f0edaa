"""`backtrail course trace`."""

from pathlib import Path

import click

from backtrail import course, tentaizu
from backtrail.cli.course._assignment import assignment_options, sandbox_option
from backtrail.cli.options import json_option, output_option, seed_option, timeout_option
from backtrail.cli.output import Status, finish, say, say_json
from backtrail.cli.progress import working
from backtrail.core.budget import Budget
from backtrail.core.errors import InputError
from backtrail.core.trees import DEFAULT_BOXES, DEFAULT_LINES, MAX_BOXES, TREE_FORMATS
from backtrail.io.text import read_text, source_name
from backtrail.io.writing import atomic_write, output_format

FORMATS = (*TREE_FORMATS, "txt")
STATUSES = {"returned": Status.ANSWERED, "stopped": Status.LIMIT_REACHED}


@click.command("trace")
@click.argument("file")
@click.argument("argv", nargs=-1, metavar="[-- ARGUMENT...]")
@click.option("--call", metavar="CODE", help='Trace this call, such as "fib(5)".')
@click.option("--board", metavar="FILE", help="Give a Tentaizu solver this board.")
@click.option(
    "--input", "typed", metavar="TEXT", multiple=True, help="Answer input(). Repeat this for more."
)
@click.option("--all-calls", is_flag=True, help="Show the functions that do not recurse too.")
@click.option(
    "--nodes",
    type=click.IntRange(min=1),
    metavar="K",
    help=f"Fold the tree to about K calls. Default: {DEFAULT_LINES} in text, {DEFAULT_BOXES} in a "
    f"picture, which takes up to {MAX_BOXES}.",
)
@click.option(
    "--seconds",
    type=float,
    default=20,
    metavar="S",
    help="Stop the code after this much processor time, and show the tree so far. Default: 20.",
)
@assignment_options
@sandbox_option
@seed_option
@json_option
@output_option("the tree, or an animation of the stack,", *FORMATS)
@timeout_option
def command(
    file: str,
    argv: tuple[str, ...],
    call: str | None,
    board: str | None,
    typed: tuple[str, ...],
    all_calls: bool,
    nodes: int | None,
    seconds: float,
    exercise: str | None,
    assignment: str | None,
    no_sandbox: bool,
    seed: int | None,
    as_json: bool,
    output: Path | None,
    timeout: float | None,
) -> None:
    """Show the tree of calls that a recursion makes.

    FILE is a .py file or a notebook, unchanged; or `tentaizu` or `jigsaw`, for that model answer.
    A Tentaizu solver gets the assignment's board, a jigsaw is solved, and any other file runs as
    a script, with the ARGUMENTs in sys.argv. The code runs in a sandbox.

    Exit status: 0 it returned, 1 it raised an exception or overflowed the stack, 3 it was stopped.

    \b
    Examples:
      backtrail course trace tentaizu -o tree.svg
      backtrail course trace homework.py --call "fib(5)" -o stack.gif
    """
    whole, rows = Budget(timeout), None if board is None else _one_board(board)
    with working("Tracing", whole) as budget:
        trace = course.trace_file(
            file,
            call,
            board=rows,
            typed=typed,
            argv=argv,
            assignment=course.as_assignment(assignment, exercise),
            all_calls=all_calls,
            seed=seed,
            seconds=seconds,
            sandbox=not no_sandbox,
            budget=budget,
        )
    text = trace.text(nodes)
    if as_json:
        say_json(trace.to_json())
    else:
        say(text)
    if output and output_format(output, FORMATS) == "txt":
        with atomic_write(output) as stream:
            stream.write(f"{text}\n".encode())
    elif output:
        with working("Drawing", whole) as budget:
            trace.save(output, budget, nodes)
    finish(STATUSES.get(trace.status, Status.ANSWERED_NO))


def _one_board(path: str) -> tuple[str, ...]:
    boards = tentaizu.parse(read_text(path))
    if len(boards) > 1:
        raise InputError(f"{source_name(path)} has {len(boards):,} boards, and a trace takes one.")
    return boards[0].rows
