"""Solve a cardboard jigsaw from pictures of its pieces.

detection   one piece as one picture shows it. A piece may have several
outline     a piece's rim, clockwise. Points are complex numbers, `x + y * 1j`, with y downwards
side        the outline from one corner to the next: flat, or with a tab or a blank
seam        two sides that meet. Sides are numbered as the edges of `assembly.edges` are
lid         a picture of the finished puzzle
gap         an empty place in or beside the part that is already built

Start with `solving`, which runs the stages:

photos         read the pictures, and describe the pieces in them. It uses
  background     how strongly each pixel stands out
  segmentation   which regions are pieces
  tracing        their exact outlines, with the geometry of `outlines`
  camera         the slant of the photo
duplicates     count a piece once, and choose its face and its outline
lid            find each piece on the lid
matching       measure how far two sides differ in shape and in colour
seams          turn that into the cost of a seam
assembling     lay the pieces out, with the assembly that tiles use too
confidence     say how sure each seam is
gaps           find the best pieces for each gap
result         what the caller gets

`cutting` makes a new puzzle from a picture.
"""
