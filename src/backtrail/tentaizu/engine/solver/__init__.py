"""The tuned solver, from the top down.

plan              find a solution, probe for another, steer towards the total
exact_total       settles a total that steering could not, with `linear_programs` for wide regions
repair            the kernels that `plan` calls, which mend a picture of the board
learning          propagation, and learning from conflicts
memory            the arrays of both
"""
