"""Working on a scan in the window."""

import json

import numpy as np
import pytest
from PySide6.QtWidgets import QAbstractButton, QComboBox
from scipy.spatial.transform import Rotation

from weldline.editor.files.export_dialog import ExportDialog
from weldline.model import Rest, Scene, SceneObject, load
from weldline.model.formats import encode

TILT = Rotation.from_rotvec((0.3, 0, 0.2))


@pytest.fixture
def floor(write_splats):
    """A red floor that is too large for one frame of a software renderer."""
    points = np.random.default_rng(0).uniform(-2, 2, (40_000, 3)) * (1, 0, 1)
    turn = TILT.as_quat(scalar_first=True)
    return write_splats(TILT.apply(points), (0.015, 0.001, 0.015), (1, 0, 0), rotations=turn)


def test_a_scan_is_stood_upright_picked_and_filled_in_at_rest(user, floor):
    user.load(Scene((SceneObject("Marker", kind="empty"),)))
    user.drop(floor)
    user.until(lambda: "scan" in user.scene)
    user.pick("Object", "Stand Upright", "The Scan, by Its Cameras or Ground")
    assert np.allclose(
        user.scene.transform("scan", 0).matrix @ TILT.apply((0, -1, 0)), (0, 1, 0), atol=1e-4
    )
    user.workspace.select_object("Marker")
    goal = np.array([1.2, 0, 0.9])
    pixel = user.canvas.view.project(goal)
    assert user.shows("#ff0000", pixel, reach=6, tolerance=60)
    user.until(lambda: user.pixels() is not None and not user.canvas._renderer.unfinished)
    assert user.shows("#ff0000", pixel)
    user.click(pixel, held="ctrl")
    assert np.allclose(user.path.values[-1], goal, atol=0.05)
    eye = user.canvas.view.eye
    user.double_click(user.canvas.view.project(goal * (-1, 1, 1)))
    assert np.allclose(user.canvas.view.target, goal * (-1, 1, 1), atol=0.05)
    assert np.allclose(user.canvas.view.eye, eye)


def test_k_makes_a_new_camera_even_through_a_reference(user, write_splats, tmp_path):
    entry = {"rotation": np.eye(3).tolist(), "width": 4, "height": 3, "fy": 3, "img_name": "a"}
    entries = [entry | {"position": [x, 0, -4]} for x in range(3)]
    (tmp_path / "cameras.json").write_text(json.dumps(entries))
    user.load(Scene())
    user.drop(write_splats([(0, 0, 0), (1, 1, 1)]))
    user.drop(tmp_path / "cameras.json")
    user.until(lambda: "Reference" in user.scene)
    reference = user.scene["Reference"]
    user.keys("0")
    assert user.canvas.view.through == "Reference"
    user.keys("K")
    assert user.scene["Reference"] == reference
    assert np.allclose(user.scene.pose("Camera", 0)[0], user.scene.pose("Reference", 0)[0])
    assert user.scene.camera_at(0) == "Camera"


def test_the_export_dialog_takes_the_shot_through_a_dataparser(user, write_splats, tmp_path):
    scene = load(write_splats([(0, 0, 0), (1, 1, 1)]))
    user.load(scene.with_object(SceneObject("Shot", kind="camera", rest=Rest((1, 2, 3)))))
    user.workspace.select_object("scan")
    (parser := tmp_path / "parser.json").write_text(
        json.dumps({"transform": np.eye(4)[:3].tolist(), "scale": 2})
    )
    dialog = ExportDialog(user.window, user.scene, "scan")
    dialog.show()
    user.choose(user.find("Format", QComboBox, dialog), "nerfstudio camera path")
    user.answer(parser)
    user.find("None…", QAbstractButton, dialog).click()
    dialog.accept()
    written = json.loads(encode(user.scene, tmp_path / "path.json", dialog.options).data)
    assert np.allclose(written["camera_path"][0]["camera_to_world"][3:12:4], (2, 4, 6))
