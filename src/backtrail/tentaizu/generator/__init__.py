"""Making puzzles: scatter stars, write a hint in every other cell, and take hints away.

sky      the stars, and the hints that are still shown
swap     cells that can all be flipped, star for empty, and leave every hint met
gain     the stars that a swap adds; below zero, the stars that it takes away

A second solution differs from the first by a swap, so a hint can go if no swap appears where it
stood. That is a search of its neighbourhood, however large the board. `swaps` has the readable
search, `kernel` the tuned one, and `tangles` finishes what both give up. `thinning` drops hints
with their help, and `ledger` minds the total. `graded` drops hints by the rules of a grade
instead. `puzzles` repeats all this until a `request` is met.
"""

from backtrail.tentaizu.generator.puzzles import Puzzle, generate, generate_many, generate_puzzles

__all__ = ["Puzzle", "generate", "generate_many", "generate_puzzles"]
