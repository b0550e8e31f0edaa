"""The one mixin by which a result is drawn, although no result imports its drawing."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Drawable:
    """Gives `figure`, `save` and the notebook's hooks, by way of `backtrail.render.views`."""

    __slots__ = ()

    def figure(self, *arguments: Any, **options: Any) -> "Figure":
        """The result as a Matplotlib figure."""
        return cast("Figure", view("figure", self, *arguments, **options))

    def save(self, path: str | os.PathLike[str], *arguments: Any, **options: Any) -> None:
        """Write the result to a file, in the format that its extension names."""
        view("save", self, path, *arguments, **options)

    def _repr_png_(self) -> bytes | None:
        return cast(bytes | None, view("png", self))

    def _repr_svg_(self) -> str | None:
        return cast(str | None, view("svg", self))


def view(name: str, result: object, *arguments: Any, **options: Any) -> Any:
    """Call one of `render.views`, once the views of the result's package are registered."""
    modules = (kind.__module__.split(".") for kind in type(result).__mro__)
    package = next(path[1] for path in modules if path[0] == "backtrail")  # It may be a subclass.
    import_module(f"backtrail.render.{package}.views")
    return getattr(import_module("backtrail.render.views"), name)(result, *arguments, **options)
