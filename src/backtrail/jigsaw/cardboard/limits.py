"""How large a cardboard jigsaw may be. One picture is limited as in `io.pixels`."""

from backtrail.core.errors import InputError

MAX_PIECES = 10_000
MAX_DETECTIONS = 30_000
MAX_PICTURES = 20_000
MIN_PIECE_PIXELS = 24
"""From corner to corner. Anything smaller is dust."""


def check_count(count: int, limit: int, things: str) -> None:
    """Refuse more pictures or pieces than the limit."""
    if count > limit:
        raise InputError(
            f"{count:,} {things} are over the limit of {limit:,}. Solve the puzzle in parts."
        )
