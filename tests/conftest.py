import os
import sys

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from backtrail.cli.main import backtrail
from backtrail.core.tiers import TunedTier

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


class SkipIfMissing:
    """The last importer to be asked. It skips a test that needs a library of the `full` group."""

    LIBRARIES = ("dask", "distributed", "nbclient", "nbformat", "ortools", "playwright")

    def find_spec(self, name, path, target=None):
        if name in self.LIBRARIES:
            reason = f"needs {name}: run `uv sync --group full`"
            pytest.skip(reason, allow_module_level=True)


if not os.environ.get("BACKTRAIL_FULL_TESTS"):
    sys.meta_path.append(SkipIfMissing())


@pytest.fixture
def use_tier(monkeypatch):
    """Hold a test to one tier. Otherwise the tier moves, as in a user's process."""

    def choose(tier):
        monkeypatch.setattr(TunedTier, "chosen", tier)

    return choose


@pytest.fixture(params=["readable", pytest.param("tuned", marks=pytest.mark.slow)])
def each_tier(request, use_tier):
    """Run a test twice, once on each tier."""
    use_tier(request.param)


@pytest.fixture
def cli():
    """Run the command line in this process: `cli("queens", "count", 8, input=...)`."""

    def run(*arguments, input=None):
        words = [str(argument) for argument in arguments]
        runner = CliRunner(env={"BACKTRAIL_TRACEBACK": "1"})
        return runner.invoke(backtrail, words, input=input, catch_exceptions=False)

    return run
