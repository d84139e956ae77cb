"""What every command shares: usage, errors and the streams."""

import json
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from weldline.editor import cli
from weldline.editor.cli import dispatch

START = [sys.executable, "-c", "import sys, weldline.editor.cli as cli; sys.exit(cli.main())"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("info", "required: FILE"),
        ("inf move.weld", "no command 'inf'; choose from info"),
        ("--colour", "unrecognized arguments"),
        ("info gone.weld", "Cannot open gone.weld: no such file"),
        ("info .", "Cannot open ."),
        ("info move.weld --from fbx", "'fbx' is not one of weld"),
        ("check move.weld --require c3", "invalid choice"),
        ("check move.weld --object Cone", "no object 'Cone'; the scene has 'Arm', 'Cube'"),
        ("sample move.weld", "--fps --at --times is required"),
        ("sample move.weld --fps 1 --at 1", "not allowed with"),
        ("sample move.weld --fps 0", "frame rate must be"),
        ("sample move.weld --at nan", "not a finite number"),
        ("sample move.weld --at soon", "'soon' is not a number"),
        ("sample move.weld --at 1,2", "'1,2' could be one number or several"),
    ],
)
def test_bad_input_gives_status_2_and_only_a_message(weldline, line, cause):
    status, out, err = weldline(line)
    assert (status, out) == (2, "")
    assert cause in err


@pytest.mark.parametrize(
    "each", list(map(dispatch.command_named, dispatch.COMMANDS)), ids=dispatch.COMMANDS
)
def test_help_lists_each_command_and_gives_an_example(weldline, each):
    assert each.summary in weldline("--help").out
    status, out, _ = weldline(f"{each.name} --help")
    assert status == 0
    assert each.example in out


def test_version(weldline):
    status, out, _ = weldline("--version")
    assert (status, out.split()[0]) == (0, "weldline")


def test_the_format_can_be_named(weldline):
    Path("move.weld").rename("move.kitti")
    assert weldline("info move.kitti").status == 2
    assert weldline("info move.kitti --from weld").status == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_write_quietly_and_leaves_no_draft(weldline, monkeypatch, number):
    usual = signal.signal(number, signal.default_int_handler)  # It may be ignored so far.
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(number))
    assert weldline("convert move.weld out.weld") == (128 + number, "", "")
    assert signal.signal(number, usual) is signal.default_int_handler
    assert [each.name for each in Path().iterdir()] == ["move.weld"]


def test_negative_values_are_not_taken_for_options(weldline):
    status, out, _ = weldline("sample move.weld --up -y --at -1e-3 -1/4 -.5 -2")
    assert status == 0
    assert [float(row.split(",")[0]) for row in out.split()[1:]] == [-0.001, -0.25, -0.5, -2]


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize(
    ("line", "status"), [("sample move.weld --fps 9999 --object Cube", 0), ("check move.weld", 1)]
)
def test_a_closed_pipe_is_quiet_and_keeps_the_verdict(scene, line, status, unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    environment = {**os.environ, "PYTHONUNBUFFERED": unbuffered}
    with os.fdopen(writer, "wb") as closed:
        result = subprocess.run(
            START + line.split(), stdout=closed, stderr=subprocess.PIPE, env=environment
        )
    assert (result.returncode, result.stderr) == (status, b"")


def test_a_failed_write_gives_status_2(scene):
    with Path("move.weld").open("rb") as unwritable:
        result = subprocess.run(
            [*START, "info", "move.weld"], stdout=unwritable, stderr=subprocess.PIPE
        )
    assert result.returncode == 2
    assert len(result.stderr.splitlines()) == 1


def test_output_survives_a_narrow_encoding(scene):
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    text, data = (
        subprocess.run([*START, "check", "move.weld", *more], capture_output=True, env=environment)
        for more in ([], ["--json"])
    )
    assert (text.stderr, b"2 problems" in text.stdout) == (b"", True)
    assert json.loads(data.stdout)["problems"][0]["object"] == "Bäll"


def test_redirected_output_is_the_same_bytes_on_every_system(scene):
    narrow = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": ""}
    run = partial(subprocess.run, capture_output=True, env=os.environ | narrow)
    printed = run([*START, "info", "move.weld"]).stdout
    assert "Bäll".encode() in printed and b"\r" not in printed
    assert "Bäll".encode() in run([*START, "check", "move.weld", "--object", "Cone"]).stderr


@pytest.mark.parametrize(
    ("line", "status", "shown"),
    [("check move.weld", 1, ""), ("info gone", 2, "Cannot open gone"), ("-x", 2, "unrecognized")],
)
def test_with_no_console_only_a_failure_shows_a_box(scene, monkeypatch, line, status, shown):
    boxes = []
    monkeypatch.setattr(cli, "show_in_box", boxes.append)
    for name, value in (("stdout", None), ("stderr", None), ("argv", ["gui", *line.split()])):
        monkeypatch.setattr(sys, name, value)
    assert cli.gui_main() == status
    sys.stdout.close()
    assert [shown in each for each in boxes] == [True] * bool(shown)


def test_settings_that_were_meant_for_another_program_do_no_harm(qapp):
    others = {"PYQTGRAPH_QT_LIB": "PyQt5", "QT_API": "pyqt4", "PYOPENGL_PLATFORM": "osmesa"}
    script = (
        "from weldline.editor.cli import dispatch, main\n"
        "dispatch.run = lambda _: print(__import__('weldline.editor.application').__name__)\n"
        "main([])"
    )
    result = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, env=os.environ | others
    )
    assert (result.stdout, result.stderr) == ("weldline\n", "")
