"""Read pictures."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from backtrail.files import PathLike
from backtrail.jigsaw.picture.tiles import Pixels


@dataclass(frozen=True, eq=False)
class Photo:
    """A picture as a file held it."""

    pixels: Pixels


def read_picture(source: PathLike) -> Photo:
    """Read a picture file."""
    with Image.open(source) as image:
        return Photo(np.array(image.convert("RGB")))
