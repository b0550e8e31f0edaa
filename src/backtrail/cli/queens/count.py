"""`backtrail queens count`"""

import click

from backtrail.cli.options import json_option, timeout_option
from backtrail.cli.output import note, say, say_json
from backtrail.cli.progress import working
from backtrail.errors import LimitReached


@click.command("count")
@click.argument("n", type=int)
@click.option("--distinct", is_flag=True, help="Count turned and flipped solutions as one.")
@click.option(
    "--workers", type=int, metavar="K", help="Use at most K threads.  [default: one a core]"
)
@click.option(
    "--checkpoint", metavar="FILE", help="Record finished parts here, and resume from it."
)
@click.option("--scheduler", metavar="ADDRESS", help="Count on the Dask cluster at this address.")
@timeout_option
@json_option
def command(
    n: int,
    distinct: bool,
    workers: int | None,
    checkpoint: str | None,
    scheduler: str | None,
    timeout: float | None,
    as_json: bool,
) -> None:
    """Count every solution for N queens, up to N=32.

    Each further queen takes six to nine times as long. Give a long count a checkpoint: after any
    stop, the same command goes on from where it was.

    \b
    Examples:
      backtrail queens count 16
      backtrail queens count 8 --distinct
      backtrail queens count 22 --checkpoint 22.txt --scheduler tcp://HOST:8786
    """
    from backtrail.queens.counting.total import count

    try:
        with working(f"Counting {n} queens", timeout) as budget:
            solutions = count(
                n, workers, distinct, checkpoint=checkpoint, scheduler=scheduler, budget=budget
            )
    except (LimitReached, KeyboardInterrupt):
        if checkpoint is not None:
            note(f"The finished parts are in {checkpoint}. Run the same command to go on.")
        raise
    if as_json:
        say_json({"n": n, "solutions": str(solutions), "distinct": distinct})
    else:
        say(str(solutions))
