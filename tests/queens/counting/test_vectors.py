"""Every vector path that this machine can run, each in a process that compiles for its CPU."""

import json
import os
import subprocess
import sys

import pytest
from llvmlite import binding

from backtrail import queens
from backtrail.queens.counting.kernels.vectors import vector_path
from tests.queens.counting.known import RELEASED, SOLUTIONS, line

pytestmark = pytest.mark.slow

PROGRAM = """
from backtrail import queens
from backtrail.queens.counting.kernels import dense, sparse, vectors
from backtrail.queens.counting.join import Join
from backtrail.queens.counting.split import split_of
split = split_of(14, "colours-3")
found = sum(Join(14, dense=False).count_part(split, part) for part in range(split.parts))
print(found, queens.count(16), vectors.vector_path())
assert not sparse._match.dispatcher.stats.cache_hits, "another CPU's code was loaded"
assembly = sparse._match.dispatcher.inspect_asm(sparse._match.dispatcher.signatures[0])
print(*(name for name in ("vpermd", "vpcompressd") if name in assembly))

if vectors.vector_path() == "portable":  # It cannot run on ARM from here, but it must compile.
    from llvmlite import binding
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    arm = binding.Target.from_triple("aarch64-unknown-linux-gnu").create_target_machine()
    for kernel in (sparse._match.dispatcher, dense._count_band.dispatcher):
        module = binding.parse_assembly(kernel.inspect_llvm(kernel.signatures[0]))
        module.triple, module.data_layout = arm.triple, str(arm.target_data)
        for function in module.functions:
            if function.name.startswith("NRT_") and not function.is_declaration:
                function.linkage = "available_externally"  # Numba's runtime, lowered for this CPU.
        assert ".16b" in arm.emit_assembly(module), f"no NEON instructions in {kernel}"
"""


def host_has(feature):
    return binding.get_host_cpu_features().get(feature, False)


def run_path(cpu, cache):
    settings = {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(cache)}
    command = [sys.executable, "-c", PROGRAM]
    output = subprocess.check_output(command, env=os.environ | settings, text=True).split()
    assert output[:2] == [str(SOLUTIONS[14]), str(SOLUTIONS[16])]
    return output[2:]


def test_the_avx2_path_counts_right_on_a_wider_cpu(tmp_path):
    if vector_path() != "avx512":
        pytest.skip("the other tests run this CPU's widest path")
    assert run_path("haswell", tmp_path) == ["avx2", "vpermd"]


def test_the_portable_path_counts_right_and_verifies_a_checkpoint(tmp_path, monkeypatch, cli):
    """All in one test, so that the path is compiled once."""
    assert run_path("generic", tmp_path) == ["portable"]
    if vector_path() != "portable":
        monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    path = tmp_path / "parts"
    path.write_bytes((RELEASED / "colours-1/16.txt").read_bytes())
    found = queens.verify_count(16, path, 0, seed=1, workers=3)
    assert (found.recorded, len(found.checked), found.differing) == (31, 3, {})
    assert found.path != found.usual_path or not host_has("avx2")

    path.unlink()
    queens.count(14, 1, checkpoint=path)
    header, *records = path.read_bytes().splitlines(keepends=True)
    true_count = int(records[2].split()[1])
    records[2] = line(b"2 %d" % (true_count + 8), header[:-10])
    path.write_bytes(header + b"".join(records))
    result = cli("queens", "count", 14, "--verify", "--checkpoint", path, "--json")
    assert result.exit_code == 1
    assert json.loads(result.stdout)["differing"] == [
        {"part": 2, "recorded": str(true_count + 8), "recounted": str(true_count)}
    ]

    records[2] = records[2].replace(b" ", b" 1", 1)  # As in an editor: the checksum stays.
    path.write_bytes(header + b"".join(records))
    result = cli("queens", "count", 14, "--verify", path)
    assert result.exit_code == 1
    assert "part 2 fails its checksum" in result.stdout
    assert "agree" not in result.stdout


def test_the_widest_path_is_the_default():
    if {"NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX"} & set(os.environ):
        pytest.skip("the environment chooses the CPU")
    widest = "avx512" if host_has("avx512f") else "avx2" if host_has("avx2") else "portable"
    assert vector_path() == widest
