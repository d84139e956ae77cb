"""A linked file that another program writes again while the window is open."""

import pytest
import trimesh

from weldline.editor.safety import mesh_watch
from weldline.render.theme import THEME


@pytest.fixture(autouse=True, scope="module")
def hurried():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mesh_watch, "POLL_MS", 10)
        yield


def test_objects_follow_their_meshes_by_name_or_are_marked_missing(user, tmp_path):
    def write(**sizes):
        boxes = {name: trimesh.creation.box((size,) * 3) for name, size in sizes.items()}
        trimesh.Scene(boxes).export(tmp_path / "boxes.glb")

    def sizes():
        shown = user.window.workspace.geometries
        return {e.name: 2 * shown[e.asset].bounds.max() for e in user.scene if e.asset in shown}

    write(small=1, large=2)
    user.drop(tmp_path / "boxes.glb", held="shift")
    write(large=3, small=0.5)
    user.until(lambda: sizes() == {"small": 0.5, "large": 3})
    assert not user.shows(THEME.error)
    write(small=0.25)
    user.until(lambda: sizes() == {"small": 0.25})
    assert "'large' is missing" in user.window.notes.text.text()
    assert user.shows(THEME.error)
