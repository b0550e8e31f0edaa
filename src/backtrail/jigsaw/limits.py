"""How large a jigsaw may be, and checks of the numbers that callers give."""

from numbers import Integral

from backtrail.errors import InputError

MAX_SIDE = 300
MAX_PIXELS = 150_000_000
MAX_TILES = 40_000


def at_least(least: int, value: object, name: str) -> int:
    """A Python or NumPy integer as an int. `name` is what an error calls it."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise InputError(f"{name} must be a whole number from {least} up, not {value!r:.40}.")
    return int(value)


def check_seed(seed: object) -> int | None:
    """A seed as an int, or None."""
    return None if seed is None else at_least(0, seed, "The seed")


def check_pixel_count(count: int, name: str) -> None:
    """Refuse a picture that is over the limit."""
    if count > MAX_PIXELS:
        raise too_many_pixels(name)


def too_many_pixels(name: str) -> InputError:
    """The error for a picture that is over the limit."""
    return InputError(
        f"{name} is over the limit of {MAX_PIXELS // 10**6} megapixels. Use a smaller picture."
    )


def check_tile_count(count: int) -> None:
    """Refuse a puzzle that is over the limit."""
    if count > MAX_TILES:
        raise InputError(
            f"{count:,} tiles are over the limit of {MAX_TILES:,} tiles. Use fewer, larger ones."
        )
