"""The `backtrail` command: its groups, its failures, and running it as a program.

No failure may exit 0 or 1, which are answers.
"""

import atexit
import gc
import importlib
import os
import pkgutil
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from backtrail.cli import output, serve, site
from backtrail.cli.output import Status, complain, note
from backtrail.core.errors import InputError, LimitReached
from backtrail.io.writing import command_outputs


class Commands(click.Group):
    """The commands in a package's modules, loaded on demand. A module named `_…` is a helper."""

    def __init__(self, package: str) -> None:
        self.package = importlib.import_module(package)
        super().__init__(package.rpartition(".")[2], help=self.package.__doc__)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(str(command.name) for command in self._load())

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return next((each for each in self._load(first=cmd_name) if each.name == cmd_name), None)

    def _load(self, first: str = "") -> Iterator[click.Command]:
        names = [module.name for module in pkgutil.iter_modules(self.package.__path__)]
        for name in sorted(names, key=lambda name: name != first):
            if not name.startswith("_"):
                values = vars(importlib.import_module(f"{self.package.__name__}.{name}")).values()
                yield from (value for value in values if isinstance(value, click.Command))


class Backtrail(click.Group):
    """The top group, which ends every failure with one line and its exit status."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with ending_cleanly(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with ending_cleanly(ctx), keeping_earlier_files():
            return super().invoke(ctx)


@click.group(cls=Backtrail, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="backtrail")
def backtrail() -> None:
    """Solve Tentaizu, N-Queens and jigsaw puzzles, and see every step.

    Exit status: 0 answered, 1 answered no, 2 bad input, 3 limit reached, 4 failed,
    130 interrupted.
    """


for group in ("tentaizu", "queens", "jigsaw", "course"):
    backtrail.add_command(Commands(f"backtrail.cli.{group}"))
backtrail.add_command(serve.command)
backtrail.add_command(site.command)


def main() -> None:
    """Run the command line as a program."""
    # Numba's import makes a great many lasting objects. Searching them for garbage, at start-up
    # and again at exit, would take a third of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")  # An old console may lack × or ★.
    try:
        backtrail(prog_name="backtrail")
    except SystemExit as stop:
        ours = any(thread.name.startswith("backtrail") for thread in threading.enumerate())
        stopped = stop.code in (Status.LIMIT_REACHED, Status.INTERRUPTED)
        if isinstance(stop.code, int) and (ours or (stopped and threading.active_count() > 1)):
            # A compile that was given up may still run, and would crash an orderly shutdown.
            os._exit(stop.code)
        raise


@contextmanager
def ending_cleanly(context: click.Context) -> Iterator[None]:
    try:
        yield
    except (click.exceptions.Exit, click.UsageError):
        raise
    except (KeyboardInterrupt, click.Abort):
        note("Interrupted.")
        context.exit(Status.INTERRUPTED)
    except Exception as error:
        context.exit(_report(error))
    finally:
        if unprinted := context.meta.pop(output.UNPRINTED, None):
            complain(f"Cannot print the result: {unprinted.strerror}.")
            context.exit(Status.FAILED)


@contextmanager
def keeping_earlier_files() -> Iterator[None]:
    """Put a command's output files in place when it ends, by the rule in `io.writing`."""
    with command_outputs() as outputs:
        complete = False
        try:
            yield
            complete = True
        except output.Finished as ending:
            complete = ending.complete
            raise
        finally:
            for path in outputs.commit(complete=complete):
                note(f"The run was not complete, so {path.name} is left as it was.")


def _report(error: Exception) -> Status:
    match error:
        case InputError() | click.ClickException():
            complain(output.with_flag(error))
            return Status.BAD_INPUT
        case LimitReached():
            complain(str(error))
            return Status.LIMIT_REACHED
        case MemoryError():
            complain("The machine ran out of memory. Try a smaller puzzle.")
            return Status.LIMIT_REACHED
        case ModuleNotFoundError(name="pysat"):
            complain(
                "This job needs python-sat, which is not installed. On Windows for ARM, where it "
                "has no wheel, use an x86-64 Python."
            )
            return Status.FAILED
        case OSError():
            output.drop_output(sys.stdout)  # It may be what failed, under Click's own `--help`.
            if output.is_closed_pipe(error) and _raised_in_click(error):
                return Status.ANSWERED
            place = f"{error.filename}: " if error.filename else ""
            complain(f"{place}{error.strerror or error}.")
            return Status.FAILED
    if os.environ.get("BACKTRAIL_TRACEBACK"):
        note("".join(traceback.format_exception(error)))
    complain(
        f"Backtrail failed, which is a fault of its own ({type(error).__name__}: {error}). "
        "Set BACKTRAIL_TRACEBACK=1 to see where."
    )
    return Status.FAILED


def _raised_in_click(error: Exception) -> bool:
    """A broken pipe anywhere else, such as to a worker, is a real failure."""
    frame, _ = list(traceback.walk_tb(error.__traceback__))[-1]
    return str(frame.f_globals.get("__name__")).startswith("click.")
