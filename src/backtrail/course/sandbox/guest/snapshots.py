"""Values in short. A *snapshot* is a copy of a value as text, which later changes do not touch.

A recursion passes on a large value, such as a board, almost as it got it. So a large argument is
shown by how it differs from the caller's: `grid[2][3]='*'`, `stars+(2, 3)`, or only `grid`.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

MAX_CHARACTERS = 32
MAX_ITEMS, MAX_PARTS = 128, 500  # In one collection, and in one snapshot.
MAX_LEVELS = 4
MAX_CHANGES = 2

_SCALARS = {int, float, bool, type(None)}
_SETS, _SEQUENCES = (set, frozenset), (list, deque, tuple)
_BRACKETS: dict[type, str] = {list: "[]", deque: "[]", tuple: "()"}
_BRACKETS |= dict.fromkeys((set, frozenset, dict), "{}")


class Snapshot(NamedTuple):
    """`text` says all if it `is_whole`. `parts` go by their index, key or attribute, as written."""

    text: str
    is_whole: bool = True
    parts: Mapping[str, "Snapshot"] = {}
    kind: type = object

    @property
    def size(self) -> int:
        """Roughly the work that it took."""
        return 1 + sum(1 + len(part.parts) for part in self.parts.values())


def snapshot(value: object) -> Snapshot:
    """The snapshot of an argument or a result.

    >>> [snapshot(each).text for each in ([(0, 1), (2, 3)], [[0] * 7] * 7, list(range(50)))]
    ['[(0, 1), (2, 3)]', '7×7 grid', '[0, 1, 2, 3, 4, 5, … 50 items]']
    """
    return _snapshot(value, 0, iter(range(MAX_PARTS)))


def quick_text(value: Any) -> str | None:
    """The text of a number, a short string or a cell, which takes no time. Otherwise None."""
    kind = type(value)
    if kind is int and (bits := value.bit_length()) > 3 * MAX_CHARACTERS:
        return f"a {bits:,}-bit number"
    if kind in _SCALARS:
        return repr(value)
    if kind is str:
        return repr(value if len(value) <= MAX_CHARACTERS else value[: MAX_CHARACTERS - 3] + "…")
    if kind is tuple and len(value) == 2 and type(value[0]) is type(value[1]) is int:
        return repr(value) if abs(value[0]) + abs(value[1]) < 10**12 else None
    return None


def argument_text(name: str, now: Snapshot, before: Snapshot | None) -> str:
    """An argument, given the caller's of the same name.

    >>> board = [["."] * 7 for _ in range(7)]
    >>> before, board[2][3] = snapshot(board), "*"
    >>> argument_text("board", snapshot(board), before), argument_text("board", before, before)
    ("board[2][3]='*'", 'board')
    """
    if now.is_whole or before is None or not now.parts:
        return f"{name}={now.text}"
    changes = list(islice(_changes(before, now, ""), MAX_CHANGES + 1))
    if len(changes) <= 1:
        return name + "".join(changes)
    more = " …" * (len(changes) > MAX_CHANGES)
    return f"{name}{{{'; '.join(changes[:MAX_CHANGES])}{more}}}"


def _changes(old: Snapshot, new: Snapshot, path: str) -> Iterator[str]:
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
            yield from _changes(old.parts.get(key, Snapshot("")), part, path + key)
        yield from (f"{path}−{key}" for key in old.parts if key not in new.parts)


def _snapshot(value: Any, depth: int, room: Iterator[int]) -> Snapshot:
    if (text := quick_text(value)) is not None:
        return Snapshot(text)
    if type(value) is list and len(value) <= MAX_ITEMS and set(map(type, value)) <= {int, str}:
        return _row(tuple(value))
    if type(value).__module__ == "numpy" and getattr(value, "size", MAX_PARTS) < MAX_PARTS:
        return _snapshot(value.tolist(), depth, room)
    kind = next(filter(_BRACKETS.__contains__, type(value).__mro__), object)
    named: Iterable[tuple[str, object]]
    if depth == MAX_LEVELS or (kind is object and depth):
        return Snapshot(_own_text(value) if kind is object else "…")
    if kind is not object and len(value) > MAX_ITEMS:
        named = ()
    elif kind is object:
        attributes = {} if callable(value) else getattr(value, "__dict__", {})
        named = ((f".{name}", part) for name, part in attributes.items())
    elif kind is dict:
        named = ((f"[{quick_text(key) or _own_text(key)}]", part) for key, part in value.items())
    elif hasattr(value, "_fields"):
        named = ((f".{name}", part) for name, part in zip(value._fields, value, strict=True))
    else:
        named = ((f"[{index}]", part) for index, part in enumerate(value))
    allowed = zip(named, room, strict=False)
    parts = {key: _snapshot(part, depth + 1, room) for (key, part), _ in allowed}
    if kind is object:
        words = _own_text(value)
        return Snapshot(words, words != type(value).__name__ and "…" not in words, parts)
    if kind in _SETS:
        parts = {part.text: part for part in sorted(parts.values(), key=_in_order)}
    return Snapshot(*_summary(value, kind, parts), parts, kind)


def _in_order(item: Snapshot) -> tuple[int, str]:
    return int(item.text) if item.text.removeprefix("-").isdecimal() else 0, item.text


@lru_cache(maxsize=4096)
def _row(items: tuple[int | str, ...]) -> Snapshot:
    """The rows of a board come up again and again, and take most of the time."""
    parts = {f"[{index}]": Snapshot(quick_text(item) or "") for index, item in enumerate(items)}
    return Snapshot(*_summary(items, list, parts), parts, list)


def _summary(value: Any, kind: type, parts: Mapping[str, Snapshot]) -> tuple[str, bool]:
    """A collection's text, and whether that is all of it."""
    left, right = tuple(_BRACKETS[kind])
    texts = [f"{k[1:-1]}: {part.text}" if kind is dict else part.text for k, part in parts.items()]
    is_whole = len(parts) == len(value) and all(part.is_whole for part in parts.values())
    if kind in _SETS and not value:
        return "set()", True
    if kind is tuple and len(value) == 1:
        right = ",)"
    if is_whole and len(text := left + ", ".join(texts) + right) <= MAX_CHARACTERS:
        return text, True
    rows = [part for part in parts.values() if part.kind is list]
    if kind is list and len(rows) == len(value) > 1 and len(set(map(len, value))) == 1:
        return f"{len(value)}×{len(value[0])} grid", False
    count, shown = f"{len(value):,} item{'s' * (len(value) != 1)}", ""
    for text in texts:
        if len(shown + text + count) + 6 > MAX_CHARACTERS:
            break
        shown += f"{text}, "
    return f"{left}{shown}{'… ' * bool(shown)}{count}{right}", False


def _own_text(value: object) -> str:
    """What its own `__str__` or `__repr__` says, unless that is an address or fails."""
    try:
        text = getattr(value, "__name__", None) if callable(value) else str(value)
    except RecursionError:
        raise
    except Exception:
        text = None
    if not text or " at 0x" in text:
        return type(value).__name__
    text = "".join(c if c.isprintable() else " " for c in text[: MAX_CHARACTERS + 1])
    return text if len(text) <= MAX_CHARACTERS else f"{text[: MAX_CHARACTERS - 1]}…"
