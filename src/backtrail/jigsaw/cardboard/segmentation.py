"""Find the outlines of the pieces in one picture.

A small copy gives the background and the pieces' size. The saliency of each pixel is then
thresholded at one level after another, as for maximally stable regions (Matas and others, 2002):
pale print needs a low level, and a shadow that joins two pieces a high one. Each region is traced,
and a piece keeps the outline that is most like a die's cut.

A silhouette, or a picture with a clear background, says itself which pixels are piece.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops, ImageDraw
from scipy import ndimage

from backtrail.core.budget import Budget
from backtrail.io.pixels import Pixels, eight_bit, has_alpha, on_white, to_image
from backtrail.jigsaw.assembly.edges import Floats, Mask, Numbers
from backtrail.jigsaw.cardboard.background import Background, border, dilated, guess_backgrounds
from backtrail.jigsaw.cardboard.limits import MAX_PIECES, MIN_PIECE_PIXELS, check_count
from backtrail.jigsaw.cardboard.outlines import (
    MAX_BLUR,
    MIN_TAB,
    Outline,
    Points,
    as_pairs,
    contours,
    outward,
)
from backtrail.jigsaw.cardboard.tracing import Tracer

SMALL_COPY = 560
"""The most pixels along the small copy."""
MASK_WIDTH, TRACE_WIDTH = 56, 100
"""A picture is reduced by a whole factor, as far as leaves a piece this wide for each job."""
LEVELS = ((2.0, False), (1.1, True), (4.5, False), (3.0, True), (0.7, True), (0.45, True))
"""The thresholds of saliency in the order in which they are tried, and whether a hole that looks
like background is then taken for print. It may be that, or a blank that a shadow closes."""
FAINT = 0.3
"""What is under this share of the threshold looks like background."""
MIN_BACKGROUND = 0.3
"""The share of what is near a piece that is background. Print in a built part has none."""
BUILT_SIDE, BUILT_LEVEL = 1600, 2.5
CLEAN = 1.5
"""An outline with fewer flaws is taken without trying further levels."""
MAX_ALTERNATIVES = 3
SMALL, LARGE = 0.3, 2.2
"""The least and the most area of a piece, relative to the usual one in its picture."""
CLOSE_UP = 16
"""A picture with less room than so many pieces take may be of a single one."""
MAX_TOUCHING = 40
"""A region as large as so many pieces is the floor, or a part of the puzzle that is built."""


@dataclass
class Segmentation:
    """What a picture holds, in the pixels of its `image`, which is reduced by `step`."""

    image: Image.Image
    step: int
    is_silhouette: bool = False
    pieces: list[list[Outline]] = field(default_factory=list)
    """For each piece its best outline, and then the alternatives to that."""
    cut_off: int = 0
    clumps: list[Outline] = field(default_factory=list)
    """Shapes too large for one piece: pieces that touch, or that are joined."""
    others: list[Outline] = field(default_factory=list)
    """Shapes of a piece's size, but without its four sides."""
    built: list[Points] = field(default_factory=list)
    """The rims of the parts that may be joined already, and of the holes in them."""

    @property
    def covered(self) -> float:
        """The area of the pieces in the whole picture."""
        return self.step**2 * sum(piece[0].area for piece in self.pieces)


class Region(NamedTuple):
    """A connected part of a mask, and the box of the picture that it covers."""

    box: tuple[slice, slice]
    mask: Mask

    @property
    def origin(self) -> complex:
        return complex(self.box[1].start, self.box[0].start)


def segment(pixels: Pixels, budget: Budget) -> Segmentation:
    """The pieces in a photo or a silhouette, and whatever else it holds."""
    image = to_image(opaque := on_white(pixels))
    if has_alpha(pixels) and (eight_bit(border(pixels)[:, -1]) < 128).mean() > 0.2:
        return _in_cover(image, to_image(eight_bit(pixels[..., -1:])), budget)
    if silhouette := _as_silhouette(image, opaque):
        found = _in_cover(silhouette, silhouette, budget)
        if not border(np.asarray(silhouette)).any() or len(found.pieces) > 1:
            return found
        # A corner piece, cropped tightly, takes up most of the border.
        inverse = _in_cover(silhouette, ImageChops.invert(silhouette), budget)
        return max(found, inverse, key=lambda each: each.covered)

    image, attempts = image.convert("RGB"), []
    small = image.reduce(_small_step(image))
    for background in guess_backgrounds(small):
        width = _piece_width(background.saliency(small) > 2) * _small_step(image)
        attempts.append((found := _in_photo(image, background, width, budget), background))
        # A later guess that shows one piece may be showing a blank, or the background.
        if len(found.pieces) >= min(len(attempts), 2) or found.cut_off > 4:
            break
    found, background = max(attempts, key=lambda attempt: attempt[0].covered)
    if len(found.pieces) == 1 and _looks_built(found.pieces[0][0]):
        found.clumps.append(found.pieces.pop()[0])
    if found.clumps or not found.pieces:
        found.built = _built_rims(image, background, found)
    return found


def _looks_built(outline: Outline) -> bool:
    """With no other piece to give the scale, a built part has four sides too, but odd ones."""
    heights = outline.heights
    return bool(outline.flaws > 4.5 * CLEAN or heights[2] < MIN_TAB or heights[3] < 1.6 * MIN_TAB)


def _built_rims(image: Image.Image, background: Background, found: Segmentation) -> list[Points]:
    """The rims of all that is large and no loose piece, and of the holes in it."""
    step = math.ceil(max(image.size) / BUILT_SIDE)
    saliency = background.saliency(image.reduce(step))
    mask = ~dilated(~dilated(saliency > BUILT_LEVEL))
    gaps = ndimage.label(~mask)[0]
    sizes = np.bincount(gaps.ravel())
    is_print = np.bincount(gaps.ravel(), saliency.ravel() > 1) > sizes / 2
    mask = dilated(~dilated(~(mask | (is_print | (sizes < MIN_PIECE_PIXELS**2))[gaps]), 2), 2)
    piece = found.covered / max(len(found.pieces), 1) / step**2
    return [
        np.asarray((ring + region.origin) * step / found.step, complex)
        for region in _regions(ndimage.label(mask)[0], max(LARGE * piece, mask.size / 200))
        for ring in contours(region.mask)
    ]


def _small_step(image: Image.Image, least: int = 200) -> int:
    return max(math.ceil(max(image.size) / SMALL_COPY), min(8, max(image.size) // least))


def _as_silhouette(image: Image.Image, pixels: Pixels) -> Image.Image | None:
    """A picture of two colours, or of black and white with smoothed rims, as white on black."""
    sample = pixels[:: 1 + len(pixels) // 200, :: 1 + len(pixels) // 200]
    rim = np.sort(border(pixels), axis=0)
    if image.mode == "L" and ((sample == 0) | (sample == 255)).mean() > 0.9:
        return image if rim[len(rim) // 2] < 128 else ImageChops.invert(image)
    if len(to_image(sample).getcolors(2) or ()) != 2:
        return None
    return Image.fromarray((pixels != rim[len(rim) // 2]).any(axis=2) * np.uint8(255))


def _in_cover(image: Image.Image, cover: Image.Image, budget: Budget) -> Segmentation:
    """For a picture whose `cover` says how much of each pixel is piece."""
    stride = _small_step(cover, least=120)
    size = math.ceil(cover.width / stride), math.ceil(cover.height / stride)
    width = _piece_width(np.asarray(cover.resize(size, Image.Resampling.NEAREST)) > 127) * stride
    step = max(1, int(width / TRACE_WIDTH))
    reduced = cover.reduce(step)
    shares = np.asarray(reduced) / np.float32(255)
    found = Segmentation(reduced if image is cover else image.reduce(step), step, image is cover)
    # Silhouettes often come one to a file, by the thousand, and then there is nothing to sort.
    is_close_up = shares.size < CLOSE_UP * (width / step) ** 2 and width > MIN_PIECE_PIXELS
    if is_close_up and border(shares).max() < 0.5:
        rings = contours(shares)
        if len(rings) == 1 and (only := Outline.of(rings[0])).is_piece and only.flaws < 2 * CLEAN:
            return replace(found, pieces=[[only, *only.with_other_corners()]])

    def outlines(regions: Sequence[Region]) -> list[Outline]:
        budget.check()
        covers = (shares[box] * (mask | (shares[box] <= 0.5)) for box, mask in regions)
        return [Outline.of(contours(c)[0] + r.origin) for c, r in zip(covers, regions, strict=True)]

    candidates = Candidates(reduced.size, 1, width / step, outlines, shares < 0.5)
    candidates.add(shares > 0.5)
    return candidates.sort_into(found)


def _in_photo(
    image: Image.Image, background: Background, width: float, budget: Budget
) -> Segmentation:
    step = max(1, int(width / TRACE_WIDTH))
    image = image.reduce(step)
    scale = max(1, int(width / step / MASK_WIDTH))
    saliency = background.saliency(image.reduce(scale))
    width = min(width, _piece_width(saliency > 2) * scale * step)  # Small copies hide the blanks.
    tracer = Tracer(image, background, budget)

    def outlines(regions: Sequence[Region]) -> list[Outline]:
        return tracer.trace([(contours(each.mask)[0] + each.origin) * scale for each in regions])

    candidates = Candidates(image.size, scale, width / step, outlines, saliency < 2)
    for level, fills in LEVELS:
        budget.check()
        mask = saliency > level
        if level < 1:  # A faint edge has breaks, and a faint shape that is no piece is the table.
            mask, candidates.pieces_only = ~dilated(~dilated(mask)), True
        candidates.add(mask, None if fills else saliency < FAINT * level)
    return candidates.sort_into(Segmentation(image, step))


def _piece_width(mask: Mask) -> float:
    """Roughly how wide the pieces are, from their area over their perimeter; or else 0.

    That ratio is the same for pieces that touch.
    """
    gaps = ndimage.label(~mask)[0]
    mask = mask | (np.bincount(gaps.ravel()) < mask.size / 2000)[gaps]
    labels, count = ndimage.label(mask)
    areas = np.bincount(labels[mask], minlength=count + 1)
    rims = np.bincount(labels[mask & dilated(~mask)], minlength=count + 1)
    real = (areas > 30) & (rims > 0)
    return 5.5 * _weighted_median(areas[real] / rims[real], areas[real] ** 0.7) if real.any() else 0


def _weighted_median(values: Floats, weights: Floats) -> float:
    order = np.argsort(values)  # `np.quantile` takes longer than tracing a silhouette does.
    return float(values[order[np.searchsorted(weights[order].cumsum(), weights.sum() / 2)]])


class Candidates:
    """The outlines that a picture's masks give. A mask's pixel is `scale` of the picture's.

    `trace` turns regions into outlines, and `bare` is where the picture looks like background.
    """

    def __init__(
        self,
        size: tuple[int, int],
        scale: int,
        width: float,
        trace: Callable[[Sequence[Region]], list[Outline]],
        bare: Mask,
    ) -> None:
        self.size, self.scale, self.trace, self.bare = size, scale, trace, bare
        self.usual_area = max(width, MIN_PIECE_PIXELS) ** 2
        self.max_flaws = CLEAN
        self.pieces_only = False
        self.outlines: list[Outline] = []
        self._tried = np.zeros((0, 6))
        self._taken = Image.new("1", (math.ceil(size[0] / scale), math.ceil(size[1] / scale)))

    def add(self, mask: Mask, never_filled: Mask | None = None) -> None:
        """Trace the regions of the mask that no clean outline accounts for.

        Holes that are `never_filled` stay open.
        """
        usual = self.usual_area / self.scale**2
        if self.outlines:
            mask = mask & ~dilated(np.asarray(self._taken), round(0.04 * math.sqrt(usual)))
        regions = list(_regions(ndimage.label(mask)[0], usual / 10))
        check_count(len(regions), 2 * MAX_PIECES, "shapes in one picture")
        # Under the table's own grain, a level gives the whole table.
        regions = [r for r in regions if r.mask.shape != mask.shape or mask.size < CLOSE_UP * usual]
        solid = [part for region in regions for part in _solid(region, usual, never_filled)]
        solid = list(filter(self._is_untried, solid))
        whole = dict(zip(self._add(solid), solid, strict=True))
        # Clumps pass for large pieces until the first parts show how large a piece is.
        while clumps := [whole.pop(each) for each in list(whole) if self._may_be_several(each)]:
            usual = self.usual_area / self.scale**2
            parts = (p for box, own in clumps for p in _split(Region(box, own & mask[box]), usual))
            self._add(list(filter(self._is_untried, parts)))

    def _is_untried(self, region: Region) -> bool:
        """Whether no earlier level gave a region with much the same box, area and length of rim."""
        (rows, columns), width = region.box, math.sqrt(np.count_nonzero(region.mask))
        rim = np.count_nonzero(region.mask ^ dilated(region.mask))  # It grows as a blank opens.
        key = np.array([rows.start, rows.stop, columns.start, columns.stop, 1.5 * width, rim / 7])
        if is_untried := not (np.abs(self._tried - key).max(axis=1) < 2.5).any():
            self._tried = np.vstack([self._tried, key])
        return is_untried

    def _add(self, regions: Sequence[Region]) -> list[Outline]:
        outlines = self.trace(regions) if regions else []
        most = MAX_TOUCHING * self.usual_area
        wanted = (o for o in outlines if not self.pieces_only or (o.is_piece and o.area < most))
        self.outlines += filter(self._lies_on_background, wanted)
        self._learn_usual(3 * CLEAN)
        for outline in filter(self._is_clean, outlines):
            if outline.heights[0] > MIN_TAB:  # Or else a tab may have been missed.
                _draw(self._taken, outline.ring / self.scale, 1)
        return outlines

    def _learn_usual(self, max_flaws: float) -> None:
        """The area and the flaws of the better outlines, if any is as good as `max_flaws`."""
        pieces = [each for each in self.outlines if each.is_piece]
        if (least := min((each.flaws for each in pieces), default=math.inf)) < max_flaws:
            good = [(each.area, each.flaws) for each in pieces if each.flaws < least + 2 * CLEAN]
            areas, flaws = np.transpose(good)
            self.usual_area = _weighted_median(areas, np.sqrt(areas))
            self.max_flaws = min(max(1.3 * float(np.median(flaws)) + 0.3, CLEAN), 2.5 * CLEAN)

    def _lies_on_background(self, outline: Outline) -> bool:
        ring = outline.ring[::8]
        around = as_pairs(ring + outward(ring) * 0.1 * math.sqrt(abs(outline.area))) / self.scale
        bare = ndimage.map_coordinates(self.bare, around.T[::-1], order=0, cval=1)
        return bool(bare.mean() > MIN_BACKGROUND)

    def _may_be_several(self, outline: Outline) -> bool:
        return 1.3 < outline.area / self.usual_area < MAX_TOUCHING and not self._is_clean(outline)

    def _is_piece(self, outline: Outline) -> bool:
        return outline.is_piece and SMALL < outline.area / self.usual_area < LARGE

    def _flaws(self, outline: Outline) -> float:
        """Those of its shape, and of its size: it may be two pieces, or a part of one."""
        size = math.log(outline.area / self.usual_area)
        return outline.flaws + 8 * max(size - 0.4, 0) + 10 * max(-size - 0.25, 0)

    def _rank(self, outline: Outline) -> float:
        """Among outlines of one piece. A high level takes pale print off it, so area counts.

        A low one may close a blank, which then looks flat.
        """
        size = math.log(min(outline.area, 1.2 * self.usual_area))
        return self._flaws(outline) - 10 * size + 2 * int((outline.heights < 1.5 * MIN_TAB).sum())

    def _is_clean(self, outline: Outline) -> bool:
        return self._is_piece(outline) and self._flaws(outline) < self.max_flaws

    def sort_into(self, found: Segmentation) -> Segmentation:
        """Keep the best outlines that do not overlap, and say what each of them is."""
        self._learn_usual(math.inf)
        least = max(SMALL * self.usual_area, MIN_PIECE_PIXELS**2 / 2)
        outlines = [each for each in self.outlines if each.area > least and each.blur < MAX_BLUR]
        outlines.sort(
            key=lambda each: (0, self._flaws(each)) if self._is_piece(each) else (1, -each.area)
        )
        kept: list[list[Outline]] = []
        owners = Image.new("I", self._taken.size)
        for outline in outlines:
            met = _labels_under(owners, outline.ring / self.scale) if kept else []
            if not met:
                kept.append([outline])
                _draw(owners, outline.ring / self.scale, len(kept))
            elif len(met) == 1 and self._is_piece(outline) and _differs(outline, kept[met[0] - 1]):
                kept[met[0] - 1].append(outline)
        for best, *others in (sorted(each, key=self._rank) for each in kept):
            if self._is_cut_off(best, alone=len(kept) == 1):
                found.cut_off += best.corner_cost < 20 and best.area < LARGE * self.usual_area
            elif self._is_piece(best):
                others = [each for each in others if 0.85 < each.area / best.area < 1.5]
                found.pieces.append([best, *others[:MAX_ALTERNATIVES], *best.with_other_corners()])
            elif best.area > 1.5 * self.usual_area:
                found.clumps.append(best)
            else:
                found.others.append(best)
        return found

    def _is_cut_off(self, outline: Outline, alone: bool) -> bool:
        """Whether the outline runs along the border. One that is cropped tightly only meets it."""
        x, y, (width, height) = outline.ring.real, outline.ring.imag, self.size
        gaps = np.array([x, y, width - x, height - y])
        tight = alone and gaps.min(axis=1).max() < 0.05 * math.sqrt(outline.area)
        if tight and outline.corner_cost < 3 and outline.blur < 0.1:
            return False
        # With no edge to follow, tracing strays from the border, so the border's pixels must tell.
        reach = 0.03 * math.sqrt(outline.area) if outline.blur else 0.6
        feet = (outline.ring + gaps * np.array([[-1], [-1j], [1], [1j]])) / self.scale
        bare = ndimage.map_coordinates(self.bare, [feet.imag, feet.real], order=0, mode="nearest")
        return bool(((gaps < reach) & ~bare).any(axis=0).mean() > 0.02)


def _draw(image: Image.Image, ring: Points, value: int) -> None:
    ImageDraw.Draw(image).polygon(as_pairs(ring[::4]).ravel().tolist(), value)


def _labels_under(owners: Image.Image, ring: Points) -> list[int]:
    """The labels that cover a fair part of what is inside the ring."""
    left, top = int(ring.real.min()), int(ring.imag.min())
    part = owners.crop((left, top, int(ring.real.max()) + 1, int(ring.imag.max()) + 1))
    _draw(inside := Image.new("1", part.size), ring - complex(left, top), 1)
    labels = np.asarray(part)[np.asarray(inside)]
    if np.count_nonzero(labels) < len(labels) / 6:
        return []
    return [int(label) for label in np.flatnonzero(np.bincount(labels) > len(labels) / 50) if label]


def _differs(outline: Outline, others: list[Outline]) -> bool:
    """Whether the outline somewhere leaves each of the others by more than an edge's own width."""
    apart = (np.abs(outline.ring[::8, None] - each.ring[::2]) for each in others)
    return all(each.min(axis=1).max() > 0.03 * math.sqrt(outline.area) for each in apart)


def _regions(labels: Numbers, least: float, origin: complex = 0) -> Iterator[Region]:
    """Each labelled region of at least that area. The labels start at `origin` in the picture."""
    for label, (rows, columns) in enumerate(ndimage.find_objects(labels), start=1):
        if (rows.stop - rows.start) * (columns.stop - columns.start) < least:
            continue
        top, left = max(rows.start - 1, 0), max(columns.start - 1, 0)
        mask = labels[top : rows.stop + 1, left : columns.stop + 1] == label
        top, left = top + int(origin.imag), left + int(origin.real)
        if np.count_nonzero(mask) >= least:
            yield Region(np.s_[top : top + len(mask), left : left + mask.shape[1]], mask)


def _solid(region: Region, piece_area: float, never_filled: Mask | None = None) -> Iterator[Region]:
    """What is left of a region once its holes are filled, and its hairs removed."""
    gaps = ndimage.label(~region.mask)[0]
    sizes = np.bincount(gaps.ravel())
    holes = sizes < 1.5 * piece_area
    if never_filled is not None:
        bare = np.bincount(gaps.ravel(), never_filled[region.box].ravel())
        holes &= (bare < 0.3 * sizes) | (sizes < piece_area / 400)
    holes[border(gaps)] = False
    steps = max(1, round(math.sqrt(piece_area) / 40))
    mask = dilated(~dilated(~(region.mask | holes[gaps]), steps), steps)
    return _regions(ndimage.label(mask)[0], SMALL / 2 * piece_area, region.origin)


def _split(clump: Region, piece_area: float) -> Iterator[Region]:
    """Share pieces that touch out, by a watershed of the distance from the background.

    Erode the clump until it breaks. Its thick remains are the pieces' bodies, and thin ones are
    the heads of tabs. Then the bodies grow back, the thickest parts first.
    """
    gaps = ndimage.label(~clump.mask)[0]
    mask = clump.mask | (np.bincount(gaps.ravel()) < piece_area / 100)[gaps]
    depth = ndimage.distance_transform_edt(np.pad(mask, 1))
    most = 1
    for erosion in math.sqrt(piece_area) * np.array([0.015, 0.03, 0.06, 0.1, 0.15]):
        labels = ndimage.label(depth > erosion)[0]
        bodies = (
            np.bincount(labels[depth > 0.2 * math.sqrt(piece_area)], minlength=labels.max() + 1) > 0
        )
        if bodies.sum() > most:
            most = bodies.sum()
            shares = _flooded((bodies.cumsum() * bodies)[labels], depth, erosion)[1:-1, 1:-1]
            parts = list(_regions(shares, 1.5 * SMALL * piece_area, clump.origin))
            for part in parts if len(parts) > 1 else ():
                yield from _solid(part, piece_area)


def _flooded(labels: Numbers, depth: Floats, erosion: float) -> Numbers:
    flat, depths, width = labels.ravel(), depth.ravel(), labels.shape[1]
    steps = np.array([-1, 1, -width, width])
    waiting = np.flatnonzero((flat == 0) & (depths > 0))
    for level in np.linspace(erosion, 0, int(erosion) + 2)[1:]:
        wet = waiting[(depths[waiting] > level) & (flat[waiting] == 0)]
        while len(wet):
            beside = flat.take(wet[:, None] + steps, mode="clip").max(axis=1)
            if not beside.any():
                break
            flat[wet] = beside
            wet = wet[beside == 0]
    return flat.reshape(labels.shape)
