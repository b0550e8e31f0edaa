"""Values in short. A *sketch* is a copy of a value as text, which later changes do not touch.

A recursion passes on a large value, such as a board, almost as it got it. So a large argument is
shown by how it differs from the caller's: `grid[2][3]='*'`, `stars+(2, 3)`, or only `grid`.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from backtrail.core.words import clipped

LONGEST = 32
MOST_ITEMS, MOST_PARTS = 128, 500  # In one collection, and in one sketch.
DEEPEST = 4
MOST_CHANGES = 2

_SCALARS = {int, float, bool, type(None)}
_SETS, _SEQUENCES = (set, frozenset), (list, deque, tuple)
_BRACKETS: dict[type, str] = {list: "[]", deque: "[]", tuple: "()"}
_BRACKETS |= dict.fromkeys((set, frozenset, dict), "{}")


class Sketch(NamedTuple):
    """`text` says all if it `is_whole`. `parts` go by their index, key or attribute, as written."""

    text: str
    is_whole: bool = True
    parts: Mapping[str, "Sketch"] = {}
    kind: type = object

    @property
    def size(self) -> int:
        """Roughly the work that it took."""
        return 1 + sum(1 + len(part.parts) for part in self.parts.values())


def sketch(value: object) -> Sketch:
    """The sketch of an argument or a result.

    >>> sketch([(0, 1), (2, 3)]).text, sketch([[0] * 7] * 7).text, sketch(list(range(50))).text
    ('[(0, 1), (2, 3)]', '7×7 grid', '[0, 1, 2, 3, 4, 5, … 50 items]')
    """
    return _sketch(value, 0, iter(range(MOST_PARTS)))


def glance(value: Any) -> str | None:
    """The text of a number, a short string or a cell, which takes no time. Otherwise None."""
    kind = type(value)
    if kind is int and (bits := value.bit_length()) > 3 * LONGEST:
        return f"a {bits:,}-bit number"
    if kind in _SCALARS:
        return repr(value)
    if kind is str:
        return repr(value if len(value) <= LONGEST else value[: LONGEST - 3] + "…")
    if kind is tuple and len(value) == 2 and type(value[0]) is type(value[1]) is int:
        return repr(value) if abs(value[0]) + abs(value[1]) < 10**12 else None
    return None


def argument_text(name: str, now: Sketch, before: Sketch | None) -> str:
    """An argument, given the caller's of the same name.

    >>> board = [["."] * 7 for _ in range(7)]
    >>> before, board[2][3] = sketch(board), "*"
    >>> argument_text("board", sketch(board), before), argument_text("board", before, before)
    ("board[2][3]='*'", 'board')
    """
    if now.is_whole or before is None or not now.parts:
        return f"{name}={now.text}"
    changes = list(islice(_changes(before, now, ""), MOST_CHANGES + 1))
    if len(changes) <= 1:
        return name + "".join(changes)
    more = [" …"] * (len(changes) > MOST_CHANGES)
    return f"{name}{{{'; '.join(changes[:MOST_CHANGES])}{''.join(more)}}}"


def _changes(old: Sketch, new: Sketch, path: str) -> Iterator[str]:
    if old == new:
        return
    if old.kind is not new.kind or not new.parts:
        yield f"{path}={new.text}"
    elif new.kind in _SETS or (new.kind in _SEQUENCES and len(old.parts) != len(new.parts)):
        was, now = ([part.text for part in each.parts.values()] for each in (old, new))
        moved = [f"{path}+{text}" for text in now if text not in was]
        moved += (f"{path}−{text}" for text in was if text not in now)
        yield from moved or [f"{path}={new.text}"]
    else:
        for key, part in new.parts.items():
            yield from _changes(old.parts.get(key, Sketch("")), part, path + key)
        yield from (f"{path}−{key}" for key in old.parts if key not in new.parts)


def _sketch(value: Any, depth: int, allowance: Iterator[int]) -> Sketch:
    if (text := glance(value)) is not None:
        return Sketch(text)
    if type(value) is list and len(value) <= MOST_ITEMS and set(map(type, value)) <= {int, str}:
        return _row(tuple(value))
    if type(value).__module__ == "numpy" and getattr(value, "size", MOST_PARTS) < MOST_PARTS:
        return _sketch(value.tolist(), depth, allowance)
    kind = next(filter(_BRACKETS.__contains__, type(value).__mro__), object)
    named: Iterable[tuple[str, object]]
    if depth == DEEPEST or (kind is object and depth):
        return Sketch(_own_words(value) if kind is object else "…")
    if kind is not object and len(value) > MOST_ITEMS:
        named = ()
    elif kind is object:
        attributes = {} if callable(value) else getattr(value, "__dict__", {})
        named = ((f".{name}", part) for name, part in attributes.items())
    elif kind is dict:
        named = ((f"[{glance(key) or _own_words(key)}]", part) for key, part in value.items())
    elif hasattr(value, "_fields"):
        named = ((f".{name}", part) for name, part in zip(value._fields, value, strict=True))
    else:
        named = ((f"[{index}]", part) for index, part in enumerate(value))
    allowed = zip(named, allowance, strict=False)
    parts = {key: _sketch(part, depth + 1, allowance) for (key, part), _ in allowed}
    if kind is object:
        words = _own_words(value)
        return Sketch(words, words != type(value).__name__ and "…" not in words, parts)
    if kind in _SETS:
        parts = {part.text: part for part in sorted(parts.values(), key=_in_order)}
    return Sketch(*_summary(value, kind, parts), parts, kind)


def _in_order(item: Sketch) -> tuple[int, str]:
    return int(item.text) if item.text.removeprefix("-").isdecimal() else 0, item.text


@lru_cache(maxsize=4096)
def _row(items: tuple[int | str, ...]) -> Sketch:
    """The rows of a board come up again and again, and take most of the time."""
    parts = {f"[{index}]": Sketch(glance(item) or "") for index, item in enumerate(items)}
    return Sketch(*_summary(items, list, parts), parts, list)


def _summary(value: Any, kind: type, parts: Mapping[str, Sketch]) -> tuple[str, bool]:
    """A collection's text, and whether that is all of it."""
    left, right = tuple(_BRACKETS[kind])
    texts = [f"{k[1:-1]}: {part.text}" if kind is dict else part.text for k, part in parts.items()]
    is_whole = len(parts) == len(value) and all(part.is_whole for part in parts.values())
    if kind in _SETS and not value:
        return "set()", True
    if kind is tuple and len(value) == 1:
        right = ",)"
    if is_whole and len(text := left + ", ".join(texts) + right) <= LONGEST:
        return text, True
    rows = [part for part in parts.values() if part.kind is list]
    if kind is list and len(rows) == len(value) > 1 and len(set(map(len, value))) == 1:
        return f"{len(value)}×{len(value[0])} grid", False
    count, shown = f"{len(value):,} item{'s' * (len(value) != 1)}", ""
    for text in texts:
        if len(shown + text + count) + 6 > LONGEST:
            break
        shown += f"{text}, "
    return f"{left}{shown}{'… ' * bool(shown)}{count}{right}", False


def _own_words(value: object) -> str:
    """What its own `__str__` or `__repr__` says, unless that is an address or fails."""
    try:
        text = getattr(value, "__name__", None) if callable(value) else str(value)
    except RecursionError:
        raise
    except Exception:
        text = None
    return _one_line(text) if text and " at 0x" not in text else type(value).__name__


def _one_line(text: str) -> str:
    """On one line, and with nothing that a terminal would obey."""
    text = "".join(c if c.isprintable() else " " for c in text) if not text.isprintable() else text
    return clipped(text, LONGEST)
