"""The queens' figures. Start with `boards`. Importing any of them imports Matplotlib.

boards      a board, its attacks and its table of moves
charts      the course of one search, and a comparison of several
search_tree the tree of a backtracking search, drawn by `backtrail.render.trees`
animation   a search as a GIF
"""
