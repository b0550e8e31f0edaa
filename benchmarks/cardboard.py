"""Cardboard jigsaws: accuracy on real and on staged pictures, and time and memory.

    python -m benchmarks.cardboard photos|real|staged|speed [--puzzle-bot CLONE]

The clone is of roksenhorn/puzzle-bot, whose matcher needs Shapely. `real` then also solves its
camera photos, and `speed` times its matcher.
"""

import argparse
import io
import json
import random
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image

from backtrail import jigsaw
from backtrail.core.words import plural
from backtrail.jigsaw.cardboard.photos import FoundPieces
from benchmarks.cardboard_cases import Card, Record, Studio, box_of, mark, photograph
from benchmarks.harness import data_path, print_machine, print_table, read_records, run

HEADER = ("Set", "Pieces", "Placed", "Grid", "Neighbours", "False fits", "called confident")
SETS = {
    "photos": "animals513 dark500 feather300 horse208 twelve.jpg carpet12.jpg glare.jpg ten.jpg",
    "cardboard": "toy48 plain500.zip white1000.zip wall6.png night30.png chalks32.png "
    "nine-on-white.jpg nine-on-black.jpg",
}
FOLDERS = {name: folder for folder, names in SETS.items() for name in names.split()}
MAGENTA = (200, 40, 170)
CAMERA = Studio(MAGENTA, shadow=0.5, vignette=0.4, grain=3, litter=True, jpeg=True)
BOXES = 4
SAMPLE = 25
MATCHER = """
import contextlib, io, sys, time
from common import connect, pieces
started = time.process_time()
box = pieces.Piece.load_all(sys.argv[1], resample=True)
loaded = time.process_time()
sample = sorted(box)[:: len(box) // int(sys.argv[2])]
with contextlib.redirect_stdout(io.StringIO()):
    for piece in sample:
        connect._find_potential_matches_for_piece(box, piece)
print(loaded - started + (time.process_time() - loaded) * len(box) / len(sample))
"""


def row(name: str, layout: jigsaw.PieceLayout, key: Sequence[Record]) -> list[object]:
    grid = "{}×{}".format(*layout.shape) if layout.framed else plural(len(layout.groups), "group")
    start = [name, len(layout.pieces), len(layout.placed), grid]
    marks = mark(layout.to_json(), key)
    return [*start, f"{marks.right} of {marks.pairs}", marks.wrong, marks.wrong_but_confident]


def photos(names: Sequence[str]) -> Iterator[list[object]]:
    """The whole command on each real set. One with a lid counts its spots as placed."""
    for name in names:
        path = data_path(FOLDERS[name]) / name
        lid = path.with_stem(f"{path.stem}-lid")
        options = ["--json", *(["--reference", str(lid)] if lid.exists() else [])]
        done = run([sys.executable, "-m", "backtrail", "jigsaw", "pieces", str(path), *options])
        result = json.loads(done.output)
        cells = {tuple(piece["cell"]) for piece in result["pieces"] if piece["cell"]}
        placed = sum(bool(piece["spot"] or piece["cell"]) for piece in result["pieces"])
        seams = sum(((r + 1, c) in cells) + ((r, c + 1) in cells) for r, c in cells)
        grid = f"{result['rows']}×{result['columns']}" if result["framed"] else "no frame"
        sure = f"{seams - len(result['doubtful_seams'])} of {seams}"
        doubt, seconds = result["doubt"] or "none", f"{done.cpu_seconds:.1f}"
        right = "no key"
        if (key := path.with_suffix(".jsonl")).exists():
            right = "{1} of {0}".format(*mark(result, read_records(key)))
        yield [name, len(result["pieces"]), placed, grid, sure, right, doubt, seconds]


def real(clone: Path | None) -> Iterator[list[object]]:
    folder = data_path("cardboard")
    for name in ("plain500", "white1000"):
        key = read_records(folder / f"{name}.jsonl")
        survey = jigsaw.find_pieces(folder / f"{name}.zip")
        for missing in (5, 50):
            kept = random.Random(1).sample(survey.seen, len(survey.seen) * (100 - missing) // 100)
            files = {seen.file for seen in kept}
            part = jigsaw.fit_pieces(replace(survey, seen=tuple(kept)))
            yield row(f"{name}, {missing}% missing", part, [r for r in key if r["file"] in files])
        yield row(
            f"{name}, a third the size", jigsaw.fit_pieces(shrunk(folder / f"{name}.zip")), key
        )
    if clone:
        layout = jigsaw.fit_pieces(clone / "example_data" / "0_photos")
        yield row("camera photos", layout, key_by_outline(layout, survey, key))


def shrunk(archive: Path) -> dict[str, bytes]:
    """The silhouettes at a third of the size, and still in black and white."""
    files = {}
    with zipfile.ZipFile(archive) as members:
        for name in members.namelist():
            image, file = Image.open(members.open(name)), io.BytesIO()
            image.convert("L").reduce(3).convert("1", dither=Image.Dither.NONE).save(file, "PNG")
            files[name] = file.getvalue()
    return files


def key_by_outline(
    photos: jigsaw.PieceLayout, known: FoundPieces, key: Sequence[Record]
) -> list[Record]:
    """A key for photos of pieces of a known puzzle: each is the piece that it is most like."""
    cells = {record["file"]: record["cell"] for record in key}
    outlines = [seen.sides[:, ::4] - seen.sides.mean() for seen in known.seen]
    flat = np.array(
        [np.roll(sides, turn, axis=0).ravel() for sides in outlines for turn in range(4)]
    )
    flat /= np.linalg.norm(flat, axis=1, keepdims=True)
    records = []
    for piece in photos.pieces:
        seen = piece.seen[0]
        likest = known.seen[int(np.abs(flat.conj() @ seen.sides[:, ::4].ravel()).argmax()) // 4]
        records.append({"file": seen.file, "centre": seen.centre, "cell": cells[likest.file]})
    if twice := len(records) - len({tuple(record["cell"]) for record in records}):
        print(f"{twice} pieces of the camera photos were counted twice.", file=sys.stderr)
    return records


def scenes(box: list[Card], other: list[Card]) -> dict[str, list[tuple[list[Card], Studio]]]:
    """Each hardship, as the photos that have it."""
    plain = Studio(MAGENTA)
    return {
        "shadows, dust, a label, uneven light": [(box, CAMERA)],
        "the same on white": [(box, replace(CAMERA, cloth=(245, 245, 240)))],
        "the same on black": [(box, replace(CAMERA, cloth=(15, 15, 18)))],
        "touching in pairs": [(box, replace(plain, touching=len(box)))],
        "a slant of 30°": [(box, replace(plain, slant=30))],
        "three scales": [(box[k::3], replace(plain, zoom=0.7 + 0.45 * k)) for k in range(3)],
        "a third seen twice": [(box[:20], plain), (box[10:], replace(plain, zoom=1.3))],
        "a third face down": [([c._replace(face_down=k < 10) for k, c in enumerate(box)], plain)],
        "3 missing, 4 strays": [(box[3:] + [c._replace(cell=None) for c in other[:4]], plain)],
    }


def staged() -> Iterator[list[object]]:
    """On photos that were not looked at while the solver was made."""
    files = sorted(data_path("pictures/mit432").glob("*.png"))[: BOXES + 1]
    boxes = [box_of(Image.open(file), 5, 6, 120, seed) for seed, file in enumerate(files)]
    every = [scenes(box, other) for box, other in pairwise(boxes)]
    for name in every[0]:
        marks = []
        for scene in every:
            pictures, key = {}, []
            for seed, (cards, studio) in enumerate(scene[name]):
                pictures[str(seed)], records = photograph(cards, str(seed), studio, seed)
                key += records
            marks.append(mark(jigsaw.fit_pieces(pictures).to_json(), key))
        pairs, right, wrong, confident = map(sum, zip(*marks, strict=True))
        yield [name, f"{right} of {pairs}", wrong, confident]


def speed(clone: Path | None) -> Iterator[list[object]]:
    folder = data_path("cardboard")
    for name in ("plain500", "white1000"):
        yield timed(name, folder / f"{name}.zip", read_records(folder / f"{name}.jsonl"))
    picture = Image.fromarray(jigsaw.sample_picture().pixels)
    for rows, columns in ((20, 25), (50, 100)):
        box, key = box_of(picture, rows, columns, 100, seed=1), []
        with tempfile.TemporaryDirectory() as table:
            for start in range(0, len(box), 250):
                name = f"{start}.jpg"
                data, records = photograph(box[start : start + 250], name, Studio(jpeg=True), start)
                Path(table, name).write_bytes(data)
                key += records
            yield timed(f"{len(box):,} printed, 250 a photo", Path(table), key)
    if clone:
        sides = clone / "example_data" / "4_deduped"
        peer = run([sys.executable, "-c", MATCHER, str(sides), str(SAMPLE)], cwd=clone / "src")
        name = f"white1000: puzzle-bot's matching alone, scaled up from {SAMPLE} pieces"
        yield [name, "", f"{float(peer.output):.0f}", "", ""]


def timed(name: str, source: Path, key: Sequence[Record]) -> list[object]:
    done = run([sys.executable, "-m", "backtrail", "jigsaw", "pieces", str(source), "--json"])
    marks = mark(json.loads(done.output), key)
    figures = f"{done.seconds:.1f}", f"{done.cpu_seconds:.1f}", f"{done.peak_megabytes:.0f}"
    return [name, *figures, f"{marks.right} of {marks.pairs}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=("photos", "real", "staged", "speed"))
    parser.add_argument("--puzzle-bot", type=lambda name: Path(name).resolve(), metavar="CLONE")
    parser.add_argument(
        "--only", nargs="+", default=FOLDERS, metavar="SET", help="Some of the real sets."
    )
    arguments = parser.parse_args()
    print_machine()
    if arguments.table == "photos":
        print_table(
            ("Set", "Found", "Placed", "Grid", "Sure seams", "Neighbours", "Doubt", "CPU s"),
            photos(arguments.only),
        )
    elif arguments.table == "real":
        print_table(HEADER, real(arguments.puzzle_bot))
    elif arguments.table == "staged":
        print_table(("Hardship", *HEADER[-3:]), staged())
    else:
        print_table(("Set", "s", "CPU s", "MB", "Neighbours"), speed(arguments.puzzle_bot))


if __name__ == "__main__":
    main()
