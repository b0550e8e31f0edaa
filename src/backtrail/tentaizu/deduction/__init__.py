"""Tentaizu solved as a person would: one deduction at a time, always the easiest.

open cell   a cell that is not yet known to be a star or empty
need        the stars that a hint still lacks; `left` is the same for the whole board
fact        a cell, and whether it holds a star
bound       some facts, of which all hold but for so many exceptions, its slack

Start with `driver`. It applies the `rules` to a `working_board`, and `wording` makes `steps` of
what they find. `replay` does the same for the guesses of the region search.
`explanation`, `grading`, `coaching`, `checking` and `clash` are what users call.
"""
