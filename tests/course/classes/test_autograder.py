"""Both scripts run as Gradescope lays them out, on the wheel that is in the zip."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import platformdirs
import pytest

from tests.course.classes.handing_in import RIGHT, right, save

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux"),
]

# In place of uv, which would download half a gigabyte: the libraries are this environment's own.
UV = f"""#!{sys.executable}
import pathlib, sys, venv, zipfile
if sys.argv[1] == "venv":
    venv.create(sys.argv[-1], symlinks=True)
else:
    folder = pathlib.Path(sys.argv[-2])
    [packages] = folder.glob("lib/*/site-packages")
    zipfile.ZipFile(sys.argv[-1]).extractall(packages)
    (packages / "libraries.pth").write_text({os.pathsep.join(sys.path)!r}.replace(":", "\\n"))
    (folder / "bin/backtrail").write_text(f'#!/bin/sh\\n{{folder}}/bin/python -m backtrail "$@"')
    (folder / "bin/backtrail").chmod(0o755)
"""


def test_the_autograder_marks_a_submission(cli, tmp_path):
    (tmp_path / "week.toml").write_text('exercise = "queens"\n[points]\n"attacking pairs" = 86')
    packed = tmp_path / "autograder.zip"
    result = cli("course", "package", "-o", packed, "--assignment", tmp_path / "week.toml")
    assert "points to 100" in result.stdout

    root = tmp_path / "autograder"
    with zipfile.ZipFile(packed) as archive:
        archive.extractall(root / "source")
        for name in ("setup.sh", "run_autograder"):
            shutil.copy(root / "source" / name, root)
            (root / name).chmod(archive.getinfo(name).external_attr >> 16)
    (root / "cache").symlink_to(platformdirs.user_cache_path())  # The sandbox is compiled there.
    (save(tmp_path / "tools", {"uv": UV}) / "uv").chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path / 'tools'}:{os.environ['PATH']}"}
    subprocess.run([root / "setup.sh"], env=environment, check=True)

    def results(files):
        shutil.rmtree(root / "submission", ignore_errors=True)
        save(root / "submission", files)
        subprocess.run([root / "run_autograder"], cwd=root, check=True)
        return json.loads((root / "results" / "results.json").read_text())

    assert results({"a.py": RIGHT, "old/a.py": RIGHT})["score"] == 100
    wrong = results({"a.py": right("tentaizu_cell_by_cell")})
    assert (wrong["score"], wrong["tests"][0]["max_score"]) == (0, 100)
    assert "It answers tentaizu" in wrong["output"]
