"""Tentaizu's figures. Start with `boards`, which the others build on.

boards          a board, with its stars and marks
heat_map        the odds of a star in each cell
storyboard      what to show for each step of an explanation; `step_pictures` draws it
search_tree     the recursive search as a tree
book            a PDF of puzzles, laid out on a `page`
"""
