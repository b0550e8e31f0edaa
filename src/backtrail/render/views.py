"""The ways to show a result, each chosen by the result's type.

`render/PACKAGE/views.py` registers the results of one package. Most need only a `figure`, from
which `save` and `png` follow. One that is sharper in a notebook as SVG registers `svg` as well.
"""

from functools import singledispatch
from typing import Any

from matplotlib.figure import Figure

from backtrail.io import PathLike
from backtrail.render import figures


@singledispatch
def figure(result: object, *arguments: Any, **options: Any) -> Figure:
    raise TypeError(f"A {type(result).__name__} has no figure.")


@singledispatch
def save(result: object, path: PathLike, *arguments: Any, **options: Any) -> None:
    figures.save(figure(result, *arguments, **options), path)


@singledispatch
def png(result: object) -> bytes | None:
    has_svg = svg.dispatch(type(result)) is not svg.dispatch(object)
    return None if has_svg else figures.render(figure(result), "png")


@singledispatch
def svg(result: object) -> str | None:
    return None


@singledispatch
def pdf(result: object, *arguments: Any, **options: Any) -> bytes:
    """A document of several pages, such as a book."""
    raise TypeError(f"A {type(result).__name__} is no document.")


@singledispatch
def mosaic(result: object, *arguments: Any, **options: Any) -> Any:
    """The pieces of a jigsaw laid together, from which its pixels and outlines are taken."""
    raise TypeError(f"A {type(result).__name__} has no pieces.")
