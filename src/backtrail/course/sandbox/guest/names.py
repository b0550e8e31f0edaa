"""Find the exercise's names in her code, however she spelt them."""

import inspect
from collections.abc import Callable
from typing import Any


def plain(name: str) -> str:
    """A name without its letter case and underscores.

    >>> plain("_is_valid") == plain("isValid")
    True
    """
    return name.replace("_", "").lower()


def spelling(owner: object, name: str) -> str | None:
    """Her name for an attribute of a module, class or object: `isValid` for `_is_valid`, say."""
    if hasattr(owner, name):
        return name
    kind = owner if isinstance(owner, type) else type(owner)
    for found in dir(owner):
        unmangled = found.removeprefix(f"_{kind.__name__}__")
        if plain(unmangled) == plain(name) and not found.endswith("__"):
            return found
    return None


def required(function: Callable[..., Any]) -> list[str]:
    """The names of the arguments that a call cannot leave out."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [
        each.name
        for each in parameters
        if each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD
    ]
