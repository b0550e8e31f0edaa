"""Pictures on their way in, within the page's own limit, and on their way out, in base64."""

import base64
import math

from backtrail.core.budget import Budget
from backtrail.core.errors import InputError
from backtrail.jigsaw.limits import too_many_pixels
from backtrail.jigsaw.pictures.pixels import Pixels
from backtrail.jigsaw.pictures.reading import Photo, picture_size, read_picture
from backtrail.jigsaw.pictures.writing import encode_png
from backtrail.jigsaw.tiles.folders import Folder
from backtrail.web.uploads import Upload

MAX_MEGAPIXELS = 25
MAX_PIXELS = MAX_MEGAPIXELS * 10**6


def read_upload(upload: Upload, budget: Budget) -> Photo:
    """The picture, measured before it is decoded."""
    try:
        fits = math.prod(picture_size(upload.data, upload.name)) <= MAX_PIXELS
    except InputError as error:
        if str(error) != str(too_many_pixels(upload.name)):  # The library's limit is no help here.
            raise
        fits = False
    if not fits:
        raise InputError(
            f"{upload.name} is over the page's limit of {MAX_MEGAPIXELS} megapixels. "
            "Make it smaller, or use the command line."
        )
    budget.report("Reading the picture")
    return read_picture(upload.data, upload.name)


def as_png(pixels: Pixels, budget: Budget, source: Photo | Folder | None = None) -> str:
    """The pixels, with whatever their `source` says of how to show its colours."""
    budget.report("Sending the picture")
    if source is None:
        return as_text(encode_png(pixels))
    return as_text(encode_png(pixels, source.profile, source.chunks))


def as_text(data: bytes) -> str:
    return base64.b64encode(data).decode()
