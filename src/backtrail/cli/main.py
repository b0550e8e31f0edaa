"""The `backtrail` command: its groups, and running it as a program."""

import atexit
import gc
import importlib
import os
import pkgutil
import sys
import threading
from typing import Any

import click

from backtrail.cli import serve, site
from backtrail.cli.failures import ending_cleanly, keeping_earlier_files
from backtrail.cli.output import Status


class Commands(click.Group):
    """A group whose commands are a package's modules, each with a `command`, loaded on demand.

    Modules that begin with an underscore are helpers.
    """

    def __init__(self, package: str, **settings: Any) -> None:
        self.package = importlib.import_module(package)
        super().__init__(package.rpartition(".")[2], help=self.package.__doc__, **settings)

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = pkgutil.iter_modules(self.package.__path__)
        return [module.name for module in modules if not module.name.startswith("_")]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = importlib.import_module(f"{self.package.__name__}.{cmd_name}")
        command: click.Command = module.command
        return command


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
