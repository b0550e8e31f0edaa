"""What decides a board. Start with `region_search`.

region_search   the readable tier: propagate, guess, recurse; `counts` are its sets of numbers
regions         splits a board into independent regions, which `sweep` turns into diagrams
counter         counts every solution from those diagrams, exactly
tiers           loads the two below when they are worth the wait
small_boards    solves or counts a small board in one compiled call
solver/         for a board of any size: is there no solution, one, or more?
"""

MAX_SMALL_CELLS = 1000  # Of a board for `small_boards`.
