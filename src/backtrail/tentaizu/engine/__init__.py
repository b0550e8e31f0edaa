"""What decides a board. Start with `region_search`.

region_search   the readable tier: propagate, guess, recurse; `counts` are its sets of numbers
regions         splits a board into independent regions, which `sweep` turns into diagrams
counter         counts every solution from those diagrams, exactly
small_boards    solves or counts a small board in one compiled call
solver          for a board of any size: is there no solution, one, or more? It calls on
repair          kernels that mend a picture of the board, by `learning` from conflicts, and on
exact_total     for a total that they cannot settle
"""

MAX_SMALL_CELLS = 1000  # Of a board for `small_boards`.
SECONDS_A_BOARD = 0.01  # At least, so that a head start lasts for a hundred boards at most.
