"""Making puzzles: scatter stars, write a hint in every other cell, and take hints away.

draft    the stars, and the hints that are still shown
swap     cells that can all be flipped, star for empty, and leave every hint met
gain     the stars that a swap adds; below zero, the stars that it takes away

A second solution differs from the first by a swap, so a hint can go if no swap appears where it
stood. That is a search of its neighbourhood, however large the board.

    puzzles    makes puzzles until a request is met
    draft      scatters the stars, and writes the hints
    dropping   drops hints while the solution stays the only one, or a grade's rules still find it
    swaps      finds the swaps near a hint
"""
