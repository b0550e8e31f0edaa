"""What a checkpoint says. Version 1 is lines of ASCII text, each ending in its checksum:

    backtrail-queens-count version=1 n=N split=NAME parts=PARTS CHECKSUM
    shard I/K CHECKSUM          only where a shard was counted
    PART SOLUTIONS CHECKSUM
    ...

A checksum is a CRC-32 in 8 hex digits. A record's continues from the header's, so a record means
nothing under another header. Records are only ever appended. Whatever fails its checksum, such as a
record torn by a crash, is not believed, and its part is counted again.
"""

import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from backtrail.core.errors import InputError
from backtrail.core.words import listed
from backtrail.queens.counting.recipes import RECIPES
from backtrail.queens.counting.split import Split, split_of

VERSION = 1
MAGIC = b"backtrail-queens-count"

_MOST_NAMED = 10
_HEADER = re.compile(rb" version=(\d{1,9})(?: n=(\d+) split=([\w-]+) parts=(\d+) )?")
_RECORD = re.compile(rb"((\d{1,40}) (\d{1,40})|shard ([1-9]\d{0,8})/([1-9]\d{0,8})) ([0-9a-f]{8})")


class Shard(NamedTuple):
    """The `number`-th of `of` shares of a count, from 1. It has every `of`-th part."""

    number: int
    of: int

    def parts(self, split: Split) -> range:
        return range(self.number - 1, split.parts, self.of)


class CountRecords:
    """What some checkpoints of one count hold: the parts' counts, and the shards begun."""

    def __init__(self, split: Split) -> None:
        self.split = split
        self.finished: dict[int, int] = {}
        self.shards: list[Shard] = []
        self._disbelieved: set[int] = set()
        header = header_of(split)
        self._seed = zlib.crc32(header[: header.rindex(b" ")])

    def line(self, text: str) -> bytes:
        """A line of the file, with its checksum."""
        return _with_checksum(text.encode(), self._seed)

    def read(self, line: bytes, path: Path) -> None:
        """Take in a line of a file, if it can be believed."""
        fields = _RECORD.fullmatch(line.strip())
        if fields is None:
            return
        if zlib.crc32(fields[1], self._seed) != int(fields[6], 16):
            if fields[2] is not None and int(fields[2]) < self.split.parts:
                self._disbelieved.add(int(fields[2]))
            return
        if fields[2] is None:
            self.shards.append(Shard(int(fields[4]), int(fields[5])))
            return
        part, solutions = int(fields[2]), int(fields[3])
        if part < self.split.parts and self.finished.setdefault(part, solutions) != solutions:
            raise InputError(
                f"There are two different counts for part {part}, the second in {path}. "
                "Delete both lines, and the part will be counted again."
            )

    def damaged(self) -> list[int]:
        """The parts that have a whole record which fails its checksum, and no good one."""
        return sorted(self._disbelieved - self.finished.keys())

    def gaps(self) -> str:
        """Sentences that say what is missing, and name the shards to run for it."""
        missing = [part for part in range(self.split.parts) if part not in self.finished]
        text = f"{len(missing):,} of the {self.split.parts:,} parts for N={self.split.n} "
        text += "is missing" if len(missing) == 1 else "are missing"
        text += f": {self._lacking_shards(missing)}." if self.shards else "."
        if len(ways := sorted({shard.of for shard in self.shards})) > 1:
            text += f" These are shards of {listed(map(str, ways))}, mixed."
        if damaged := self.damaged():
            text += f" {damage_in(damaged)}"
        return text

    def _lacking_shards(self, missing: list[int]) -> str:
        # Where the count was shared out in several ways, go on with the one that is furthest on.
        ways = {shard.of for shard in self.shards}
        lacking_of = {of: sorted({part % of + 1 for part in missing}) for of in ways}
        of = min(ways, key=lambda of: (len(lacking_of[of]) / min(of, self.split.parts), -of))
        begun, lacking = {shard.number for shard in self.shards if shard.of == of}, lacking_of[of]
        kinds = {
            "missing": [number for number in lacking if number not in begun],
            "unfinished": [number for number in lacking if number in begun],
        }
        clauses = [
            f"shards {_ranges(numbers)} of {of} are {kind}"
            if len(numbers) > 1
            else f"shard {numbers[0]}/{of} is {kind}"
            for kind, numbers in kinds.items()
            if numbers
        ]
        return ", and ".join(clauses)


class WrongHeader(Exception):
    """Why a file is no checkpoint of this count, as the rest of a sentence that names the file."""


def split_in(first_line: bytes, n: int) -> Split | None:
    """The split that a file's first line names. None if it is new, or was killed as it began."""
    if not first_line.endswith(b"\n") and any(
        header_of(split_of(n, name)).startswith(first_line) for name in RECIPES
    ):
        return None
    header = first_line.removeprefix(b"\xef\xbb\xbf").rstrip()  # As an editor may have saved it.
    fields = _HEADER.match(header, len(MAGIC)) if header.startswith(MAGIC) else None
    if fields is None:
        raise WrongHeader("is not a checkpoint of a queens count.")
    if int(fields[1]) != VERSION:
        raise WrongHeader(
            f"is a checkpoint of format version {int(fields[1])}, and this Backtrail reads "
            f"version {VERSION}, so it needs a newer Backtrail."
        )
    if fields[2] is None or header != _with_checksum(header.rpartition(b" ")[0]):
        raise WrongHeader("is a checkpoint whose first line is damaged.")
    if int(fields[2]) != n:
        raise WrongHeader(f"is a checkpoint for N={int(fields[2])}, not N={n}.")
    name = fields[3].decode()
    if name not in RECIPES or header != header_of(split_of(n, name)):
        raise WrongHeader(
            f"is a checkpoint for another split ({name} in {int(fields[4])} parts), so it needs "
            "the Backtrail that began it."
        )
    return split_of(n, name)


def header_of(split: Split) -> bytes:
    """The first line of a checkpoint."""
    fields = f" version={VERSION} n={split.n} split={split.name} parts={split.parts}"
    return _with_checksum(MAGIC + fields.encode())


def damage_in(parts: Sequence[int]) -> str:
    """A sentence about damaged records.

    >>> damage_in([4])
    'The record of part 4 fails its checksum.'
    """
    if len(parts) == 1:
        return f"The record of part {parts[0]} fails its checksum."
    names = [str(part) for part in parts[:_MOST_NAMED]]
    if len(parts) > _MOST_NAMED:
        names.append(f"{len(parts) - _MOST_NAMED:,} more")
    return f"The records of parts {listed(names)} fail their checksums."


def _ranges(numbers: list[int]) -> str:
    """Rising numbers, with runs shortened.

    >>> _ranges([2, 3, 5, 6, 7, 9])
    '2, 3, 5-7 and 9'
    """
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    names: list[str] = []
    for run in runs:
        names += [f"{run[0]}-{run[-1]}"] if len(run) > 2 else map(str, run)
    return listed(names)


def _with_checksum(text: bytes, seed: int = 0) -> bytes:
    return b"%s %08x" % (text, zlib.crc32(text, seed))
