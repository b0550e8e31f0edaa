"""The compiled loops under `join`. Read the modules in this order.

listing     lists the ways to put queens on a grid
dense       counts the partners on two grids by trying all pairs, where a grid has few queens
sparse      finds them through an index, where a grid has many
symmetric   a search of its own, for the solutions that a turn leaves unchanged
vectors     the vector instructions under all of these

Indices in hot loops are unsigned, which spares Numba's test for negative ones.
"""
