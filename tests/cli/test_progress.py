import io
import sys
import time

from backtrail.cli import progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_terminal_is_shown_each_stage_and_its_share(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    with progress.working("Starting", 60) as budget:
        for stage, done, shown in (("Sweeping", 1, "25%"), ("Adding up", 3, "75%")):
            while not (stage in terminal.getvalue() and shown in terminal.getvalue()):
                budget.report(stage, done, 4)
                time.sleep(0.01)
    assert terminal.getvalue().index("Sweeping") < terminal.getvalue().index("Adding up")
