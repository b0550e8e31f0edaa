"""Reading boards from text in any known format, and writing them.

The rule is to find the cells, and then what their symbols mean. Where either step can go two ways
and the text does not settle it, the board is refused, with both ways and the option that picks one.

reading   goes through a text, and gives a reading of each board; start here
headers   reads what stands above a grid
sizes     says which cells of a grid are the board
symbols   says what each cell means
address   reads and writes puzz.link addresses

`backtrail.io.grids` and `backtrail.io.literals` find the cells.
"""

from backtrail.tentaizu.formats.address import has_address, to_address
from backtrail.tentaizu.formats.reading import FORMATS, Reading, parse, read_boards, to_text

__all__ = ["FORMATS", "Reading", "has_address", "parse", "read_boards", "to_address", "to_text"]
