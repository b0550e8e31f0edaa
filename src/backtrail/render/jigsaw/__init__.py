"""The jigsaw's figures.

joining_order   the course's table of the order in which pieces joined
views           a rebuilt picture, with a caption or growing tile by tile
"""
