"""Her names: how she spelt the exercise's, what her functions need, and which of them recurse."""

import inspect
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from types import CodeType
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


def recursive_names(codes: Iterable[CodeType]) -> set[str]:
    """The functions that can call themselves, directly or through others, by the names they use.

    It is a guess made before the run, so that the many calls of helpers cost little. Two functions
    with one name may fool it.
    """
    uses: defaultdict[str, set[str]] = defaultdict(set)
    waiting = [(code, code.co_name) for code in codes]
    while waiting:
        code, owner = waiting.pop()
        if code.co_flags & inspect.CO_OPTIMIZED:  # A function, and not a module or a class.
            uses[owner].update(code.co_names, code.co_freevars)
        for inner in (each for each in code.co_consts if isinstance(each, CodeType)):
            # What a comprehension or a lambda calls is called by the function around it.
            name = owner if inner.co_name.startswith("<") else inner.co_name
            waiting.append((inner, name))

    return {name for name in uses if name in reachable(uses[name], uses)}


def reachable(names: Iterable[str], uses: Mapping[str, set[str]]) -> set[str]:
    """These names, those that they use, those that those use, and so on."""
    reached, new = set(), set(names)
    while new:
        reached |= new
        new = {used for name in new for used in uses.get(name, ())} - reached
    return reached
