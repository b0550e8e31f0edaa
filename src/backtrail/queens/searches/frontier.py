"""Searches that keep a frontier of boards, and look for a path of moves to a solution.

node       a board, with the path of moves that reached it
frontier   the nodes that have been reached, and wait to be visited
expand     put a node's successors, the N(N − 1) boards one move away, on the frontier

The five differ only in which node leaves the frontier next. A graph search passes over boards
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

MAX_BOARDS = 1_000_000  # About 200 MB.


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
