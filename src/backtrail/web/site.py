"""The page's files, as the server hands them out and as a static site holds them.

static/…            the page
about.json          what this back end can do, and the teacher's assignment
python/…            Backtrail and the sandbox's guest, as zips
runtime/…           see `runtime`
service-worker.js   on a static site, keeps all of these for use offline
build.json          on a static site, the hash of each file that the build wrote, and so may replace
"""

import hashlib
import json
from functools import cache
from pathlib import Path

from backtrail import course
from backtrail.core.budget import Budget
from backtrail.core.errors import InputError
from backtrail.io.writing import atomic_write, reserve
from backtrail.web import runtime

PACKAGE = Path(__file__).parents[1]
STATIC = Path(__file__).with_name("static")
MANIFEST = "build.json"
NOT_FOR_THE_BROWSER = ("cli", "render")


def served_file(name: str) -> bytes | None:
    """One file for `backtrail serve`, which fetches the runtime only when the user asks."""
    if name in _static_files():
        return _static_files()[name].read_bytes()
    if name != "about.json" and not name.startswith(("python/", "runtime/")):
        return None
    python = _python_files() if runtime.is_fetched() else {}
    if name == "about.json":
        return _about(python, course.Assignment(), has_server=True, model_answers=True)
    return python.get(name)


def site_files(assignment: course.Assignment, *, model_answers: bool) -> dict[str, bytes]:
    """Every file of a static site."""
    files = {name: path.read_bytes() for name, path in _static_files().items()} | _python_files()
    files["about.json"] = _about(
        _python_files(), assignment, has_server=False, model_answers=model_answers
    )
    # A browser takes a new build when the service worker's text has changed.
    worker = files.pop("service-worker.js")
    digest = _digest(b"".join(files.values()))
    build = json.dumps({"digest": digest, "files": [*files]})
    files["service-worker.js"] = f"const BUILD = {build};\n".encode() + worker
    files[".nojekyll"] = b""  # GitHub Pages then serves the files as they are.
    digests = {name: _digest(data) for name, data in files.items()}
    return files | {MANIFEST: json.dumps({"backtrail_site": digests}).encode()}


def write_site(
    folder: Path, assignment: course.Assignment, budget: Budget, *, model_answers: bool
) -> int:
    """Write a static site, and return its size. It replaces only an earlier build's files."""
    runtime.fetch(budget)
    files, earlier = site_files(assignment, model_answers=model_answers), _earlier_build(folder)
    for name in sorted(files.keys() - earlier):
        if obstacle := _obstacle(folder / name, files[name]):
            raise InputError(
                f"{obstacle} is there already, and is not as an earlier build of the site left it. "
                "Move it, or choose another folder."
            )
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        reserve(folder / name)
        with atomic_write(folder / name) as stream:
            stream.write(data)
    for name in earlier - files.keys():
        (folder / name).unlink()
    return sum(map(len, files.values()))


def _earlier_build(folder: Path) -> set[str]:
    """The files of the last build that nobody has changed since."""
    try:
        digests = dict(json.loads((folder / MANIFEST).read_bytes())["backtrail_site"])
    except (OSError, ValueError, LookupError, TypeError):
        return set()
    present = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    built = (name for name in digests.keys() & present.keys() if present[name].is_file())
    return {
        MANIFEST,
        *(name for name in built if _digest(present[name].read_bytes()) == digests[name]),
    }


def _obstacle(path: Path, data: bytes) -> Path | None:
    """What would be lost if this file were written, or stands where one of its folders must."""
    if path.exists():
        return None if path.is_file() and path.read_bytes() == data else path
    return next((parent for parent in path.parents if parent.is_file()), None)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@cache
def _static_files() -> dict[str, Path]:
    return {path.relative_to(STATIC).as_posix(): path for path in sorted(STATIC.rglob("*.*"))}


@cache
def _python_files() -> dict[str, bytes]:
    sources = {
        path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes()
        for path in (*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.pyi"))
        if path.relative_to(PACKAGE).parts[0] not in NOT_FOR_THE_BROWSER
    }
    guest = {name: source.encode() for name, source in course.guest_files().items()}
    return {
        "python/backtrail.zip": runtime.zipped(sources),
        "python/guest.zip": runtime.zipped(guest),
        **{f"runtime/{name}": data for name, data in runtime.files().items()},
    }


def _about(
    python: dict[str, bytes],
    assignment: course.Assignment,
    *,
    has_server: bool,
    model_answers: bool,
) -> bytes:
    def exercise(name: str) -> dict[str, object]:
        rows, columns, stars = assignment.size(name)
        answer = (PACKAGE / "answers" / f"{name}.py").read_text("utf-8") if model_answers else None
        return {"rows": rows, "columns": columns, "stars": stars, "answer": answer}

    names = [assignment.exercise] if assignment.exercise else course.EXERCISES
    about = {
        "has_server": has_server,
        "pyodide": runtime.PYODIDE.version,
        "sizes": {name: len(data) for name, data in python.items()},
        "assignment": assignment.to_json(),
        "exercises": {name: exercise(name) for name in names},
    }
    return json.dumps(about).encode()
