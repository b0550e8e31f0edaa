"""The commands that run searches, ours or a user's own from `FILE.py:NAME`: search and compare."""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import click

from backtrail import course, queens
from backtrail.cli.options import F, json_option, output_option, seed_option, timeout_option
from backtrail.cli.output import Status, finish, note, say, say_json
from backtrail.cli.progress import working
from backtrail.cli.queens.boards import MAX_PRINTED, board_text
from backtrail.core.budget import Budget
from backtrail.core.errors import InputError, LimitReached
from backtrail.core.words import duration, listed, plural, quoted
from backtrail.io.writing import STILL_FORMATS, atomic_write, output_format
from backtrail.queens import ALGORITHMS, Algorithm, Comparison, Ending, SearchResult, SearchStep

MAX_NAMES_OFFERED = 12

SIZES_WITHOUT_SOLUTION = (2, 3)
MAX_WITH_EVERY_BOARD = 100
MAX_PATH_SHOWN = 20
MAX_SHOWN_AS_DIGITS = 9

Listener = Callable[[SearchStep], object]
Search = Callable[[Budget, Listener | None], SearchResult]

TABLE_FORMATS = ("csv", *STILL_FORMATS)
HEADER = (
    "Algorithm",
    "Solved",
    f"{queens.CONFIDENCE:.0%} interval",
    "Steps solved",
    "Steps stuck",
    "Time",
    "Expanded",
    "Largest frontier",
)


def search_options(function: F) -> F:
    """A flag for each option of a search."""
    for name, option in reversed(queens.OPTIONS.items()):
        flag = f"--{name.replace('_', '-')}"
        function = click.option(
            f"{flag}/--tree-search" if name == "graph_search" else flag,
            type=option.type,
            default=None,
            metavar="K" if option.type is int else "X",
            help=" ".join([option.meaning, *_defaults(name)]),
        )(function)
    return click.option(
        "--heuristic",
        metavar="FILE.py:NAME",
        help="Lower this function of a state, or this class's count_attacking_pairs, not ours.",
    )(function)


def _defaults(option: str) -> Iterator[str]:
    """A sentence for each default that an option has, with the algorithms that take it."""
    defaults = {a.name: a.defaults[option] for a in ALGORITHMS.values() if option in a.defaults}
    for default in dict.fromkeys(defaults.values()):
        names = listed(name for name in defaults if defaults[name] == default)
        yield f"For {names}." if default is None else f"For {names}; default: {default}."


class OwnCode:
    """The user's files that one command has loaded."""

    def __init__(self) -> None:
        self.programs: dict[str, course.OwnProgram] = {}

    def algorithm(self, text: str) -> Algorithm:
        """One of ours by its name, or a function. That gets its file's class of problem, if any."""
        if ":" not in text and not text.endswith((".py", ".ipynb")):
            return queens.find_algorithm(text.lower() if text.lower() in ALGORITHMS else text)
        program, owner, function = self._find(text)
        classes = _problem_classes(program, owner)
        return queens.own_algorithm(function, classes[-1] if classes else None)

    def heuristic(self, text: str | None, n: int) -> object:
        """A function of a state; or a class of problem, or one of its methods."""
        if text is None:
            return None
        _, owner, function = self._find(text)
        if not _is_class_of_problem(owner):
            return function
        rows = [0] * queens.find_algorithm(queens.DEFAULT_ALGORITHM).check_size(n)
        with self.running():
            return getattr(queens.problem_at(owner, rows), text.replace(":", ".").split(".")[-1])

    @contextmanager
    def running(self) -> Iterator[None]:
        """Keep what the code prints out of the results, and show the line that fails."""
        if not self.programs:
            yield
            return
        try:
            with redirect_stdout(sys.stderr):
                yield
        except (InputError, course.Stopped) as error:
            cause = error if isinstance(error, course.Stopped) else error.__cause__
            if cause is None:
                raise
            accounts = {path: each.describe(cause) for path, each in self.programs.items()}
            path = max(accounts, key=lambda path: len(accounts[path]))  # The one that has a line.
            raise InputError(f"{path}: {accounts[path]}") from None

    def _find(self, text: str) -> tuple["course.OwnProgram", Any, Any]:
        """The file, what has the last part of the name, and what that names."""
        path, _, name = text.rpartition(":")
        if not path or not all(part.isidentifier() for part in name.split(".")):
            raise InputError(f"Name a function in {quoted(text, 80)}, as in mine.py:climb.")
        if path not in self.programs:
            self.programs[path] = course.load_program(path)
            for fault in self.programs[path].faults:
                note(f"{path}: {fault}")
        program = self.programs[path]
        found: Any = program.module
        classes = [kind for kind in _problem_classes(program) if hasattr(kind, name)]
        if classes and not hasattr(found, name):  # A method needs no class before its name.
            found = classes[-1]
        for part in name.split("."):
            owner, found = found, getattr(found, part, None)
            if not callable(found):
                names = [n for n, value in vars(owner).items() if _is_defined_in(value, program)]
                names = get_close_matches(part, names, n=MAX_NAMES_OFFERED, cutoff=0)
                choices = f" It has {listed(names)}." if names else ""
                raise InputError(f"{path} has no function {name}.{choices}")
        return program, owner, found


def _is_defined_in(value: object, program: "course.OwnProgram") -> bool:
    return callable(value) and getattr(value, "__module__", None) == program.module.__name__


def _problem_classes(program: "course.OwnProgram", *others: object) -> list[type]:
    values: list[Any] = [*vars(program.module).values(), *others]
    return [
        value for value in values if _is_class_of_problem(value) and _is_defined_in(value, program)
    ]


def _is_class_of_problem(value: object) -> bool:
    return isinstance(value, type) and queens.is_problem(value)


@click.command()
@click.argument("n", type=int, required=False)
@click.option("--state", metavar="S", help="Start from this state, and not from a random one.")
@click.option(
    "-a",
    "--algorithm",
    metavar="NAME",
    default=queens.DEFAULT_ALGORITHM,
    help=f"{', '.join(ALGORITHMS)}, or your own as FILE.py:NAME. "
    f"Default: {queens.DEFAULT_ALGORITHM}.",
)
@search_options
@click.option("--steps", "show_steps", is_flag=True, help="Print every step.")
@seed_option
@json_option
@output_option("a chart (for backtracking, the tree) or an animation", *STILL_FORMATS, "gif")
@timeout_option
def search(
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
            result = queens.search(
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
        try:
            with working("Drawing", whole) as budget:
                result.save(output, budget)
        except LimitReached:
            raise LimitReached(f"{output} was not drawn within the time limit.") from None
    stopped = result.status in (Ending.OUT_OF_STEPS, Ending.OUT_OF_MEMORY)
    if stopped and result.n not in SIZES_WITHOUT_SOLUTION:
        finish(Status.LIMIT_REACHED)
    finish(Status.ANSWERED if result.solved else Status.ANSWERED_NO)


def _start(n: int | None, state: str | None, algorithm: Algorithm) -> list[int] | int:
    if state is not None:
        return queens.parse_state(state.strip(), None if n is None else algorithm.check_size(n))
    if n is None:
        raise InputError("Give N for a random start, or a start such as --state 43254323.")
    if n > algorithm.max_n:
        raise InputError(
            f"N is over the limit of {algorithm.max_n:,} for {algorithm.name}. If it is a state, "
            "put --state before it."
        )
    return n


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
    if result.n in SIZES_WITHOUT_SOLUTION and result.status is not Ending.IMPOSSIBLE:
        lines.append(f"N={result.n} has no solution, as --algorithm backtracking proves.")
    elif result.status is Ending.OUT_OF_STEPS:
        lines.append("--max-steps allows more.")
    say("\n".join(lines))


@click.command()
@click.argument("n", type=int)
@click.option(
    "-a",
    "--algorithm",
    "algorithms",
    metavar="NAME",
    multiple=True,
    help="As in `queens search`: one of ours, or your own as FILE.py:NAME. Repeat this to choose "
    f"several. Default: {', '.join(queens.COMPARED_BY_DEFAULT)}.",
)
@click.option(
    "--runs", type=int, metavar="K", default=100, show_default=True, help="How many starts."
)
@search_options
@seed_option
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@output_option("the table or a plot", *TABLE_FORMATS)
@timeout_option
def compare(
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
            comparison = queens.compare(
                n,
                chosen,
                runs,
                seed,
                heuristic=guide,
                on_summary=so_far.append,
                budget=budget,
                **options,
            )
    finally:  # After a time-out or Ctrl-C too, the algorithms that finished are printed.
        if so_far and as_json:
            for summary in so_far[-1].summaries:
                say_json(summary.to_json())
        elif so_far:
            say(so_far[-1].to_csv().rstrip() if as_csv else _table(so_far[-1]))
    if output and output_format(output, TABLE_FORMATS) == "csv":
        with atomic_write(output) as stream:
            stream.write(comparison.to_csv().encode())
    elif output:
        comparison.save(output)


def _table(comparison: Comparison) -> str:
    summaries = comparison.summaries
    table = [HEADER, *map(_cells, summaries)]
    if all(summary.mean_expanded is None for summary in summaries):
        table = [line[:-2] for line in table]
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    header, *lines = (
        "  ".join([name.ljust(first), *map(str.rjust, numbers, widths)]) for name, *numbers in table
    )
    lines = [comparison.title, click.style(header, bold=True), *lines]
    if any(ALGORITHMS[s.algorithm].backtracks for s in summaries if s.false_claims is None):
        lines.append("Backtracking takes the same steps from any start, so one run stands for all.")
    for summary in summaries:
        if summary.first_fault:
            moves = plural(summary.illegal_moves or 0, "illegal move")
            claims = plural(summary.false_claims or 0, "false claim")
            lines.append(f"{summary.algorithm} made {moves} and {claims}. {summary.first_fault}")
    return "\n".join(lines)


def _cells(summary: queens.Summary) -> tuple[str, ...]:
    def mean(number: float | None) -> str:
        return "–" if number is None else f"{number:,.1f}"

    return (
        summary.algorithm,
        f"{summary.share_solved:.1%}",
        f"{100 * summary.share_low:.1f}–{summary.share_high:.1%}",
        mean(summary.mean_steps_solved),
        mean(summary.mean_steps_stuck),
        duration(summary.mean_seconds),
        mean(summary.mean_expanded),
        mean(summary.mean_largest_frontier),
    )
