"""Sizes, shares and remainders as people read them."""

import math

from backtrail.core.words import listed, plural


def percent(share: float) -> str:
    """A share rounded down, so that 100% means all.

    >>> percent(0.9999), percent(0.29), percent(1)
    ('99.9%', '29%', '100%')
    """
    return f"{math.floor(share * 1000 + 1e-9) / 10:g}%"


def describe(size: tuple[int, int]) -> str:
    """A height and a width, in words that cannot be read the wrong way round.

    >>> describe((28, 28)), describe((20, 30))
    ('28×28 pixels', '20 pixels high and 30 wide')
    """
    height, width = size
    if height == width:
        return f"{height}×{width} pixels"
    return f"{plural(height, 'pixel')} high and {width:,} wide"


def describe_remainder(strips: tuple[int, int], fate: str) -> str:
    """A sentence on the remainder, or nothing if there is none.

    >>> describe_remainder((12, 0), "kept in place")
    'A remainder strip of 12 pixels at the bottom was kept in place.'
    """
    places = zip(strips, ("bottom", "right"), strict=True)
    parts = [f"{plural(pixels, 'pixel')} at the {side}" for pixels, side in places if pixels]
    if len(parts) == 2:
        return f"Remainder strips of {listed(parts)} were {fate}."
    return f"A remainder strip of {parts[0]} was {fate}." if parts else ""


def describe_place(top: float, left: float, gutters: tuple[float, float]) -> str:
    """A sentence on where a grid lies, or nothing if it starts at the corner and has no gutters.

    >>> describe_place(57, 40, (3, 3))
    'The grid starts 57 pixels from the top and 40 from the left, with gutters of 3 pixels.'
    """
    if not (top or left or any(gutters)):
        return ""
    start = f"{plural(round(top), 'pixel')} from the top and {round(left):,} from the left"
    gutter = f", with gutters of {plural(round(max(gutters)), 'pixel')}" if any(gutters) else ""
    return f"The grid starts {start if top or left else 'at the corner'}{gutter}."
