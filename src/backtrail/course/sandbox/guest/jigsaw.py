"""The operations of a jigsaw review. A piece is told by its index in `pieces`, never by `==`."""

import inspect
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from types import FrameType
from typing import Any, NamedTuple

from .names import plain, required
from .program import Program
from .protocol import Failure, NoResult
from .stand_ins import DRAWING, CellTable

FOREIGN = -1  # The index of what is no piece of this puzzle.
MAX_PIECES = 2000
MAX_DRAWS = 200_000
MAX_DEPTHS, DEPTH_EVERY = 20, 19  # How deep her recursion is, is looked at for some draws only.

Shape = tuple[int, int]
Links = tuple[list[str], list[str], list[str]]


class NewPieces(NamedTuple):
    """Two pieces as her constructor makes them: their ids, and the first one's links."""

    secret_ids: tuple[str, str]
    links: str
    has_empty_list: bool
    share_links: bool


class Graph(NamedTuple):
    """A new puzzle. `places` gives, for each place in `pieces`, the first place of its piece."""

    places: list[int]
    secret_ids: list[str]
    links: list[list[int]]


class Draws(NamedTuple):
    """What `random_piece` gave for each list to exclude, up to a failure; then `pieces`."""

    graph: Graph
    drawn: list[list[int]]
    foreign: str
    failure: Failure | None
    pieces: list[int]


class Run(NamedTuple):
    """A run of `p_solve`. `order` is None unless it gave a list. `depths` are for some draws."""

    graph: Graph
    failure: Failure | None
    order: list[int] | None
    shown: str
    is_none: bool
    drawn: list[int]
    depths: list[int]
    printed: str


class Table(NamedTuple):
    """A run of `p_solve_table`: what each `p_solve` gave, and the texts drawn, by position."""

    graph: Graph
    orders: list[list[int]]
    drawn: list[int]
    cells: list[tuple[float, float, str]]
    labels: list[tuple[float, float, str]]


def new_pieces(program: Program, shape: Shape) -> NewPieces:
    one, other = _piece(program, shape, 3, 7), _piece(program, shape, 4, 7)
    links = program.part(one, "connected_pieces")
    if isinstance(links, set):
        program.note("connected_pieces is a set, not a list.")
    return NewPieces(
        (_secret_id(program, one), _secret_id(program, other)),
        program.shown(links),
        isinstance(links, list | set) and not links,
        links is program.part(other, "connected_pieces"),
    )


def connect(program: Program, shape: Shape) -> tuple[Links, Links]:
    """The links of pieces a, b and c, after `a.connect_to(b)` and then after `a.connect_to(c)`."""
    pieces = {name: _piece(program, shape, 0, column) for column, name in enumerate("abc")}
    names = {id(piece): name for name, piece in pieces.items()}

    def links(piece: object) -> list[str]:
        linked = list(program.part(piece, "connected_pieces"))[:9]
        return sorted(names.get(id(each)) or program.shown(each) for each in linked)

    def after_connecting(other: str) -> Links:
        connect_to = program.part(pieces["a"], "connect_to")
        program.value_of(f"a.connect_to({other})", connect_to, pieces[other])
        return links(pieces["a"]), links(pieces["b"]), links(pieces["c"])

    return after_connecting("b"), after_connecting("c")


def describe(program: Program, shape: Shape) -> tuple[str, str]:
    """A piece as a string, and its id."""
    if program.call(str, piece := _piece(program, shape, 3, 7)).error:
        with suppress(NoResult):  # Her puzzle's ids may be strings, which need no `str`.
            if isinstance(program.part(_Puzzle(program, shape).pieces[0], "secret_id"), str):
                piece = _piece(program, shape, 3, 7, as_text=True)
    text = program.value_of("str(piece), for the piece (3, 7)", str, piece)
    return text[:200], _secret_id(program, piece)


def new_puzzle(program: Program, shape: Shape) -> Graph:
    return _Puzzle(program, shape).graph


def draw(program: Program, shape: Shape, trials: list[tuple[list[int], int]]) -> Draws:
    """Call `random_piece` so many times for each list to exclude."""
    puzzle = _Puzzle(program, shape)
    random_piece = program.part(puzzle.puzzle, "random_piece")
    drawn: list[list[Any]] = []

    def draw_all() -> None:
        for indices, times in trials:
            exclude = [puzzle.pieces[index] for index in indices]
            drawn.append([random_piece(list(exclude)) for _ in range(times)])

    error = program.call(draw_all).error
    foreign = next((p for each in drawn for p in each if id(p) not in puzzle.index), None)
    return Draws(
        puzzle.graph,
        list(map(puzzle.indices, drawn)),
        program.shown(foreign),
        None if error is None else program.failure(error),
        puzzle.indices(puzzle.flat_pieces()),
    )


def solve(program: Program, shape: Shape, rewiring: list[int]) -> Run:
    """Solve a new puzzle. With `rewiring`, piece `rewiring[i]` first takes over piece i's links."""
    puzzle = _Puzzle(program, shape)
    if rewiring:
        puzzle.rewire(rewiring)
    with puzzle.watched():
        value, error = puzzle.solve()
    printed = program.console.printed
    failure = None if error is None else program.failure(error)
    order, drawn = puzzle.order(value), puzzle.indices(puzzle.drawn)
    result = order, program.shown(value), value is None
    return Run(puzzle.graph, failure, *result, drawn, puzzle.depths, printed)


def draw_table(program: Program, shape: Shape) -> Table:
    puzzle = _Puzzle(program, shape)
    method, handed = program.part(puzzle.puzzle, "p_solve_table"), []
    DRAWING.kept_table, DRAWING.kept_labels = CellTable(), {}
    with puzzle.watched():
        if required(method):
            program.note("p_solve_table needs an argument, and was given p_solve's result.")
            handed.append(puzzle.solve()[0])
        program.value_of("Puzzle().p_solve_table()", method, *handed)
    cells = DRAWING.kept_table.get_celld()
    return Table(
        puzzle.graph,
        [puzzle.order(each) or [] for each in puzzle.solved[-20:]],
        puzzle.indices(puzzle.drawn),
        [(float(r), float(c), cell.get_text().text[:100]) for (r, c), cell in cells.items()],
        [(y, x, label.text[:100]) for (y, x), label in DRAWING.kept_labels.items()],
    )


def make_puzzle(program: Program, shape: Shape) -> Any:
    kind = program.require_class("Puzzle", "p_solve", "random_piece", "p_solve_table")
    (rows, columns), names = shape, required(kind)
    sizes = [
        rows * columns if "piece" in name else columns if re.match("col|w", name) else size
        for name, size in zip(names, (rows, columns, *[rows] * len(names)), strict=False)
    ]
    if names[:2] == ["width", "height"]:
        sizes[1] = rows
    if sizes:
        program.note(f"Puzzle needs a size, and was given {rows} by {columns}.")
    return program.value_of("Puzzle()", kind, *sizes)


def _secret_id(program: Program, piece: object) -> str:
    return str(program.part(piece, "secret_id"))[:100]


def _piece(program: Program, shape: Shape, row: int, column: int, as_text: bool = False) -> Any:
    """A lone piece, made in whichever way her constructor wants."""
    kind = program.find_class("PuzzlePiece", "connect_to")
    kind = kind or type(_Puzzle(program, shape).pieces[0])  # It may be in another file of hers.
    secret = str((row, column)) if as_text else (row, column)
    links = program.names.get("connected_pieces", "connect")
    names = inspect.signature(kind).parameters
    wanted = [name for name in names if not re.search(f"(?i)connect|link|neighb|{links}", name)]
    values: list[Any] = [secret]
    if len(wanted) == 2:
        program.note("PuzzlePiece takes its two coordinates apart.")
        values = [row, column]
    settings: dict[str, Any] = {name: [] for name in required(kind)}
    settings.update(zip(wanted, values, strict=False))
    doing = f"PuzzlePiece({', '.join(map(repr, settings.values()))})"
    piece = program.value_of(doing, partial(kind, **settings))
    if not wanted:
        name = program.name_of(piece, "secret_id")
        program.value_of("Setting secret_id", setattr, piece, name, secret)
    return piece


class _Puzzle:
    """A new object of her class, with what it has drawn and solved while it was watched."""

    def __init__(self, program: Program, shape: Shape) -> None:
        self._program = program
        self.puzzle = make_puzzle(program, shape)
        program.seed_random()  # Her constructor may have set a seed of her own.
        self.pieces = self.flat_pieces()
        self.index = {id(piece): index for index, piece in reversed(list(enumerate(self.pieces)))}
        self.drawn: list[Any] = []
        self.depths: list[int] = []
        self.solved: list[Any] = []
        p_solve = getattr(self.puzzle, program.spelling(self.puzzle, "p_solve") or "", None)
        self._needed = required(p_solve) if p_solve else []
        first = self.pieces[0] if self.pieces else None
        self._links = program.name_of(first, "connected_pieces") if self.pieces else ""
        secret = program.spelling(first, "secret_id") or "secret_id"
        self.graph = Graph(
            self.indices(self.pieces),
            [str(getattr(piece, secret, None))[:100] for piece in self.pieces],
            [self.indices(getattr(piece, self._links))[:50] for piece in self.pieces],
        )

    def flat_pieces(self) -> list[Any]:
        held = self._program.part(self.puzzle, "pieces")
        if isinstance(held, dict):
            self._program.note("pieces is a dict, not a list.")
            held = list(held.values())
        held = held.tolist() if hasattr(held, "tolist") else held
        if not isinstance(held, list | tuple):
            raise NoResult(f"Puzzle().pieces is {self._program.shown(held)}, not a list of pieces.")
        flat = [p for row in held for p in (row if isinstance(row, list | tuple) else [row])]
        return flat[:MAX_PIECES]

    def indices(self, pieces: Iterable[object]) -> list[int]:
        return [self.index.get(id(piece), FOREIGN) for piece in pieces]

    def order(self, result: Any) -> list[int] | None:
        if isinstance(result, tuple) and len(result) == 2:
            self._program.note("p_solve returns a pair, of which the list was taken.")
            result = next((part for part in result if isinstance(part, list)), result)
        return self.indices(result[:MAX_PIECES]) if isinstance(result, list | tuple) else None

    def rewire(self, rewiring: list[int]) -> None:
        """Give each piece another's links. Its `secret_id` and its place then mislead."""
        for index, links in zip(rewiring, self.graph.links, strict=True):
            piece, others = self.pieces[index], [self.pieces[rewiring[each]] for each in links]
            setattr(piece, self._links, type(getattr(piece, self._links))(others))

    def solve(self) -> tuple[Any, BaseException | None]:
        """Call `p_solve`. If it takes its state as arguments, her `p_solve_table` knows which."""
        program, name = self._program, self._program.name_of(self.puzzle, "p_solve")
        if not self._needed:
            return program.call(getattr(self.puzzle, name))
        starter = getattr(self.puzzle, program.spelling(self.puzzle, "p_solve_table") or "", None)
        if starter and not required(starter):
            error = program.call(starter).error
            if self.solved or (error and self.drawn):
                program.note("p_solve needs arguments, so p_solve_table was left to call it.")
                return (self.solved[-1], None) if self.solved else (None, error)
        values = list(map(_first_value, self._needed))
        if None in values:
            text = f"p_solve needs {', '.join(self._needed)}. Give each a default value."
            raise NoResult(text, is_fault=False)
        program.note(f"p_solve needs arguments, and was given {str(values)[1:-1]}.")
        return program.call(getattr(self.puzzle, name), *values)

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Keep the result of each outermost call of `random_piece` and `p_solve`."""

        def keep_draw(piece: object) -> None:
            if piece is None:  # The box is empty.
                return
            if len(self.drawn) % DEPTH_EVERY == 0 and len(self.depths) < MAX_DEPTHS:
                self.depths.append(self._depth(sys._getframe()))
            if len(self.drawn) < MAX_DRAWS:
                self.drawn.append(piece)

        with self._spy("random_piece", keep_draw), self._spy("p_solve", self.solved.append):
            yield

    def _depth(self, frame: FrameType | None) -> int:
        """The most calls of one function of hers that are under way."""
        codes = []
        while frame:
            codes.append(frame.f_code)
            frame = frame.f_back
        counts = Counter(ids := list(map(id, codes)))  # Code is slow to hash.
        distinct = dict(zip(ids, codes, strict=True)).values()
        return max((counts[id(code)] for code in distinct if self._program.owns(code)), default=0)

    @contextmanager
    def _spy(self, name: str, hear: Callable[[Any], None]) -> Iterator[None]:
        kind, found = type(self.puzzle), self._program.spelling(type(self.puzzle), name)
        if found is None:
            yield
            return
        real = getattr(kind, found)

        def spy(*arguments: Any, **settings: Any) -> Any:
            setattr(kind, found, real)  # If it calls itself, the spy must not double the stack.
            try:
                result = real(*arguments, **settings)
            finally:
                setattr(kind, found, spy)
            hear(result)
            return result

        setattr(kind, found, spy)
        try:
            yield
        finally:
            setattr(kind, found, real)


def _first_value(argument: str) -> object:
    """What a first call would give for an argument of this name: 0, [], or None if unclear."""
    if re.search("count|tries|attempt|draws|picks|num|times|steps", plain(argument)):
        return 0
    lists = "placed|solved|list|pieces|order|exclude|solution|assembled|joined|used|together"
    return [] if re.search(lists, plain(argument)) else None
