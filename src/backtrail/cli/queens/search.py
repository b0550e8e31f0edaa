"""`backtrail queens search`."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from backtrail.cli.options import json_option, output_option, seed_option, timeout_option
from backtrail.cli.output import Status, finish, say, say_json
from backtrail.cli.progress import working
from backtrail.cli.queens._boards import MAX_PRINTED, board_text
from backtrail.cli.queens._searches import OwnCode, search_options
from backtrail.core.budget import Budget
from backtrail.core.errors import InputError, LimitReached
from backtrail.io.writing import STILL_FORMATS
from backtrail.queens import (
    ALGORITHMS,
    DEFAULT_ALGORITHM,
    Algorithm,
    Ending,
    SearchResult,
    SearchStep,
    parse_state,
    search,
)

SIZES_WITHOUT_SOLUTION = (2, 3)
MAX_WITH_EVERY_BOARD = 100
MAX_PATH_SHOWN = 20
MAX_SHOWN_AS_DIGITS = 9

Listener = Callable[[SearchStep], object]
Search = Callable[[Budget, Listener | None], SearchResult]


@click.command("search")
@click.argument("n", type=int, required=False)
@click.option("--state", metavar="S", help="Start from this state, and not from a random one.")
@click.option(
    "-a",
    "--algorithm",
    metavar="NAME",
    default=DEFAULT_ALGORITHM,
    help=f"{', '.join(ALGORITHMS)}, or your own as FILE.py:NAME. Default: {DEFAULT_ALGORITHM}.",
)
@search_options
@click.option("--steps", "show_steps", is_flag=True, help="Print every step.")
@seed_option
@json_option
@output_option("a chart (for backtracking, the tree) or an animation", *STILL_FORMATS, "gif")
@timeout_option
def command(
    n: int | None,
    state: str | None,
    algorithm: str,
    heuristic: str | None,
    show_steps: bool,
    seed: int | None,
    as_json: bool,
    output: Path | None,
    timeout: float | None,
    **options: Any,
) -> None:
    """Run one of the textbook's searches, or your own.

    It starts from N random queens, or from --state. Backtracking starts on an empty board.

    Your own function gets an NQueens, and yields each state that it moves to or returns a
    solution. It runs with your rights, like any script.

    Exit status: 0 solved, 1 not solved, 3 out of steps, memory or time.

    \b
    Examples:
      backtrail queens search --state 43254323 --sideways 100 --steps
      backtrail queens search 8 --algorithm annealing --seed 1 -o cooling.gif
      backtrail queens search 6 --algorithm forward-checking -o tree.svg
      backtrail queens search 8 --algorithm examples/own_search.py:climb --steps
    """
    whole, own = Budget(timeout), OwnCode()
    chosen = own.algorithm(algorithm)
    start = _start(n, state, chosen)
    guide = own.heuristic(heuristic, start if isinstance(start, int) else len(start))

    def run(budget: Budget, listener: Listener | None) -> SearchResult:
        live = None if own.programs else listener  # While own code runs, printing is diverted.
        with own.running():
            result = search(
                start, chosen, seed, heuristic=guide, on_step=live, budget=budget, **options
            )
        if listener and not live:
            for step in result.trail(with_start=True):
                listener(step)
        return result

    if show_steps and as_json:
        result = _say_json_with_trail(run, whole)
    elif show_steps:
        result = run(whole, _say_step)  # The steps themselves show the progress.
        say()
        _say_result(result)
    else:
        with working(f"Running {chosen.name}", whole) as budget:
            result = run(budget, None)
        if as_json:
            say_json(result.to_json())
        else:
            _say_result(result)
    if output:
        _draw(result, output, whole)
    finish(_exit_status(result))


def _start(n: int | None, state: str | None, algorithm: Algorithm) -> list[int] | int:
    if state is not None:
        return parse_state(state.strip(), None if n is None else algorithm.check_size(n))
    if n is None:
        raise InputError("Give N for a random start, or a start such as --state 43254323.")
    if n > algorithm.max_n:
        raise InputError(
            f"N is over the limit of {algorithm.max_n:,} for {algorithm.name}. If it is a state, "
            "put --state before it."
        )
    return n


def _draw(result: SearchResult, output: Path, whole: Budget) -> None:
    try:
        with working("Drawing", whole) as budget:
            result.save(output, budget)
    except LimitReached:
        raise LimitReached(f"{output} was not drawn within the time limit.") from None


def _say_step(step: SearchStep) -> None:
    board = ""
    if step.n <= MAX_SHOWN_AS_DIGITS:
        board = "".join("." if row is None else str(row + 1) for row in step.rows) + "  "
    say(f"{step.number:>5}  {board}{step.text}")


def _say_json_with_trail(run: Search, whole: Budget) -> SearchResult:
    """Print one object, with a `trail` that waits on disk, since it may not fit in memory."""
    with tempfile.TemporaryFile("w+") as trail:

        def keep(step: SearchStep) -> None:
            if step.number:
                with_rows = step.n <= MAX_WITH_EVERY_BOARD or step.square is None
                print(json.dumps(step.to_json(with_rows)), file=trail)

        with working("Searching", whole) as budget:
            result = run(budget, keep)
        trail.seek(0)
        say(json.dumps(result.to_json()).removesuffix("}") + ', "trail": [', newline=False)
        for number, line in enumerate(trail):
            say((", " if number else "") + line.rstrip(), newline=False)
        say("]}")
    return result


def _say_result(result: SearchResult) -> None:
    seed = "" if result.backtracks else f", seed {result.seed}"
    lines = [f"{result.algorithm}, N={result.n}{seed}"]
    if result.n <= MAX_PRINTED and not result.backtracks:
        lines.append(f"Start: {result.start}")
    if result.solved or not result.backtracks:
        lines.append(f"State: {result.state}")
        if result.n <= MAX_PRINTED:
            lines.append(board_text(result.rows))
    if result.path and len(result.path) <= MAX_PATH_SHOWN and result.n <= MAX_SHOWN_AS_DIGITS:
        lines.append(f"Path: {' → '.join(result.path)}")
    lines.append(click.style(result.text, fg="green" if result.solved else "yellow", bold=True))
    if advice := _advice(result):
        lines.append(advice)
    say("\n".join(lines))


def _advice(result: SearchResult) -> str | None:
    if result.n in SIZES_WITHOUT_SOLUTION and result.status is not Ending.IMPOSSIBLE:
        return f"N={result.n} has no solution, as --algorithm backtracking proves."
    if result.status is Ending.OUT_OF_STEPS:
        return "--max-steps allows more."
    return None


def _exit_status(result: SearchResult) -> Status:
    if result.solved:
        return Status.ANSWERED
    stopped = result.status in (Ending.OUT_OF_STEPS, Ending.OUT_OF_MEMORY)
    if stopped and result.n not in SIZES_WITHOUT_SOLUTION:
        return Status.LIMIT_REACHED
    return Status.ANSWERED_NO
