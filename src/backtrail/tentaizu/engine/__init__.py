"""The tuned solver and the exact counter.

Plain Python, shared by both:

    regions     propagate the hints, and split what is left into independent regions
    sweep       cross one region, carrying counts by number of stars
    tally       add the regions' counts up to the total

The solver, from the top down:

    solver      the plan: find a solution, probe for another, steer towards the total
    totals      exact reasoning about a total that steering could not settle
    bounds      what linear algebra says about a region too wide to sweep
    search      the Python face of the kernels
    probing, repair, learning, state    the kernels
"""
