"""Tentaizu's figures. Start with `boards`, which the others build on.

boards   a board with its stars and marks, and sheets of them
views    the picture of each kind of result
scenes   a picture for each step of an explanation
book     a PDF of puzzles
"""
