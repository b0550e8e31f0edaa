"""The tuned solver and the exact counter.

Shared by both, in plain Python and NumPy:

    regions     propagate the hints, and split what stays open into independent regions
    order       choose the order in which to cross a region
    sweep       cross it, and record every way to do so as a diagram

The counter:

    census      count a whole board
    counting    count one diagram's paths, forward and back
    tally       add the regions' counts up to the total

The solver, from the top down:

    loading     import and compile it when it is first needed
    solver      the plan: find a solution, probe for another, steer towards the total
    totals      exact reasoning about a total that steering could not settle, which uses
                `paths` for narrow regions, and `bounds` and `program` for wide ones
    search      the Python face of the kernels

Its kernels: quick, pairs, probing, transfer, repair, learning, and state, which lays out memory.
"""
