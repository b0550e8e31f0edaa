"""The two errors that Backtrail raises on purpose."""


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the fix."""


class LimitReached(Exception):
    """The work stopped without an answer: it ran out of time or memory, or was cancelled."""
