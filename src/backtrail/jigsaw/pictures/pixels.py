"""Arrays of pixels: checking them, and changing their depth and channels."""

from collections.abc import Sequence

import numpy as np

from backtrail.core.errors import InputError
from backtrail.jigsaw.limits import check_pixel_count
from backtrail.jigsaw.pictures.values import Pixels as Pixels
from backtrail.jigsaw.pictures.values import standard as standard


def as_array(picture: object, name: str = "The picture") -> Pixels:
    """What a caller gave as a picture, checked, as an array of its own type and shape."""
    if hasattr(picture, "getbands"):  # A Pillow image, whose palette NumPy would lose.
        from backtrail.jigsaw.pictures.images import from_image

        picture = from_image(picture, name)[0]  # type: ignore[arg-type]
    try:
        array = np.asarray(picture)
    except ValueError:
        raise InputError(f"{name} has rows of different lengths. Give a rectangle.") from None
    if array.dtype.kind not in "buif":
        raise InputError(
            f"{name} must be an array of numbers, not {type(picture).__name__}. "
            "`jigsaw.read_picture` reads one from a file."
        )
    if array.ndim not in (2, 3) or array.size == 0 or (array.ndim == 3 and array.shape[2] > 4):
        raise InputError(
            f"{name} has the shape {array.shape}. Give height × width, or height × width × "
            "channels with 1 to 4 channels."
        )
    check_pixel_count(array.shape[0] * array.shape[1], name)
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN or infinity. Replace them, as `numpy.nan_to_num` does.")
    return array


def eight_bit(pixels: Pixels) -> Pixels:
    """The high byte of each value."""
    return pixels if pixels.dtype == np.uint8 else (pixels >> 8).astype(np.uint8)


def has_alpha(pixels: Pixels) -> bool:
    """Whether the last channel is alpha."""
    return pixels.shape[-1] in (2, 4)


def colours(pixels: Pixels) -> Pixels:
    """The channels other than alpha."""
    return pixels[..., :-1] if has_alpha(pixels) else pixels


def on_white(pixels: Pixels) -> Pixels:
    """The picture as it looks on white paper: 8 bits, and no alpha."""
    pixels = eight_bit(pixels)
    if not has_alpha(pixels):
        return pixels
    ink = (255 - colours(pixels)) * pixels[..., -1:].astype(np.uint16)
    return np.asarray(255 - ink // 255, np.uint8)


def widened(pictures: Sequence[Pixels]) -> list[Pixels]:
    """The pictures, each given the depth, colour and alpha that any of them has."""
    deep = any(picture.dtype == np.uint16 for picture in pictures)
    colour = any(picture.shape[-1] >= 3 for picture in pictures)
    alpha = any(has_alpha(picture) for picture in pictures)

    def widen(pixels: Pixels) -> Pixels:
        if deep and pixels.dtype == np.uint8:
            pixels = pixels * np.uint16(257)
        if colour and pixels.shape[-1] < 3:
            pixels = pixels[..., [0, 0, 0, 1] if has_alpha(pixels) else [0, 0, 0]]
        if alpha and not has_alpha(pixels):
            opaque = np.full_like(pixels[..., :1], np.iinfo(pixels.dtype).max)
            pixels = np.concatenate([pixels, opaque], axis=-1)
        return pixels

    return [widen(picture) for picture in pictures]


def narrowed(first: Pixels, second: Pixels) -> list[Pixels]:
    """The two pictures at one depth and with the same channels, losing what only one could hold."""
    pair = [first, second]
    if first.dtype != second.dtype:
        pair = [eight_bit(pixels) for pixels in pair]
    if has_alpha(first) != has_alpha(second):
        pair = [on_white(pixels) for pixels in pair]
    return widened(pair)
