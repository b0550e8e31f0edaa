"""The two errors that Backtrail raises on purpose."""


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the fix.

    `option` is the setting that the message's last sentence asks for, such as "tile". A front end
    adds its own name for it: a flag, or a field.
    """

    def __init__(self, *args: object, option: str | None = None) -> None:
        super().__init__(*args)
        self.option = option


class LimitReached(Exception):
    """The work stopped without an answer: it ran out of time or memory, or was cancelled."""
