"""Every vector path that this machine can run, each in a process that compiles for its CPU."""

import os
import subprocess
import sys

import pytest
from llvmlite import binding

from backtrail.queens.counting.vectors import vector_path
from tests.queens.counting.known import SOLUTIONS

PROGRAM = """
from backtrail import queens
from backtrail.queens.counting import pairs, vectors
print(queens.count(15), queens.count(16), vectors.vector_path())
assert not pairs.pair_up.stats.cache_hits, "another CPU's code was loaded"
assembly = pairs.pair_up.inspect_asm(pairs.pair_up.signatures[0])
print(*(name for name in ("vpermd", "vpcompressd") if name in assembly))

if vectors.vector_path() == "portable":  # It cannot run on ARM from here, but it must compile.
    from llvmlite import binding
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    arm = binding.Target.from_triple("aarch64-unknown-linux-gnu").create_target_machine()
    module = binding.parse_assembly(pairs.pair_up.inspect_llvm(pairs.pair_up.signatures[0]))
    module.triple, module.data_layout = arm.triple, str(arm.target_data)
    for function in module.functions:
        if function.name.startswith("NRT_") and not function.is_declaration:
            function.linkage = "available_externally"  # Numba's runtime, lowered for this CPU.
    assert ".16b" in arm.emit_assembly(module), "no NEON instructions"
"""


def host_has(feature):
    return binding.get_host_cpu_features().get(feature, False)


@pytest.fixture(scope="module")
def one_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.mark.parametrize(
    ("cpu", "feature", "expected"),
    [
        ("generic", None, ["portable"]),
        ("haswell", "avx2", ["avx2", "vpermd"]),
        ("skylake-avx512", "avx512f", ["avx512", "vpcompressd"]),
    ],
)
def test_each_path_counts_right_from_code_of_its_own(cpu, feature, expected, one_cache):
    if feature and not host_has(feature):
        pytest.skip(f"this CPU has no {feature}")
    settings = {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(one_cache)}
    output = subprocess.check_output(
        [sys.executable, "-c", PROGRAM], env=os.environ | settings, text=True
    )
    assert output.split() == [str(SOLUTIONS[15]), str(SOLUTIONS[16]), *expected]


def test_the_widest_path_is_the_default():
    if {"NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX"} & set(os.environ):
        pytest.skip("the environment chooses the CPU")
    widest = "avx512" if host_has("avx512f") else "avx2" if host_has("avx2") else "portable"
    assert vector_path() == widest
