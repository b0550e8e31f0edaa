"""Arrays of pixels: checking them, and changing their depth and channels.

A *standard* picture is height × width × channels, of uint8 or uint16. Its channels are grey, grey
and alpha, RGB or RGBA.
"""

import io
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms
from PIL.ExifTags import Base as Tag

from backtrail.core.checks import at_least
from backtrail.core.errors import InputError
from backtrail.core.words import plural

Pixels = NDArray[Any]
Size = tuple[int, int]  # Height first, or rows first.

MAX_PIXELS = 150_000_000
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
"""The shares of red, green and blue in brightness (ITU-R BT.601)."""
YCBCR = np.array([LUMA, (-0.1687, -0.3313, 0.5), (0.5, -0.4187, -0.0813)], np.float32)
"""From red, green and blue to the luma and the two chromas of JPEG."""

UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
"""What each EXIF orientation asks for."""


class TooManyPixels(InputError):
    """A picture is over a limit."""

    @classmethod
    def in_picture(cls, name: str, max_pixels: int) -> Self:
        limit = f"{max_pixels / 10**6:g} megapixels"
        return cls(f"{name} is over the limit of {limit}. Use a smaller picture.")


def check_pixel_count(count: int, name: str, max_pixels: int = MAX_PIXELS) -> None:
    if count > max_pixels:
        raise TooManyPixels.in_picture(name, max_pixels)


def as_size(size: object, what: str) -> Size:
    """A pair of positive whole numbers. One number means a square.

    >>> as_size(28, "tile size"), as_size([20, 30], "tile size")
    ((28, 28), (20, 30))
    """
    if isinstance(size, np.ndarray):
        size = size.tolist()
    if not isinstance(size, tuple | list):
        side = at_least(1, size, f"The {what}")
        return side, side
    if len(size) != 2:
        raise InputError(f"The {what} must be one number or two, not {size!r:.40}.")
    first, second = (at_least(1, side, f"Each side of the {what}") for side in size)
    return first, second


def describe_size(size: Sequence[int]) -> str:
    """A height and a width, in words that cannot be read the wrong way round.

    >>> describe_size((28, 28)), describe_size((20, 30))
    ('28×28 pixels', '20 pixels high and 30 wide')
    """
    height, width = size
    if height == width:
        return f"{height}×{width} pixels"
    return f"{plural(height, 'pixel')} high and {width:,} wide"


def as_array(picture: object, name: str = "The picture") -> Pixels:
    """What a caller gave as a picture, checked, as an array of its own type and shape."""
    if hasattr(picture, "getbands"):  # A Pillow image, whose palette NumPy would lose.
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


def standard(array: Pixels) -> Pixels:
    """Any picture as a standard one. Floats run from 0 to 1; other ranges are stretched to fit.

    >>> standard(np.array([[0.0, 1.0]])).tolist()
    [[[0], [65535]]]
    """
    pixels = np.atleast_3d(array)
    if pixels.dtype in (np.uint8, np.uint16):
        return pixels
    low, high = min(float(pixels.min()), 0.0), max(float(pixels.max()), 1.0)
    if low == 0 and pixels.dtype.kind in "ui" and high < 2**16:
        return pixels.astype(np.uint8 if high < 2**8 else np.uint16)
    white = 255.0 if low == 0 and 2 < high <= 255 else high
    return np.rint((pixels.astype(np.float64) - low) * (65535 / (white - low))).astype(np.uint16)


def eight_bit(pixels: Pixels) -> Pixels:
    """The high byte of each value."""
    return pixels if pixels.dtype == np.uint8 else (pixels >> 8).astype(np.uint8)


def has_alpha(pixels: Pixels) -> bool:
    """Whether the last channel is alpha."""
    return pixels.shape[-1] in (2, 4)


def colours(pixels: Pixels) -> Pixels:
    """The channels other than alpha."""
    return pixels[..., :-1] if has_alpha(pixels) else pixels


def luma(pixels: Pixels) -> NDArray[np.float32]:
    """The brightness of each pixel."""
    return pixels[..., :3] @ LUMA if pixels.shape[-1] > 2 else pixels[..., 0].astype(np.float32)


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


def to_image(pixels: Pixels) -> Image.Image:
    """A standard picture as a Pillow image. Only grey may have 16 bits."""
    return Image.fromarray(pixels[..., 0] if pixels.shape[-1] == 1 else pixels)


def from_image(image: Image.Image, name: str) -> tuple[Pixels, bytes | None, tuple[str, ...]]:
    """A Pillow image as a standard picture, with its profile and notes on what changed."""
    image = upright(image)
    profile = image.info.get("icc_profile") or None
    if image.mode.startswith(("I", "F")):
        values = np.nan_to_num(np.array(image))
        if values.dtype.kind != "f" and values.min() >= 0 and values.max() < 2**16:
            return (with_clear_colour(values[..., None].astype(np.uint16), image), profile, ())
        return (standard(values), None, (f"The values of {name} were scaled to 16 bits.",))
    if image.mode in ("CMYK", "LAB"):
        note = f"{name} was converted from {image.mode} to RGB."
        return (np.array(_to_srgb(image, profile)), None, (note,))
    mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    mode += "A" if image.has_transparency_data else ""
    pixels = np.array(image if image.mode == mode else image.convert(mode))
    return (np.atleast_3d(pixels), profile, ())


def exif_transposition(image: Image.Image) -> Image.Transpose | None:
    try:
        return UPRIGHT.get(image.getexif().get(Tag.Orientation, 1))
    except (SyntaxError, ValueError):  # Damaged metadata is no reason to refuse the pixels.
        return None


def upright(image: Image.Image) -> Image.Image:
    """Pillow's `exif_transpose` writes the other tags again, and fails on an oddly typed one."""
    image.load()
    transposition = exif_transposition(image)
    return image if transposition is None else image.transpose(transposition)


def with_clear_colour(pixels: Pixels, image: Image.Image) -> Pixels:
    """Add alpha to 16-bit pixels if their file names one colour as clear."""
    if "transparency" not in image.info:
        return pixels
    opaque = (pixels != image.info["transparency"]).any(axis=-1, keepdims=True)
    return np.concatenate([pixels, opaque * np.uint16(65535)], axis=-1)


def _to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile is not None:
        try:
            srgb = ImageCms.createProfile("sRGB")
            converted = ImageCms.profileToProfile(
                image, io.BytesIO(profile), srgb, outputMode="RGB"
            )
        except ImageCms.PyCMSError:  # The profile is damaged, or is for another kind of colour.
            converted = None
        if converted is not None:
            return converted
    return image.convert("RGB")
