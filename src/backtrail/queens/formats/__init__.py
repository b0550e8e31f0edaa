"""Files of queens. Start with `placements` or `positions`, which find the format from the content.

placements   boards with a queen in every column, to read and to write
positions    boards that are yet to be completed: named squares, CSPLib's files and JSON
drawings     boards drawn as text, as lists of rows or in FEN, which both of them read
"""
