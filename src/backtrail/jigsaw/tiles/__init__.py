"""The jigsaw from pixels: cut a picture into tiles, and put scrambled tiles back together.

picture    an array of height × width × channels
tile       one piece of a picture; n tiles are an n × height × width × channels array
seam       the line where two tiles meet
remainder  the strips at the right and the bottom that are too thin for a whole tile
gutter     what lies between two tiles, or is drawn over their seam

Start with `reassembly`, which takes a picture through each stage in turn:

find the grid   `finding` gives a `grid`, by the `lines` that look like seams and their `continuity`
cut             `cutting`, with `deblocking` after JPEG, or `folders` for loose tiles
cost the seams  `problem` chooses `seams` for photos and drawings, or `text_seams` for print
assemble        `solving` runs `jigsaw.assembly`, helped by `text_layout` or a `reference`
judge           `judging` says how sure each seam is, and whether to trust the `result`

`scrambling` makes puzzles, and `scoring` measures a result against its original.
"""
