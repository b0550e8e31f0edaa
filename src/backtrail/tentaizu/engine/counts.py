"""A set of numbers of stars, held as the bits of an int: 0b0110 means one star or two."""

Counts = int
NO_COUNTS: Counts = 0


def between(fewest: int, most: int) -> Counts:
    """The numbers from `fewest` to `most`.

    >>> bin(between(1, 2))
    '0b110'
    """
    return (1 << (most + 1)) - (1 << fewest) if fewest <= most else NO_COUNTS


def members(counts: Counts) -> list[int]:
    """
    >>> members(0b0110)
    [1, 2]
    """
    return [count for count, bit in enumerate(reversed(f"{counts:b}")) if bit == "1"]


def includes(counts: Counts, number: int) -> bool:
    return (counts >> number) & 1 == 1


def plus(counts: Counts, number: int) -> Counts:
    """Each of the counts, with `number` added."""
    return counts << number


def add(first: Counts, second: Counts) -> Counts:
    """Every sum of a number from each.

    >>> add(between(1, 2), between(10, 11)) == between(11, 13)
    True
    """
    sums = NO_COUNTS
    for number in members(second):
        sums |= plus(first, number)
    return sums
