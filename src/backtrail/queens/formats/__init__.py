"""Files of queens: `placements` have one in every column, and `positions` are yet to be completed.

Either may be a `drawn` board.
"""
