"""Renders follow the cuts, and a video has the sound."""

from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from weldline.model import Aim, Cut, Rest, Scene, SceneObject, Spline, edits, save

SCENE = Scene(
    (
        SceneObject("Car", Spline.through([0, 2], [(0, 0, 0), (2, 0, 0)], "rest")),
        SceneObject("Wide", kind="camera", rest=Rest((0, 2, 12)), aim=Aim("Car")),
        SceneObject("Close", kind="camera", rest=Rest((3, 1, 2)), aim=Aim("Car")),
    ),
    cuts=(Cut(1.0, "Close"),),
)


def test_a_render_follows_the_cuts(weldline):
    save(SCENE, "a.weld")

    def picture(options):
        assert weldline(f"render a.weld a.png --size 64x36 --no-overlays {options}")[0] == 0
        with Image.open("a.png") as image:
            return np.asarray(image)

    for time, camera, other in ((0.9, "Wide", "Close"), (1, "Close", "Wide")):
        cut = picture(f"--at {time}")
        assert (cut == picture(f"--at {time} --camera {camera}")).all()
        assert (cut != picture(f"--at {time} --camera {other}")).any()


def test_a_video_has_the_sound_if_its_folder_is_allowed(weldline, write_sound):
    Path("project").mkdir()
    save(edits.set_sound(SCENE, write_sound("a.wav", [1.0], 1.2), 0.25), "project/a.weld")
    command = "render project/a.weld a.mp4 --size 32x18 --fps 5 --range 0.4 2"
    status, said = weldline(command)
    assert status == 2
    assert "--allow" in said
    assert weldline(f"{command} --allow .")[0] == 0
    with av.open("a.mp4") as container:
        frames = list(container.decode(audio=0))
    left, rate = np.concatenate([each.to_ndarray()[0] for each in frames]), frames[0].sample_rate
    assert frames[0].time + (np.abs(left) > 0.1).argmax() / rate == pytest.approx(0.85, abs=0.002)
    assert len(left) / rate == pytest.approx(1.6, abs=0.03)
    Path("a.wav").unlink()
    assert "the video is silent" in weldline(f"{command} --allow .")[1]
