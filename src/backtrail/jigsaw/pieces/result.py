from backtrail.jigsaw.cardboard.result import CardboardPiece, PieceLayout  # noqa: F401
