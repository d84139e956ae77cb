"""Two whole shots, blocked with the mouse and the keys as the manual tells it."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from pytest import approx
from scipy.spatial.transform import Rotation

from weldline.editor.style import RESOURCES
from weldline.model import find_problems

# A tall, thin product, in centimetres.
CORNERS = np.array([(x, y, z) for x in (-4, 4) for y in (0, 22) for z in (-9, 9)])
FACES = "f 1 2 4 3\nf 5 7 8 6\nf 1 5 6 2\nf 3 4 8 7\nf 1 3 7 5\nf 2 6 8 4\n"


def test_a_product_shot(user, tmp_path):
    model = tmp_path / "carton.obj"
    model.write_text("".join(f"v {x} {y} {z}\n" for x, y, z in CORNERS) + FACES)
    user.keys("Ctrl+N")
    user.answer(model, "Import")
    user.pick("File", "Import")
    user.activate()
    user.keys("K")
    user.push("Camera")
    user.pick("Path", "Presets", "Orbit")
    user.enter("Sweep", "120")
    user.enter("Duration", "6", within=user.docks.inspector)
    user.push("Ease in and out")
    user.keys("Return")
    user.pick("Path", "Presets", "Push In")
    user.push("Apply")

    scene, times = user.scene, np.linspace(0, 10, 301)
    assert scene.duration == 10 and not find_problems(scene)
    eyes, turns = scene.pose("Camera", times)
    offsets = eyes - CORNERS.mean(axis=0)
    round_it = np.degrees(np.unwrap(np.arctan2(offsets[:, 0], offsets[:, 2])))
    assert round_it[180] - round_it[0] == approx(120, abs=0.01)
    speeds = np.linalg.norm(np.diff(eyes, axis=0), axis=1)
    assert speeds[[0, 179, 210, -1]].max() < 0.01 * speeds.max()
    assert speeds[180:210] == approx(0, abs=1e-9)
    assert np.linalg.norm(offsets[-1]) < 0.9 * np.linalg.norm(offsets[210])
    camera, to_camera = scene["Camera"], Rotation.from_quat(turns, scalar_first=True).inv()
    half_frame = np.tan(camera.rest.field_of_view[0] / 2) * np.array([camera.lens.aspect, 1])
    for corner in CORNERS:
        seen = to_camera.apply(corner - eyes)
        assert (np.abs(seen[:, :2]) <= -seen[:, 2:] * half_frame).all()


def test_a_chase_cut_to_a_beat_and_slowed(user):
    user.keys("Ctrl+N")
    user.push("Animate")
    user.answer(RESOURCES / "examples" / "chase.wav")
    user.pick("Motion", "Sound", "Choose")
    user.activate()
    user.pick("Motion", "Sound", "Mark the Beats")
    user.pick("Path", "Presets", "Figure of Eight")
    user.enter("Length", "14")
    user.enter("Width", "7")
    user.choose("Look", "Along the path")
    user.push("Apply")
    user.open_page("Aim")
    user.enter("Banking", "80")
    user.pick("Object", "Add", "Box")
    user.open_page("Rig")
    user.choose("Follows", "Cube")
    user.pick("Object", "Add", "Cylinder")
    user.open_page("Transform")
    user.push("Key rotation")
    user.keys("Shift+Right")
    user.enter("Euler angle X", "720")
    user.enter("Euler angle Y", "360")
    user.keys("Shift+Left", "Home", "K")
    user.pick("Object", "Add", "Camera")
    user.pick("View", "Camera", "Cut on Markers", "Every Second")
    before, steps = user.scene, len(user.workspace.document.history.labels)
    user.pick("Motion", "Stretch the Whole Scene")
    user.until(lambda: QApplication.activeModalWidget() is QApplication.activeWindow())
    user.write("120")
    for _ in range(2):
        QTest.keyClick(QApplication.activeWindow().windowHandle(), Qt.Key_Return)
    user.activate()

    scene, times = user.scene, np.linspace(0, 6, 61)
    assert len(user.workspace.document.history.labels) == steps + 1
    assert scene.duration == approx(6) and not find_problems(scene)
    (places, turns), (old_places, old_turns) = scene.poses(times), before.poses(times / 1.2)
    assert places == approx(old_places, abs=1e-6)
    assert turns[2:] == approx(old_turns[2:], abs=1e-6)  # The fliers lean less, as they are slower.
    assert before.pose("Box", 2)[0] == approx(before.pose("Cube", 1.5)[0])
    wings = Rotation.from_quat(scene.pose("Cube", times)[1], scalar_first=True).apply((1, 0, 0))
    assert wings[:, 1].max() > 0.3 and wings[:, 1].min() < -0.3
    assert np.linalg.norm(scene["Cylinder"].rotation.turns) == approx(4 * np.pi)
    assert scene.sound.file_times(np.array([each.time for each in scene.cuts])) == approx(
        [0, 1, 2, 3, 4], abs=0.01
    )
    assert [each.camera for each in scene.cuts[:3]] == ["Camera", "Camera.001", "Camera"]
