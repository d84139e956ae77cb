import io
from threading import Event

import pytest

from weldline.editor.cli import progress
from weldline.model.runtime.jobs import report_progress


class Terminal(io.StringIO):
    def __init__(self, awaited):
        super().__init__()
        self.awaited, self.shown = awaited, Event()

    def isatty(self):
        return True

    def write(self, text):
        if self.awaited in text:
            self.shown.set()
        return super().write(text)


@pytest.fixture(autouse=True)
def at_once(monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)


def test_a_terminal_sees_the_share_done_and_then_a_clear_line(monkeypatch):
    monkeypatch.setattr("sys.stderr", terminal := Terminal("Fitting… 40%"))
    with progress.working("Fitting"):
        report_progress(0.4)
        assert terminal.shown.wait(60)
    assert terminal.getvalue().split("\r")[-2].isspace()


def test_a_pipe_sees_nothing(monkeypatch):
    monkeypatch.setattr(progress, "Job", lambda _: pytest.fail("a line would be drawn"))
    monkeypatch.setattr("sys.stderr", pipe := io.StringIO())
    with progress.working("Fitting"):
        report_progress(0.4)
    assert not pipe.getvalue()
