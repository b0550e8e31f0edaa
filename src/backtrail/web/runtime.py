"""What the browser needs to run Python and to edit it: Pyodide, some wheels and CodeMirror.

They are other people's work. So they are fetched by name, with npm and pip as the user has set
them up, checked against the hashes here, and kept in her cache.
"""

import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from collections.abc import Mapping
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from backtrail.core.budget import Budget, wait_for
from backtrail.core.errors import InputError
from backtrail.core.words import visible


class Package(NamedTuple):
    client: str
    name: str
    version: str
    sha256: str


PYODIDE = Package(
    "npm", "pyodide", "314.0.8", "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb"
)
CODEMIRROR = Package(
    "npm",
    "codemirror",
    "5.65.21",
    "b26d9d7ae0f42e34b44a8f7667d29a3ab0d3df88d0e79c0dad39dc03ba43f6dc",
)
NUMPY = Package(
    "pip", "numpy", "2.6.0", "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc"
)
LIBRARIES = (
    Package(
        "pip",
        "chardet",
        "7.8.0",
        "e3cb7e2dd1522269dc1ac66be97f7c15275d302d08038e43d1cf605fbc63bd11",
    ),
    Package(
        "pip",
        "lazy-loader",
        "0.6",
        "77253be3391b06124a0e16105bd663b6c54470af1a9ca8e1cf026f38d58ed056",
    ),
    Package(
        "pip",
        "python-sat",
        "1.9.dev27",
        "839eb452b1793d37fa70292297cfec7b8783d04e1bc5ccf06428e4a83b98a0cb",
    ),
)
PACKAGES = (PYODIDE, CODEMIRROR, NUMPY, *LIBRARIES)

WHEELS_FOR_PYODIDE = ("--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14")
PYODIDE_FILES = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
)
EDITOR_SCRIPTS = ("lib/codemirror.js", "mode/python/python.js", "addon/edit/matchbrackets.js")
NEVER_RUN = re.compile(r"/tests/|/f2py/|\.(pyi|pxd|h|a)$")  # Half of NumPy's wheel.
CREDITS = (
    f"Pyodide {PYODIDE.version} is under the Mozilla Public License 2.0, and its source is at "
    "https://github.com/pyodide/pyodide. Its Python is under the PSF License. Each zip of "
    "libraries holds their licences. CodeMirror's follows.\n\n"
)


def cache_folder() -> Path:
    return user_cache_path("backtrail") / "packages"


def is_fetched() -> bool:
    return all(map(_cached, PACKAGES))


def fetch(budget: Budget) -> None:
    """Fetch whatever the cache lacks."""
    for done, package in enumerate(PACKAGES):
        budget.report(f"Fetching {package.name}", done, len(PACKAGES))
        wait_for(partial(contents, package), budget)


@cache
def files() -> dict[str, bytes]:
    """The files of a site's `runtime` folder."""
    pyodide, editor = contents(PYODIDE), contents(CODEMIRROR)
    libraries = {name: data for each in LIBRARIES for name, data in contents(each).items()}
    return {
        **{name: pyodide[name] for name in PYODIDE_FILES},
        "numpy.zip": zipped(contents(NUMPY)),
        "libraries.zip": zipped(libraries),
        "codemirror.js": b"\n".join(editor[name] for name in EDITOR_SCRIPTS),
        "codemirror.css": editor["lib/codemirror.css"],
        "licences.txt": CREDITS.encode() + editor["LICENSE"],
    }


def contents(package: Package) -> dict[str, bytes]:
    """A package's files by name. It is fetched if need be."""
    stream = io.BytesIO(_cached(package) or _downloaded(package))
    if package.client == "pip":
        with zipfile.ZipFile(stream) as wheel:
            return {
                name: wheel.read(name) for name in wheel.namelist() if not NEVER_RUN.search(name)
            }
    with tarfile.open(fileobj=stream) as archive:
        members = ((member.name, archive.extractfile(member)) for member in archive)
        return {name.removeprefix("package/"): file.read() for name, file in members if file}


def zipped(files: Mapping[str, bytes]) -> bytes:
    """A zip with no dates in it, so that the same files always make the same bytes."""
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, data in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def _cached(package: Package) -> bytes | None:
    path = cache_folder() / package.sha256
    data = path.read_bytes() if path.is_file() else b""
    return data if hashlib.sha256(data).hexdigest() == package.sha256 else None


def _downloaded(package: Package) -> bytes:
    title = f"{package.name} {package.version}"
    cache_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache_folder()) as folder:
        run = subprocess.run(
            _command(package),
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if run.returncode:
            said = visible(" ".join(run.stderr.split())[:300])
            raise InputError(
                f"Cannot fetch {title}. The first time needs the network, or a copy of "
                f"{cache_folder()} from another computer. {package.client} said: {said}"
            )
        for path in Path(folder).iterdir():
            path.replace(cache_folder() / package.sha256)
    if data := _cached(package):
        return data
    raise InputError(
        f"What {package.client} fetched is not {title} as published: its hash differs."
    )


def _command(package: Package) -> list[str]:
    """The command that puts the package's archive in the current folder, and runs none of it."""
    if package.client == "npm":
        return [*_client("npm"), "pack", "--ignore-scripts", f"{package.name}@{package.version}"]
    only_the_wheel = ["--no-deps", "--only-binary=:all:", *WHEELS_FOR_PYODIDE]
    return [*_client("pip"), "download", *only_the_wheel, f"{package.name}=={package.version}"]


def _client(name: str) -> list[str]:
    if name == "pip" and find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    # The extra puts its npm beside this Python, which need not be on the PATH.
    folders = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
    if program := shutil.which(name, path=folders):
        return [program]
    raise InputError(
        f"Fetching Python for the browser needs {name}, and there is none here. "
        'Backtrail\'s extra brings it: uv run --extra site backtrail …, or pip install ".[site]"'
    )
