"""The options that mean the same in every command."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from backtrail.core.words import listed, quoted, read_size
from backtrail.io.writing import output_format, reserve

F = TypeVar("F", bound=Callable[..., Any])


class Size(click.ParamType):  # type: ignore[type-arg]  # Generic only in the newest Click.
    """Two numbers, rows first, such as `7x9`. One number means a square."""

    name = "RxC"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[int, int]:
        if isinstance(value, tuple):
            return value
        if (size := read_size(value)) is None:
            self.fail(f"{quoted(value)} is no size. Write it like 7x9, from 1x1 up.", param, ctx)
        return size


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")

seed_option = click.option(
    "--seed", type=click.IntRange(min=0), metavar="S", help="Make the random choices repeatable."
)

timeout_option = click.option(
    "--timeout",
    type=click.FloatRange(min=0),
    metavar="SECONDS",
    help="Give up after this long, with exit status 3.",
)


def output_option(what: str, *formats: str, required: bool = False) -> Callable[[F], F]:
    """`-o FILE`, checked before the work starts, so that no result is lost to a mistyped name."""

    def check(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
        if path is not None:
            output_format(path, formats)
            reserve(path)
        return path

    return click.option(
        "-o",
        "--output",
        type=click.Path(dir_okay=False, path_type=Path),
        metavar="FILE",
        required=required,
        callback=check,
        help=f"Write {what} as {listed((f'.{name}' for name in formats), 'or')}.",
    )
