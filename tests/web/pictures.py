"""Pictures on their way into the page, and out of it."""

import base64
import io

import numpy as np
from PIL import Image

from backtrail.jigsaw import sample_picture
from tests.web.driving import press

SIDE, ROWS, COLUMNS = 50, 4, 5
PHOTO = sample_picture().pixels[130:, 130:][: ROWS * SIDE, : COLUMNS * SIDE]


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    return file.getvalue()


def upload(page, field, files):
    payloads = [{"name": name, "mimeType": "", "buffer": data} for name, data in files.items()]
    page.locator(field).set_input_files(payloads)


def seen(page, viewer="#picture"):
    address = page.locator(f"{viewer} canvas").evaluate("canvas => canvas.toDataURL()")
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))))[..., :3]


def assert_shows_and_downloads(page, pixels, viewer="#picture"):
    with page.expect_download() as download:
        press(page, "Download PNG")
    with Image.open(download.value.path()) as file:
        assert np.array_equal(file.convert("RGB"), pixels)
    assert np.abs(seen(page, viewer).astype(int) - pixels).mean() < 0.1
