import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

KERNEL = """
from backtrail.core.jit import kernel
from helper import amount

@kernel
def answer():
    return amount()

print(answer(), sum(answer.dispatcher.stats.cache_hits.values()))
"""
HELPER = "from backtrail.core.jit import inline\n\n@inline\ndef amount():\n    return {}\n"


@pytest.fixture
def run(tmp_path):
    """Run a kernel whose helper returns `amount`. Gives its result and its cache hits."""
    (tmp_path / "main.py").write_text(KERNEL)

    def run_with(amount, **variables):
        (tmp_path / "helper.py").write_text(HELPER.format(amount))
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache"), **variables}
        command = [sys.executable, "-B", tmp_path / "main.py"]
        return tuple(map(int, subprocess.check_output(command, env=environment).split()))

    return run_with


def test_a_kernel_is_cached_until_its_helper_changes(run):
    assert [run(1), run(1), run(2)] == [(1, 0), (1, 1), (2, 0)]


def test_a_kernel_runs_with_no_folder_to_cache_in(run, tmp_path):
    # No folder can be made under a file, not even by root.
    (tmp_path / "__pycache__").touch()
    nowhere = dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"], f"{tmp_path}/main.py/a")
    hits = int(sys.platform == "win32")  # There the user's cache folder does not follow HOME.
    assert [run(3, **nowhere), run(3, **nowhere)] == [(3, 0), (3, hits)]


def test_a_damaged_cache_is_compiled_again_and_mended(run, tmp_path):
    run(4)
    for pattern, length in [("*.nbi", 0), ("*.nbc", 900)]:
        [file] = (tmp_path / "cache").rglob(pattern)
        file.write_bytes(file.read_bytes()[:length])
        assert run(4) == (4, 0)
    assert run(4) == (4, 1)


def test_a_kernel_runs_when_its_cache_cannot_be_saved(run, tmp_path):
    pytest.importorskip("resource")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))"
    (tmp_path / "main.py").write_text(limit + KERNEL)
    assert run(5) == (5, 0)
    assert not list((tmp_path / "cache").rglob("*.nbc"))


def test_a_module_of_kernels_is_plain_python_until_one_is_called(run, tmp_path):
    program = (
        KERNEL.split("print")[0] + "import sys; print(answer.py_func(), +('numba' in sys.modules))"
    )
    (tmp_path / "main.py").write_text(program)
    assert run(6) == (6, 0)


def test_a_cached_kernel_loads_without_numbas_compiler(run, tmp_path):
    report = "import sys; print(+('numba.np.arraymath' in sys.modules))"
    (tmp_path / "main.py").write_text(KERNEL + report)
    assert [run(7), run(7)] == [(7, 0, 1), (7, 1, 0)]
