"""File > Render and File > Export Plots, worked with the mouse and the keys."""

import sys

import av
import pytest
from PIL import Image
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QProgressDialog

from weldline.model import edits


def test_a_video_through_the_camera(user, filmed, tmp_path):
    user.load(filmed)
    fields = {"Width": "96", "Height": "54", "Frame rate": "10"}
    summary = user.through_dialog("Render", {}, fields, "Render…", tmp_path / "move")
    assert summary == "10 frames, 1 s."
    with av.open(tmp_path / "move.mp4") as video:
        frames = [each.to_ndarray(format="rgb24") for each in video.decode(video=0)]
    assert [each.shape for each in frames] == [(54, 96, 3)] * 10
    # The cube crosses the middle, and with no overlays nothing else is there.
    assert [bool(frames[n][:, 44:52].std((0, 1)).max() > 5) for n in (0, 5)] == [False, True]
    assert user.pixels().std() > 0  # The viewport still draws.


def test_a_picture_is_taken_at_the_playhead(user, filmed, tmp_path):
    user.load(filmed)
    user.keys(*["Right"] * 15)
    choices, fields = {"Format": "PNG picture"}, {"Width": "101", "Height": "51"}
    user.through_dialog("Render", choices, fields, "Render…", tmp_path / "still.png")
    with Image.open(tmp_path / "still.png") as image:
        assert image.size == (101, 51)
        assert image.getpixel((50, 25)) != image.getpixel((0, 0))


def test_cancelling_leaves_the_old_file(user, loop, tmp_path):
    user.load(loop)
    (folder := tmp_path / "films").mkdir()
    (folder / "a.mp4").write_bytes(b"old")

    def cancel():
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QProgressDialog) and dialog.value() > 1:
            QTest.keyClick(dialog, Qt.Key_Escape)

    QTimer(user.window, interval=10, timeout=cancel).start()
    fields = {"Width": "64", "Height": "64", "Frame rate": "10000"}
    user.through_dialog("Render", {}, fields, "Render…", folder / "a", "Replace")
    assert [each.read_bytes() for each in folder.iterdir()] == [b"old"]
    assert "cancelled" in user.status


@pytest.mark.parametrize(("reply", "count"), [("Cancel", 1), ("Replace", 4)])
def test_old_frames_are_replaced_only_when_allowed(user, loop, tmp_path, reply, count):
    user.load(loop)
    (tmp_path / "a_0001.png").write_bytes(b"old")
    choices = {"Format": "PNG sequence", "View": "As in the viewport"}
    fields = {"Width": "32", "Height": "32", "Frame rate": "2"}
    summary = user.through_dialog("Render", choices, fields, "Render…", tmp_path / "a", reply)
    assert summary == "4 frames, 2 s, as a seamless loop."
    assert len(list(tmp_path.glob("a_*.png"))) == count


def test_without_the_extra_the_dialog_says_how_to_get_it(user, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    assert "pip install" in user.through_dialog("Render", {"Format": "MP4 video"}, {}, "Cancel")


def test_exporting_plots(user, loop, tmp_path):
    user.load(loop)
    user.through_dialog("Export Plots", {"Format": "SVG drawing"}, {}, "Export…", tmp_path / "p")
    assert ">Cube</text>" in (tmp_path / "p.svg").read_text("utf-8")


def test_a_render_covers_the_play_range_in_the_format_that_is_typed(user, tmp_path):
    user.workspace.apply("Set play range", lambda scene: edits.set_play_range(scene, 1, 2))
    fields = {"Width": "32", "Height": "18", "Frame rate": "4"}
    summary = user.through_dialog("Render", {}, fields, "Render…", tmp_path / "part.gif")
    assert summary == "4 frames, 1 s: the play range."
    assert (tmp_path / "part.gif").read_bytes().startswith(b"GIF")
