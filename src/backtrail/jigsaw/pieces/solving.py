from backtrail.jigsaw.cardboard.solving import fit_pieces  # noqa: F401
