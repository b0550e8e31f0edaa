from backtrail.jigsaw.cardboard.photos import find_pieces  # noqa: F401
