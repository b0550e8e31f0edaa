"""Solve a cardboard jigsaw from pictures of its pieces.

sighting   one piece as one picture shows it. A piece may have several
outline    a piece's rim, clockwise. Points are complex numbers, `x + y * 1j`, with y downwards
side       the outline from one corner to the next: flat, or with a tab or a blank
seam       two sides that meet. Sides are numbered as the edges of `assembly.edges` are

Start with `solving`, which runs the stages:

survey     find the pieces in all the pictures, which `sources` lists, with `finding/`
repeats    count a piece once, however often it was seen
rivals     choose each piece's outline, and with `backs` which face is up
sides      measure how far sides differ in shape and in colour, with `comparing`
fits       turn that into the cost of a seam
laying     lay the pieces out, with the assembly that tiles use too
judging    say how sure each seam is
poses      work out exactly where each piece lies in the finished puzzle
result     what the caller gets

`piece` holds the data that they pass on, `curves` the geometry, and `making` cuts a new puzzle.
"""
