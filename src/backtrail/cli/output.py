"""What every command prints the same way: JSON, notes, errors and the exit status."""

import errno
import json
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from enum import IntEnum
from typing import NoReturn, TextIO

import click

from backtrail.core.words import visible

UNPRINTED = "backtrail.unprinted"


class Status(IntEnum):
    """Exit statuses. A batch exits with its highest."""

    ANSWERED = 0
    ANSWERED_NO = 1
    BAD_INPUT = 2
    LIMIT_REACHED = 3
    FAILED = 4  # Through no fault of the puzzle's: a full disk, or a bug.
    INTERRUPTED = 130


class Finished(click.exceptions.Exit):
    """A command's own ending. Only a `complete` run's output replaces an earlier file."""

    def __init__(self, status: Status, complete: bool) -> None:
        super().__init__(status)
        self.complete = complete


def finish(status: Status, *, complete: bool = False) -> NoReturn:
    """End the command. A run that ends in no answer is `complete` only if it says so."""
    raise Finished(status, complete or status <= Status.ANSWERED_NO)


def say(text: str | bytes = "", *, newline: bool = True) -> None:
    """Print a result. Colours from `click.style` reach only a terminal that wants them.

    If it cannot be printed, the command ends, unless it has a file to write too. That is no failure
    where the reader has left, as `head` does.
    """
    try:
        click.echo(text, nl=newline, color=_colour())
    except OSError as error:
        context = click.get_current_context()
        if not is_closed_pipe(error):
            context.meta[UNPRINTED] = error
        drop_output(sys.stdout)
        if not context.params.get("output"):
            finish(Status.ANSWERED)


def is_closed_pipe(error: OSError) -> bool:
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return on_windows or isinstance(error, BrokenPipeError)


def drop_output(stream: TextIO) -> None:
    """Print nothing more, so that neither a later line nor Python's last flush can fail."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def say_json(record: Mapping[str, object]) -> None:
    """Print one JSON object on one line."""
    say(json.dumps(record))


def note(text: str) -> None:
    """Print a remark that is no part of the result."""
    try:
        click.echo(text, err=True, color=_colour())
    except OSError:
        drop_output(sys.stderr)


def complain(message: str) -> None:
    """Print an error."""
    note(f"{click.style('Error:', fg='red', bold=True)} {visible(message)}")


def with_flag(error: Exception) -> str:
    """An error's message, with the flag for the setting that it asks for.

    >>> from backtrail import InputError
    >>> with_flag(InputError("Give the tiles' size.", option="tile"))
    "Give the tiles' size (--tile)."
    """
    option = getattr(error, "option", None)
    return f"{str(error).removesuffix('.')} (--{option})." if option else str(error)


def _colour() -> bool | None:
    return False if os.environ.get("NO_COLOR") else None
