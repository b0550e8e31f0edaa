"""Counting every solution. Read the modules in this order.

recursive   the textbook counter, which answers small boards
total       `count`: checks the arguments, runs the parts and adds them up
split       the idea behind the tuned counter, and how its work is cut into parts
join        counts one part, with the kernels in `placements` and `pairs`
vectors     the vector instructions under those kernels
symmetric   the solutions that a turn leaves unchanged, for the count up to symmetry
workers     runs parts on threads; `cluster` runs them on Dask
checkpoint  the file of finished parts
"""
