"""Made-up work, and downloads of it."""

import io
import tarfile
import zipfile

from tests.support import ROOT


def right(name):
    return (ROOT / "benchmarks" / "submissions" / f"{name}.py.txt").read_text("utf-8")


RIGHT = right("queens_template")
OTHER = right("queens_column_by_column")
WRONG = RIGHT + "\nNQueens.count_attacking_pairs = lambda self: -1\n"
# An answer in two files.
SOLVER = "import rules\n" + RIGHT.replace("self.N = N", "self.N = rules.same(N)")
RULES = "def same(n): return n\n"


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(as_bytes(content))
            archive.addfile(entry, io.BytesIO(as_bytes(content)))
    return buffer.getvalue()


def save(path, files):
    """As a zip if the path says so, and else as a folder. A name that ends in / is a folder."""
    if path.suffix == ".zip":
        path.write_bytes(zipped(files))
        return path
    for name, content in files.items():
        if name.endswith("/"):
            (path / name).mkdir(parents=True, exist_ok=True)
        else:
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(as_bytes(content))
    return path
