"""Staged photos of cardboard pieces, with what makes real ones hard, and a score for a result."""

import io
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from backtrail.jigsaw.cardboard.cutting import cut_out, cut_outlines
from backtrail.jigsaw.cardboard.outlines import Points, centroid

Record = dict[str, Any]
"""A line of a key: `file`, `cell`, and `centre` where the file holds several pieces."""

BACK = (150, 130, 105)


class Card(NamedTuple):
    """A piece that is still to be photographed. A stray has no cell."""

    print: Image.Image
    ring: Points
    cell: tuple[int, int] | None
    face_down: bool = False


@dataclass(frozen=True)
class Studio:
    """How the photo is taken."""

    cloth: tuple[int, int, int] = (30, 130, 90)
    zoom: float = 1.0
    shadow: float = 0.0
    """How dark, from 0 to 1."""
    vignette: float = 0.0
    grain: float = 0.0
    litter: bool = False
    """Dust, a hair and a label."""
    touching: int = 0
    """So many pairs are pushed together."""
    slant: float = 0.0
    """In degrees."""
    jpeg: bool = False


def box_of(picture: Image.Image, rows: int, columns: int, width: int, seed: int) -> list[Card]:
    """The picture's pieces, shuffled."""
    random = np.random.default_rng(seed)
    image = picture.convert("RGB").resize((columns * width, rows * width), Image.Resampling.BICUBIC)
    rings = cut_outlines(rows, columns, complex(width, width), random)
    order = random.permutation(len(rings)).tolist()
    return [Card(image, rings[index], divmod(index, columns)) for index in order]


def photograph(
    cards: Sequence[Card], name: str, studio: Studio, seed: int = 0
) -> tuple[bytes, list[Record]]:
    """A picture file of the cards on a cloth, and its key."""
    random = np.random.default_rng(seed)
    room = int(2 * max(np.abs(card.ring - centroid(card.ring)).max() for card in cards)) + 6
    in_a_line = math.ceil(math.sqrt(len(cards) * 4 / 3))
    margin = room // 2 if studio.litter or studio.slant else 8
    size = in_a_line * room + 2 * margin, math.ceil(len(cards) / in_a_line) * room + 2 * margin
    faces, cover = Image.new("RGB", size), Image.new("L", size)
    centres = []
    for index, card in enumerate(cards):
        face, mask = cut_out(card.print, card.ring, random.uniform(0, 360), room)
        if card.face_down:
            face, mask = Image.new("RGB", face.size, BACK), ImageOps.mirror(mask)
        line, place = divmod(index, in_a_line)
        left, top = margin + place * room, margin + line * room
        if place % 2 and line * (in_a_line // 2) + place // 2 < studio.touching:
            while left > 0 and not _meets(cover, mask, left, top):
                left -= 1
        faces.paste(face, (left, top), mask.point(lambda value: 255 * (value > 0)))
        cover.paste(255, (left, top), mask)
        centres.append(complex(left, top) + room * (0.5 + 0.5j))

    image = Image.composite(faces, _cloth(studio, cover, room, random), cover)
    image, seen_at = _through_camera(image, np.array(centres), studio, random)
    file = io.BytesIO()
    image.save(file, "JPEG" if studio.jpeg else "BMP", quality=85)
    return file.getvalue(), [
        {"file": name, "centre": [centre.real, centre.imag], "cell": card.cell}
        for card, centre in zip(cards, seen_at, strict=True)
    ]


def _meets(cover: Image.Image, mask: Image.Image, left: int, top: int) -> bool:
    under = np.asarray(cover.crop((left, top, left + mask.width, top + mask.height)))
    return bool(((under > 127) & (np.asarray(mask) > 127)).any())


def _cloth(
    studio: Studio, cover: Image.Image, room: int, random: np.random.Generator
) -> Image.Image:
    cloth = Image.new("RGB", cover.size, studio.cloth)
    if studio.shadow:
        shade = cover.filter(ImageFilter.GaussianBlur(room / 60)).point(lambda v: v * studio.shadow)
        cloth.paste("black", (room // 50, room // 35), shade)
    if studio.litter:
        pen = ImageDraw.Draw(cloth)
        for x, y in random.random((200, 2)) * cloth.size:
            pen.ellipse((x, y, x + random.uniform(1, 4), y + random.uniform(1, 4)), "#bbbbbb")
        pen.arc((20, cloth.height - room * 0.45, 3 * room, cloth.height - 5), 0, 200, "#999999")
        pen.rectangle((room, 8, 2 * room, room * 0.42), "#fffbd0")
        pen.text((room + 8, 12), "Tray 3", "black", font_size=room / 5)
    return cloth


def _through_camera(
    image: Image.Image, centres: Points, studio: Studio, random: np.random.Generator
) -> tuple[Image.Image, Points]:
    if studio.slant:
        # From the photo to the cloth, for a pinhole camera that is tipped about the x axis.
        tilt, (width, height) = math.radians(studio.slant), image.size
        focus = 0.75 * math.hypot(width, height)
        to_middle = np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]])
        tip = np.array(
            [[1.25, 0, 0], [0, 1.25 / math.cos(tilt), 0], [0, math.tan(tilt) / focus, 1]]
        )
        back = np.linalg.inv(to_middle) @ tip @ to_middle
        terms = (back / back[2, 2]).ravel()[:8].tolist()
        image = image.transform(
            image.size,
            Image.Transform.PERSPECTIVE,
            terms,
            Image.Resampling.BICUBIC,
            fillcolor=studio.cloth,
        )
        x, y, depth = np.linalg.solve(back, [centres.real, centres.imag, np.ones(len(centres))])
        centres = (x + 1j * y) / depth
    if studio.zoom != 1:
        size = round(image.width * studio.zoom), round(image.height * studio.zoom)
        image = image.resize(size, Image.Resampling.BICUBIC)
    if studio.vignette or studio.grain:
        down, along = np.linspace(-0.7, 1.3, image.height), np.linspace(-1.2, 0.8, image.width)
        light = 1 - studio.vignette * (down[:, None] ** 2 + along**2) / 3
        grain = random.normal(0, studio.grain, light.shape)
        pixels = np.asarray(image) * light[..., None] + grain[..., None]
        image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    return image, centres * studio.zoom


class Marks(NamedTuple):
    """Pairs of neighbours: in the key, found, and laid side by side though they are none."""

    pairs: int
    right: int
    wrong: int
    wrong_but_confident: int


def mark(result: Mapping[str, Any], key: Sequence[Record]) -> Marks:
    """Compare a result's JSON with the key. The whole may be turned or mirrored."""
    by_file: dict[str, list[Record]] = {}
    for record in key:
        by_file.setdefault(record["file"], []).append(record)

    def true_cell(seen: Record) -> Any:
        records = by_file[seen["file"]]
        return min(records, key=lambda r: math.dist(r.get("centre", (0, 0)), seen["centre"]))[
            "cell"
        ]

    laid = {tuple(p["cell"]): true_cell(p["seen"][0]) for p in result["pieces"] if p["cell"]}
    doubtful = {(tuple(one), tuple(other)) for one, other in result["doubtful_seams"]}
    right, wrong = set(), Counter[bool]()
    for one, other in _neighbours(laid):
        if laid[one] and laid[other] and math.dist(laid[one], laid[other]) == 1:
            right.add(frozenset([tuple(laid[one]), tuple(laid[other])]))
        else:
            wrong[(one, other) in doubtful] += 1
    cells = {tuple(record["cell"]): record for record in key if record["cell"]}
    return Marks(len(_neighbours(cells)), len(right), wrong.total(), wrong[False])


def _neighbours(cells: Mapping[Any, object]) -> list[tuple[Any, Any]]:
    return [
        ((r, c), next_to)
        for r, c in cells
        for next_to in ((r, c + 1), (r + 1, c))
        if next_to in cells
    ]


def lid_photo(cards: Sequence[Card], slant: float) -> tuple[Image.Image, list[tuple[float, float]]]:
    """The cards' picture on a box, at a slant, in warm light with a glare. And their centres."""
    picture = cards[0].print
    margin = picture.width // 6
    lid = ImageOps.expand(picture, margin // 3, "#203a8c")
    lid = ImageOps.expand(lid, margin - margin // 3, BACK)
    down, along = np.indices((lid.height, lid.width)) / lid.width
    glare = 90 * np.exp(-((down - 0.3) ** 2 + (along - 0.7) ** 2) / 0.02)[..., None]
    pixels = np.asarray(lid) * [0.9, 0.8, 0.65] + 15 + glare
    centres = np.array([centroid(card.ring) for card in cards]) + margin * (1 + 1j)
    lid, centres = _through_camera(
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)),
        centres,
        Studio(BACK, slant=slant, grain=3, vignette=0.3),
        np.random.default_rng(0),
    )
    return lid, [(centre.real, centre.imag) for centre in centres]
