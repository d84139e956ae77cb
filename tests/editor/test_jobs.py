"""Whole jobs, from a public file to a result, by mouse and keys alone.

The turntable of a textured mesh is among the tests of the presets.
"""

from xml.etree import ElementTree

import av
import numpy as np
import pytest
from PySide6.QtWidgets import QLineEdit

from weldline.model import Smoothness, continuity


def test_five_views_of_a_point_cloud_become_an_even_video(user, samples, tmp_path):
    user.keys("Ctrl+N")
    user.answer(samples / "ply" / "sceaux_binary.ply", "Import")
    user.keys("Ctrl+I")
    user.activate()
    for step in (20, 70, 30, 50, 0):
        user.keys("K")
        user.drag((200, 60), (200 + step, 60), held="alt")
    user.pick("Motion", "Timing", "Constant Speed")
    assert len(user.path) == 5 and not user.docks.problems.problems
    places = user.scene.pose("Camera", np.linspace(0, 8, 801))[0]
    speeds = np.linalg.norm(np.diff(places, axis=0), axis=1)
    assert (
        np.ptp(speeds[161:-161]) < 1e-3 * speeds.max()
        and speeds[[0, -1]].max() < 1e-3 * speeds.max()
    )
    fields = {"Width": "160", "Height": "90", "Frame rate": "2"}
    user.through_dialog("Render", {}, fields, "Render…", tmp_path / "move")
    with av.open(tmp_path / "move.mp4") as video:
        frames = np.array([each.to_ndarray(format="gray") for each in video.decode(video=0)])
    assert len(frames) == 16 and frames.std(axis=(1, 2)).min() > 3
    assert np.abs(frames[0] - frames[-1].astype(int)).max() > 50


def test_a_recording_is_fitted_limited_and_exported(user, samples, tmp_path):
    user.answer(samples / "tum" / "freiburg1_xyz-groundtruth.txt", "Read")
    user.keys("Ctrl+O")
    user.activate()
    assert len(user.path) == 3000
    user.pick("Motion", "Fit Keys")
    for name, text in (("Distance", "10"), ("Angle", "2")):
        field = user.find(name, QLineEdit, user.docks.inspector)
        user.click(field.rect().center(), on=field)
        user.write(text)
    user.push("Apply")
    user.until(lambda: len(user.path) < 50)
    user.activate()
    user.pick("Motion", "Timing", "Limits")
    user.enter("Speed limit", "0.2")
    user.push("Retime to Limits")
    user.activate()
    user.through_dialog("Export…", {"Format": "CSV table"}, {}, "Export…", tmp_path / "slow")
    rows = np.loadtxt(tmp_path / "slow.csv", delimiter=",", skiprows=1)
    speeds = np.linalg.norm(np.diff(rows[:, 1:4], axis=0), axis=1) / np.diff(rows[:, 0])
    assert speeds.max() == pytest.approx(0.195, abs=0.0052)


def test_the_classic_spline_is_repaired_and_plotted(user, tmp_path):
    user.pick("Examples", "Ten-Point")
    assert user.docks.problems.list.count() == 2
    user.pick("Motion", "Smooth All")
    user.push("Apply")
    assert continuity(user.path).worst == Smoothness.C2
    user.through_dialog(
        "Export Plots", {"Format": "SVG drawing"}, {}, "Export…", tmp_path / "plots"
    )
    words = " ".join(ElementTree.parse(tmp_path / "plots.svg").getroot().itertext())
    assert "Acceleration" in words and "Δ" not in words
