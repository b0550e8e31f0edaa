"""`backtrail queens count`"""

import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from backtrail import queens
from backtrail.cli.options import json_option, seed_option, timeout_option
from backtrail.cli.output import Status, finish, note, say, say_json
from backtrail.cli.progress import working
from backtrail.core.errors import LimitReached
from backtrail.core.words import plural, quoted

# What each job takes, besides --timeout and --json. The first four are named by their flags.
_OPTIONS = {
    "estimate": {"seconds", "seed"},
    "verify": {"files", "checkpoint", "seconds", "seed", "workers"},
    "merge": {"files", "checkpoint", "distinct", "workers"},
    "shard": {"checkpoint", "scheduler", "workers"},
    "count": {"checkpoint", "scheduler", "workers", "distinct"},
}


def _read_shard(
    ctx: click.Context, param: click.Parameter, text: str | None
) -> tuple[int, int] | None:
    if text is None:
        return None
    if (match := re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text)) is None:
        raise click.BadParameter(f"{quoted(text)} is no shard. Write the third of eight as 3/8.")
    return int(match[1]), int(match[2])


@click.command("count")
@click.argument("n", type=int)
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--distinct", is_flag=True, help="Count turned and flipped solutions as one.")
@click.option(
    "--workers", type=int, metavar="K", help="Use at most K threads.  [default: one a core]"
)
@click.option(
    "--checkpoint", metavar="FILE", help="Record finished parts here, and resume from it."
)
@click.option("--scheduler", metavar="ADDRESS", help="Count on the Dask cluster at this address.")
@click.option("--estimate", is_flag=True, help="Only estimate the count and its cost, by sampling.")
@click.option(
    "--shard",
    metavar="I/K",
    callback=_read_shard,
    help="Count the I-th of K shares, from 1, into the checkpoint.",
)
@click.option("--merge", is_flag=True, help="Add up the shards in these FILEs or folders.")
@click.option("--verify", is_flag=True, help="Count a sample of the checkpoints' parts again.")
@click.option(
    "--seconds", type=float, metavar="S", help="How long to estimate or verify for.  [default: 20]"
)
@seed_option
@timeout_option
@json_option
def command(n: int, timeout: float | None, as_json: bool, **options: Any) -> None:
    """Count every solution for N queens, up to N=32.

    Each further queen takes about six times as long, so estimate a large count first. Give a
    long one a checkpoint: after any stop, the same command goes on from where it was.

    \b
    Examples:
      backtrail queens count 16
      backtrail queens count 8 --distinct
      backtrail queens count 28 --estimate
      backtrail queens count 22 --checkpoint 22.txt --scheduler tcp://HOST:8786
      mkdir shards
      backtrail queens count 24 --shard 3/8 --checkpoint shards/3.txt
      backtrail queens count 24 --merge shards
      backtrail queens count 24 --verify shards
    """
    given = {
        name: value
        for name, value in options.items()
        if value is not None and value is not False and value != ()
    }
    job = next((job for job in _OPTIONS if job in given), "count")
    if misplaced := [name for name in given if name != job and name not in _OPTIONS[job]]:
        raise click.UsageError(_misplaced(misplaced[0], job))
    given.pop(job, None)
    if job in ("merge", "verify"):
        given["checkpoints"] = _checkpoints(job, given)
    if job == "estimate":
        with working(f"Estimating {n} queens", timeout) as budget:
            estimate = queens.estimate_count(n, **given, budget=budget)
        _show(estimate.to_json(), estimate.summary(), as_json)
    elif job == "verify":
        _verify(n, timeout, as_json, given)
    elif job == "shard":
        _shard(n, options["shard"], timeout, as_json, given)
    else:
        solutions = str(_merge(n, timeout, given) if job == "merge" else _count(n, timeout, given))
        _show({"n": n, "solutions": solutions, "distinct": options["distinct"]}, solutions, as_json)


def _show(record: dict[str, object], text: str, as_json: bool) -> None:
    if as_json:
        say_json(record)
    else:
        say(text)


def _misplaced(name: str, job: str) -> str:
    what = "A FILE after N" if name == "files" else f"--{name}"
    if job != "count":
        return f"{what} does not go with --{job}."
    jobs = (f"--{other}" for other, names in _OPTIONS.items() if name in names)
    return f"{what} goes only with {' or '.join(jobs)}."


def _checkpoints(job: str, options: dict[str, Any]) -> list[str]:
    """Take the files to read out of the options."""
    files = list(options.pop("files", ()))
    if "checkpoint" in options:
        files.append(options.pop("checkpoint"))
    if not files:
        raise click.UsageError(f"--{job} needs the checkpoints, or their folder, after N.")
    return files


def _count(n: int, timeout: float | None, options: dict[str, Any]) -> int:
    with _resumable(options), working(f"Counting {n} queens", timeout) as budget:
        return queens.count(n, **options, budget=budget, on_notice=_notice)


def _merge(n: int, timeout: float | None, options: dict[str, Any]) -> int:
    with working("Merging the shards", timeout) as budget:
        return queens.merge_shards(n, **options, budget=budget)


def _shard(
    n: int, shard: tuple[int, int], timeout: float | None, as_json: bool, options: dict[str, Any]
) -> None:
    path = options.setdefault("checkpoint", None)
    with _resumable(options), working(f"Counting {n} queens", timeout) as budget:
        parts = len(queens.count_shard(n, *shard, **options, budget=budget, on_notice=_notice))
    number, of = shard
    text = (
        f"Shard {number}/{of} for N={n} is finished: {plural(parts, 'part')} in {path}.\n"
        "For the total, give every shard's file to --merge."
    )
    _show(
        {"n": n, "shard": number, "shards": of, "parts": parts, "checkpoint": path}, text, as_json
    )


def _verify(n: int, timeout: float | None, as_json: bool, options: dict[str, Any]) -> None:
    with working("Verifying", timeout) as budget:
        found = queens.verify_count(n, **options, budget=budget)
    if found.path == found.usual_path:
        note("This processor has only one vector path. Verify on an x86 one with AVX2 too.")
    _show(found.to_json(), found.summary(), as_json)
    if found.differing or found.damaged:
        finish(Status.ANSWERED_NO)


@contextmanager
def _resumable(options: dict[str, Any]) -> Iterator[None]:
    try:
        yield
    except (LimitReached, KeyboardInterrupt):
        if path := options.get("checkpoint"):
            note(f"The finished parts are in {path}. Run the same command to go on.")
        raise


def _notice(text: str) -> None:
    """A note in the midst of the work, written over the progress bar's line if there is one."""
    if sys.stderr.isatty():
        text = f"\r{text:{shutil.get_terminal_size().columns - 1}}"
    note(text)
