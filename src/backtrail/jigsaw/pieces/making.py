from backtrail.jigsaw.cardboard.cutting import Spread, cut_pieces  # noqa: F401
