"""The choice of a host on the user's own computer."""

from backtrail.core.budget import Budget, as_budget
from backtrail.core.errors import InputError
from backtrail.course.sandbox.host import Host
from backtrail.course.submission import Submission


def local_host(submission: Submission, sandbox: bool, budget: Budget) -> Host:
    """The sandbox, unless the user has asked for none. There is no falling back."""
    if not sandbox:
        from backtrail.course.sandbox.process import process_host

        return process_host(budget)
    prepare_sandbox(budget)
    from backtrail.course.sandbox.wasm import sandbox_host

    return sandbox_host(any(b"numpy" in data for data in submission.files.values()), budget)


def prepare_sandbox(budget: Budget | None = None) -> None:
    """Make the sandbox ready. The first time on a computer that takes a while: it is compiled."""
    try:
        from backtrail.course.sandbox import wasm  # Wasmtime takes a tenth of a second to load.

        wasm.prepare(as_budget(budget))
    except (ImportError, OSError, RuntimeError, MemoryError) as error:
        raise InputError(
            f"There is no sandbox on this computer: {str(error).strip() or 'out of memory'}. "
            "Install Backtrail again, or run code that you trust with your own rights.",
            option="no-sandbox",
        ) from None
