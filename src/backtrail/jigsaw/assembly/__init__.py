"""Lay tiles or cardboard pieces out in a grid, given only what each seam would cost.

Start with `solver`, which runs the stages. In the order of their work:

edges       how edges, poses and orientations are numbered
costs       what a puzzle must say of its seams, and each edge's shortlist of mates
joining     weigh rival seams by the 2×2 loops that they close, and join tiles into segments
board       a frame with tiles in it, and what they gain there
placement   put a frame round the largest segment, pack the others in, and fill the gaps
refinement  place the doubtful parts again
layout      the result, for tiles and cardboard pieces alike
"""
