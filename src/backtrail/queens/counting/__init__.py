"""Counting every solution. Read the modules in this order.

recursive   the textbook counter, which answers small boards
total       `count`, and its shards: checks the arguments, runs the parts and adds them up
split       the idea behind the tuned counter, and how its work is cut into parts
join        counts one box, with the loops in `kernels`
workers     runs parts on threads, or on Dask
checkpoint  the file of finished parts
estimate    the count and its cost, from a random sample
verify      counts some recorded parts again
"""
