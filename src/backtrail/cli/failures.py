"""How errors become messages and exit statuses. None may exit 0 or 1, which are answers."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import click

from backtrail.cli.output import (
    UNPRINTED,
    Finished,
    Status,
    complain,
    drop_output,
    is_closed_pipe,
    note,
    with_flag,
)
from backtrail.core.errors import InputError, LimitReached
from backtrail.io.writing import command_outputs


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
        if unprinted := context.meta.pop(UNPRINTED, None):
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
        except Finished as ending:
            complete = ending.complete
            raise
        finally:
            for path in outputs.commit(complete=complete):
                note(f"The run was not complete, so {path.name} is left as it was.")


def _report(error: Exception) -> Status:
    match error:
        case InputError() | click.ClickException():
            complain(with_flag(error))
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
            drop_output(sys.stdout)  # It may be what failed, under Click's own `--help`.
            if is_closed_pipe(error) and _raised_in_click(error):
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
