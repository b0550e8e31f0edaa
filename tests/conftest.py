import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from backtrail.cli.main import backtrail

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def cli():
    """Run the command line in this process: `cli("queens", "count", 8, input=...)`."""

    def run(*arguments, input=None):
        words = [str(argument) for argument in arguments]
        return CliRunner().invoke(backtrail, words, input=input, catch_exceptions=False)

    return run
