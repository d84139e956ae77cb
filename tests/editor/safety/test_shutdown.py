"""A real editor, in a process of its own, is told to stop just after an edit."""

import signal
import subprocess
import sys

import pytest

from weldline.model.document.snapshot import Snapshot

# The timer is put off, so that only the answer to the signal can have kept the edit.
EDITOR = """
from weldline.editor import application, cli
from weldline.editor.safety import recovery
from weldline.model import edits

def edit(window, *_):
    window.workspace.apply("Rate", lambda scene: edits.set_frame_rate(scene, 17))
    print("edited", flush=True)

recovery.DELAY_MS, application.resume = 10**6, edit
cli.main([])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the user's folders are set the Linux way")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_an_edit_is_kept_when_the_editor_is_told_to_stop(qapp, tmp_path, monkeypatch, name):
    for folder in ("XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(folder, str(tmp_path))
    number = signal.Signals[name]
    # The tests themselves may run under nohup.
    script = f"import signal; signal.signal({number:d}, signal.SIG_DFL)\n{EDITOR}"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as editor:
        try:
            assert editor.stdout.readline() == b"edited\n"
            editor.send_signal(number)
            assert editor.wait(60) == -number
        finally:
            editor.kill()
    (kept,) = tmp_path.glob("weldline/recovery/*/work.recovery")
    assert Snapshot.read(kept).scene.fps == 17
