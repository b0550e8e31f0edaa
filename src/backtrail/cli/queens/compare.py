"""`backtrail queens compare`."""

from pathlib import Path
from typing import Any

import click

from backtrail.cli.options import json_option, output_option, seed_option, timeout_option
from backtrail.cli.output import say, say_json
from backtrail.cli.progress import working
from backtrail.cli.queens._searches import OwnCode, search_options
from backtrail.core.errors import InputError
from backtrail.core.words import plural
from backtrail.io.writing import STILL_FORMATS, atomic_write, output_format
from backtrail.queens import (
    ALGORITHMS,
    COMPARED_BY_DEFAULT,
    CONFIDENCE,
    Comparison,
    Summary,
    compare,
)

FORMATS = ("csv", *STILL_FORMATS)
HEADER = (
    "Algorithm",
    "Solved",
    f"{CONFIDENCE:.0%} interval",
    "Steps solved",
    "Steps stuck",
    "Time",
    "Expanded",
    "Largest frontier",
)


@click.command("compare")
@click.argument("n", type=int)
@click.option(
    "-a",
    "--algorithm",
    "algorithms",
    metavar="NAME",
    multiple=True,
    help="As in `queens search`: one of ours, or your own as FILE.py:NAME. Repeat this to choose "
    f"several. Default: {', '.join(COMPARED_BY_DEFAULT)}.",
)
@click.option(
    "--runs", type=int, metavar="K", default=100, show_default=True, help="How many starts."
)
@search_options
@seed_option
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@output_option("the table or a plot", *FORMATS)
@timeout_option
def command(
    n: int,
    algorithms: tuple[str, ...],
    runs: int,
    heuristic: str | None,
    seed: int | None,
    as_json: bool,
    as_csv: bool,
    output: Path | None,
    timeout: float | None,
    **options: Any,
) -> None:
    """Compare searches on the same random starts.

    For each algorithm: the share solved with its confidence interval, the mean steps of the runs
    that were solved and of those that were not, and the mean time of a run.

    \b
    Examples:
      backtrail queens compare 8 --runs 100 --seed 1 -o searches.png
      backtrail queens compare 8 --runs 1000 -a hill-climbing --sideways 100
      backtrail queens compare 5 -a breadth-first -a a-star -a examples/own_search.py:climb
    """
    if as_json and as_csv:
        raise InputError("Choose --json or --csv. To get both, use --json with -o FILE.csv.")
    own = OwnCode()
    chosen = [own.algorithm(name) for name in dict.fromkeys(algorithms)]
    guide = own.heuristic(heuristic, n)
    so_far: list[Comparison] = []
    try:
        with working("Comparing", timeout) as budget, own.running():
            comparison = compare(
                n,
                chosen,
                runs,
                seed,
                heuristic=guide,
                on_summary=so_far.append,
                budget=budget,
                **options,
            )
    finally:
        if so_far:  # After a time-out or Ctrl-C too, the algorithms that finished are printed.
            _say(so_far[-1], as_json, as_csv)
    if output and output_format(output, FORMATS) == "csv":
        with atomic_write(output) as stream:
            stream.write(comparison.to_csv().encode())
    elif output:
        comparison.save(output)


def _say(comparison: Comparison, as_json: bool, as_csv: bool) -> None:
    if as_json:
        for summary in comparison.summaries:
            say_json(summary.to_json())
    elif as_csv:
        say(comparison.to_csv().rstrip())
    else:
        _say_table(comparison)


def _say_table(comparison: Comparison) -> None:
    summaries = comparison.summaries
    table = [HEADER, *map(_cells, summaries)]
    if all(summary.mean_expanded is None for summary in summaries):
        table = [line[:-2] for line in table]
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    header, *lines = (
        "  ".join([name.ljust(first), *map(str.rjust, numbers, widths)]) for name, *numbers in table
    )
    say(comparison.title)
    say(click.style(header, bold=True))
    say("\n".join(lines))
    if any(ALGORITHMS[s.algorithm].backtracks for s in summaries if s.false_claims is None):
        say("Backtracking takes the same steps from any start, so one run stands for all.")
    for summary in summaries:
        if summary.first_fault:
            moves = plural(summary.illegal_moves or 0, "illegal move")
            claims = plural(summary.false_claims or 0, "false claim")
            say(f"{summary.algorithm} made {moves} and {claims}. {summary.first_fault}")


def _cells(summary: Summary) -> tuple[str, ...]:
    def mean(number: float | None) -> str:
        return "–" if number is None else f"{number:,.1f}"

    return (
        summary.algorithm,
        f"{summary.share_solved:.1%}",
        f"{100 * summary.share_low:.1f}–{summary.share_high:.1%}",
        mean(summary.mean_steps_solved),
        mean(summary.mean_steps_stuck),
        summary.mean_time,
        mean(summary.mean_expanded),
        mean(summary.mean_largest_frontier),
    )
