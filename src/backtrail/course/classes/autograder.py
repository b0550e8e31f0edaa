"""An autograder for Gradescope: two scripts, the assignment, and Backtrail itself as a wheel.

Backtrail is on no index, and an installed copy has no source tree to build from. So the wheel is
made of the installed files, by the "Binary distribution format" of the packaging specifications.
"""

import base64
import hashlib
import io
import zipfile
from collections.abc import Mapping
from importlib import metadata, resources
from pathlib import Path

from backtrail.course.assignment import as_assignment
from backtrail.io import PathLike
from backtrail.io.sources import open_members
from backtrail.io.text import read_text

HERE = Path(__file__).parent
WHEEL = "Wheel-Version: 1.0\nGenerator: backtrail\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
SCRIPT_MODE, FILE_MODE = 0o100755, 0o100644


def make_autograder(assignment: PathLike | None = None, exercise: str | None = None) -> bytes:
    """The zip to upload. With an exercise, here or in the assignment, any other scores nothing."""
    chosen = as_assignment(assignment, exercise).exercise
    run = (HERE / "run_autograder.sh").read_text("utf-8")
    name, wheel = _own_wheel()
    return _zip(
        {
            "setup.sh": (HERE / "setup.sh").read_text("utf-8").encode(),
            "run_autograder": run.replace("exercise=\n", f"exercise={chosen or ''}\n").encode(),
            "assignment.toml": read_text(assignment).encode() if assignment else b"",
            name: wheel,
        }
    )


def _own_wheel() -> tuple[str, bytes]:
    installed = metadata.distribution("backtrail")
    stem = f"backtrail-{installed.version}"
    files: dict[str, bytes] = {}
    for package in ("backtrail", "backtrail_runtime"):
        with open_members(str(resources.files(package)), skip=["__pycache__"]) as members:
            files |= {f"{package}/{member.name}": member.read() for member in members}
    files[f"{stem}.dist-info/WHEEL"] = WHEEL.encode()
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        files[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{stem}.dist-info/RECORD"] = "".join([*record, f"{stem}.dist-info/RECORD,,\n"]).encode()
    return f"{stem}-py3-none-any.whl", _zip(files)


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def _zip(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the modes count, whatever system made the zip.
            entry.external_attr = (SCRIPT_MODE if data.startswith(b"#!") else FILE_MODE) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
