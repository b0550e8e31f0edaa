"""What every operation may send. A record crosses as a JSON array, in the order of its fields.

The host checks each reply against the annotations of the operation that it asked for.
"""

from typing import Any, Literal, NamedTuple

FailureKind = Literal[
    "error",
    "refusal",  # She raised it herself, by `raise` or `assert`.
    "exit",
    "overflow",
    "memory",
    "time",
    "input",  # She asked for more input than there was.
    "denied",  # She tried something that the sandbox does not have.
    "library",  # She needs one that is not there.
    "backtrail",  # The library that she needs is Backtrail.
]


class Failure(NamedTuple):
    """How a call of hers went wrong, and the last line of hers that ran. 0 is no line."""

    kind: FailureKind
    text: str
    file: str = ""
    line: int = 0
    function: str = ""


class Problem(NamedTuple):
    """Why an operation has no result. It `is_fault` of hers, or else her code cannot be driven."""

    is_fault: bool
    text: str
    failure: Failure | None = None


class Reply(NamedTuple):
    """`notes` tell where her code departs from the exercise in style only."""

    result: Any
    problem: Problem | None
    notes: list[str]


class Value(NamedTuple):
    """A value of hers. `data` is the value itself if it is a scalar. `shown` is for people."""

    data: bool | int | float | str | None
    is_true: bool
    shown: str


class Clue(NamedTuple):
    """Something that a run did, and that is often a slip. `detail` names the value or variable."""

    kind: Literal["lost-return", "not-undone", "negative-index", "text-and-number"]
    file: str
    line: int
    detail: str


class NoResult(Exception):
    """Ends an operation with a `Problem`."""

    def __init__(self, text: str, failure: Failure | None = None, is_fault: bool = True) -> None:
        self.problem = Problem(is_fault, text, failure)
