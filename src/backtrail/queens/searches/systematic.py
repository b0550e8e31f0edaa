"""Searches that miss nothing: one that comes back without a solution has proved that there is none.

*Backtracking* fills an empty board, one column a level of recursion, and takes back what leads
nowhere. A *frontier search* looks for a path of moves from a full board to a solution.

node       a board, with the path of moves that reached it
frontier   the nodes that have been reached, and wait to be visited
expand     put a node's successors, the N(N − 1) boards one move away, on the frontier

The five frontier searches differ only in which node leaves next. A graph search passes over boards
that it has met before, and a tree search does not. As in SimpleAI, a node is tested when it leaves
the frontier, and ties are left to `heapq`, so both visit the same nodes in the same order.
"""

import heapq
import itertools
from collections import deque
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from random import Random

from backtrail.core.budget import Budget
from backtrail.queens.searches.counted_board import CountedBoard
from backtrail.queens.searches.steps import Ending, Event, Events, Kind, SearchStopped, Visit

Attempt = Generator[Event, None, bool]  # It yields events, and returns whether the board is full.
SafeRows = dict[int, list[int]]  # For each empty column, the rows that no queen attacks.

MAX_BOARDS = 1_000_000  # About 200 MB.


def backtracking(board: CountedBoard, rng: Random, budget: Budget) -> Attempt:
    """Go from left to right, trying every row against the queens already placed."""
    return fill(board, column=0)


def forward_checking(board: CountedBoard, rng: Random, budget: Budget) -> Attempt:
    """Cross off the squares that each new queen attacks. Turn back if a column has none left."""
    return fill_looking_ahead(board, all_rows(board.n), choose_column=min)


def fewest_options_first(board: CountedBoard, rng: Random, budget: Budget) -> Attempt:
    """Forward checking that always fills the column with the fewest rows left."""
    return fill_looking_ahead(board, all_rows(board.n), choose_column=tightest_column)


def fill(board: CountedBoard, column: int) -> Attempt:
    """Fill this column and all those to its right."""
    if column == board.n:
        return True
    for row in range(board.n):
        if board.attacks_at(column, row):
            yield Event(Kind.REJECT, column, row)
            continue
        board.place(column, row)
        yield Event(Kind.PLACE, column, row)
        if (yield from fill(board, column + 1)):
            return True
        board.lift(column)
        yield Event(Kind.TAKE_BACK, column, row)
    return False


def fill_looking_ahead(
    board: CountedBoard, safe: SafeRows, choose_column: Callable[[SafeRows], int]
) -> Attempt:
    """Fill the columns in `safe`, in the order that `choose_column` takes them."""
    if not safe:
        return True
    column = choose_column(safe)
    for row in safe[column]:
        still_safe = cross_off(safe, column, row)
        if wiped_out := [other for other, rows in still_safe.items() if not rows]:
            yield Event(Kind.WIPE_OUT, column, row, wiped_out[0])
            continue
        board.place(column, row)
        yield Event(Kind.PLACE, column, row)
        if (yield from fill_looking_ahead(board, still_safe, choose_column)):
            return True
        board.lift(column)
        yield Event(Kind.TAKE_BACK, column, row)
    return False


def cross_off(safe: SafeRows, column: int, row: int) -> SafeRows:
    """The rows that the other columns have left once a queen stands on this square."""
    still_safe = {}
    for other, rows in safe.items():
        if distance := other - column:
            attacked = (row, row + distance, row - distance)
            still_safe[other] = [option for option in rows if option not in attacked]
    return still_safe


def tightest_column(safe: SafeRows) -> int:
    """The column with the fewest rows left, and of those the leftmost."""
    return min(safe, key=lambda column: len(safe[column]))


def all_rows(n: int) -> SafeRows:
    return {column: list(range(n)) for column in range(n)}


@dataclass(slots=True, eq=False)
class Node:
    rows: bytes
    parent: "Node | None" = None
    depth: int = 0
    priority: float = 0

    def __lt__(self, other: "Node") -> bool:
        return self.priority < other.priority

    def path(self) -> Iterator[bytes]:
        """The boards from this one back to the start."""
        node: Node | None = self
        while node:
            yield node.rows
            node = node.parent


class Fifo(deque[Node]):
    """First in, first out."""

    put, take = deque.append, deque.popleft


class Lifo(deque[Node]):
    """Last in, first out."""

    put, take = deque.append, deque.pop


class Heap(list[Node]):
    """Lowest priority first."""

    def put(self, node: Node) -> None:
        heapq.heappush(self, node)

    def take(self) -> Node:
        return heapq.heappop(self)


def breadth_first(
    board: CountedBoard, rng: Random, budget: Budget, graph_search: bool = True
) -> Events:
    """Visit the shallowest node. The path found is a shortest one."""
    return FrontierSearch(board, graph_search).explore(Fifo())


def depth_first(
    board: CountedBoard, rng: Random, budget: Budget, graph_search: bool = True
) -> Events:
    """Visit the newest node."""
    return FrontierSearch(board, graph_search).explore(Lifo())


def iterative_deepening(
    board: CountedBoard, rng: Random, budget: Budget, graph_search: bool = False
) -> Events:
    """Search depth-first to a limit of 0 moves, then 1, then 2…

    As a tree search it finds a shortest path, and holds few boards. A graph search may first meet
    a board by a long path, and then pass over the short one.
    """
    search = FrontierSearch(board, graph_search)
    for limit in itertools.count():
        may_go_deeper = yield from search.explore(Lifo(), limit=limit)
        # Every board is within N moves of the start.
        if not may_go_deeper or (limit == board.n and not graph_search):
            return


def greedy(board: CountedBoard, rng: Random, budget: Budget, graph_search: bool = True) -> Events:
    """Visit the node with the lowest cost h: its attacking pairs, or a heuristic's number."""
    return FrontierSearch(board, graph_search).explore(Heap(), lambda moves, h: h)


def a_star(board: CountedBoard, rng: Random, budget: Budget, graph_search: bool = True) -> Events:
    """Visit the node with the lowest sum of moves made and h.

    One move can remove several pairs, so they overestimate, and the path may not be a shortest.
    """
    return FrontierSearch(board, graph_search).explore(Heap(), lambda moves, h: moves + h)


class FrontierSearch:
    """The loop that all five share, and a count of its work."""

    def __init__(self, board: CountedBoard, graph_search: bool) -> None:
        self.board = board
        self.start = bytes(board.rows)
        self.graph_search = graph_search
        self.expanded = 0
        self.largest_frontier = 1

    def explore(
        self,
        frontier: Fifo | Lifo | Heap,
        priority: Callable[[int, float], float] | None = None,
        limit: int | None = None,
    ) -> Generator[Event, None, bool]:
        """Visit nodes until one is a solution. Return whether one may lie past the limit."""
        frontier.put(root := Node(self.start))
        met: dict[bytes, Node | None] = {root.rows: root}  # A board's node, while that waits.
        held, any_cut_off = 1, False
        while frontier:
            node = frontier.take()
            self.board.reset(node.rows)
            if not self.board.pairs:
                yield self._event(Kind.GOAL, node, len(frontier), tuple(node.path())[::-1])
                return False
            if self.graph_search:
                met[node.rows] = None
            if node.depth == limit:
                any_cut_off = True
                yield self._event(Kind.CUT_OFF, node, len(frontier))
                continue
            if held > MAX_BOARDS:
                raise SearchStopped(Ending.OUT_OF_MEMORY, f"it holds over {MAX_BOARDS:,} boards")

            for child in self._successors(node, priority):
                if not self.graph_search:
                    frontier.put(child)
                elif child.rows not in met:
                    frontier.put(child)
                    met[child.rows] = child
                elif isinstance(frontier, Heap) and (old := met[child.rows]) and child < old:
                    frontier.remove(old)
                    heapq.heapify(frontier)
                    frontier.put(child)
                    met[child.rows] = child
            held = max(len(met), len(frontier))
            self.expanded += 1
            self.largest_frontier = max(self.largest_frontier, len(frontier))
            yield self._event(Kind.EXPAND, node, len(frontier))
        return any_cut_off

    def _successors(
        self, node: Node, priority: Callable[[int, float], float] | None
    ) -> Iterator[Node]:
        """Column by column from the left, and in each from row 1 up."""
        depth = node.depth + 1
        for column, own_row in enumerate(node.rows):
            costs = self.board.costs_in(column) if priority else []
            rows = bytearray(node.rows)
            for row in range(len(rows)):
                if row != own_row:
                    rows[column] = row
                    rank = priority(depth, costs[row]) if priority else 0
                    yield Node(bytes(rows), node, depth, rank)

    def _event(self, kind: Kind, node: Node, waiting: int, path: tuple[bytes, ...] = ()) -> Event:
        visit = Visit(node.depth, waiting, self.expanded, self.largest_frontier, path)
        return Event(kind, visit=visit)
