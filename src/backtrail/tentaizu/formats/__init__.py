"""Reading boards from text in any known format, and writing them.

The rule is to find the cells, and then what their symbols mean. Where either step can go two ways
and the text does not settle it, the board is refused, with both ways and the option that picks one.

reading     goes through a text, and gives a reading of each board; start here
notations   reads what stands above a grid, and puzz.link addresses
meaning     says what each cell of a grid means, and which cells are the board

`backtrail.io.grids` and `backtrail.io.literals` find the cells.
"""
