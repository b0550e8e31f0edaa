"""How large a jigsaw may be."""

from backtrail.core.errors import InputError

MAX_SIDE = 300
MAX_PIXELS = 150_000_000
MAX_TILES = 40_000


def check_pixel_count(count: int, name: str) -> None:
    """Refuse a picture that is over the limit."""
    if count > MAX_PIXELS:
        raise too_many_pixels(name)


def too_many_pixels(name: str, most: int = MAX_PIXELS) -> InputError:
    """The error for a picture that is over the limit."""
    return InputError(
        f"{name} is over the limit of {most / 10**6:g} megapixels. Use a smaller picture."
    )


def check_tile_count(count: int) -> None:
    """Refuse a puzzle that is over the limit."""
    if count > MAX_TILES:
        raise InputError(
            f"{count:,} tiles are over the limit of {MAX_TILES:,} tiles. Use fewer, larger ones."
        )
