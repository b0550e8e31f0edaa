"""The tuned solver, from the top down.

plan              find a solution, probe for another, steer towards the total
exact_total       settles a total that steering could not, with `linear_programs` for wide regions
probing           the kernels that `plan` calls
repair            the search behind them, which mends a picture of the board
learning          propagation, and learning from conflicts
memory            the arrays of all three
"""
