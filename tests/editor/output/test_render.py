"""`weldline render`, judged by the pixels in its files."""

import os
import subprocess
import sys
from dataclasses import replace
from itertools import count
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image, ImageSequence

from weldline.editor.output.offscreen_context import drawing_context, qt_context
from weldline.editor.output.render_files import RenderFiles, RenderFormat
from weldline.editor.output.render_job import RenderJob
from weldline.model import Asset, QuaternionSpline, Scene, SceneObject, Spline, save
from weldline.model.formats import Inputs
from weldline.render.shot import Shot


def pixels(image):
    if not isinstance(image, Image.Image):
        with Image.open(image) as opened:
            return pixels(opened)
    return np.asarray(image.convert("RGB")).astype(int)


def drawn(picture):
    return np.abs(picture - picture[0, 0]).max(axis=2) > 4


def listing():
    return {str(each): each.is_file() and each.read_bytes() for each in Path().rglob("*")}


@pytest.fixture
def render(weldline):
    def run(line):
        status, said = weldline(f"render {line}")
        assert status == 0, said
        return said

    return run


def test_the_first_camera_sees_the_cube_where_its_lens_puts_it(render):
    render("filmed.weld a.png --size 301x201 --at 0.5 --no-overlays")
    picture = pixels("a.png")
    rows, columns = np.nonzero(drawn(picture))
    assert picture.shape == (201, 301, 3)
    assert (columns.mean(), rows.mean()) == pytest.approx((150, 100), abs=0.6)
    # A face 1 m tall at 5 m, in a right angle of view, and the lines on its edges.
    assert np.ptp(rows) + 1 == pytest.approx(201 / 10 + 2, abs=1)


def test_other_viewpoints(render):
    render("filmed.weld away.png --size 90x60 --camera Away --no-overlays")
    render("filmed.weld all.png --size 90x60 --overview --no-overlays")
    assert not drawn(pixels("away.png")).any()
    assert drawn(pixels("all.png")).any()


def test_the_object_that_the_overlays_mark_is_named(render):
    path = Spline.through([0, 1], [(0, 0, 0), (1, 0, 0)])
    objects = [SceneObject("Eye", path, kind="camera"), SceneObject("Ghost", path, hidden=True)]
    save(Scene((*objects, SceneObject("A", path), SceneObject("B", path))), "several.weld")
    assert "The overlays mark 'A'" in render("several.weld a.png --size 32x32 --overlays")
    assert "The overlays mark" not in render("several.weld a.png --size 32x32")


def test_overlays_can_be_left_out(render):
    render("loop.weld with.png --size 320x240")
    render("loop.weld without.png --size 320x240 --no-overlays")
    assert drawn(pixels("with.png")).sum() > 2 * drawn(pixels("without.png")).sum() > 0


def test_the_overview_holds_every_frame_of_a_sequence(render):
    render("loop.weld frames --size 61x83 --fps 8 --no-overlays")
    files = sorted(Path("frames").iterdir())
    assert [each.name for each in files] == [f"frame_{n:04}.png" for n in range(16)]
    for mask in (drawn(pixels(each)) for each in files):
        assert mask.sum() == mask[1:-1, 1:-1].sum() > 0


@pytest.mark.parametrize(
    ("name", "last"), [("s.png", "s_0002.png"), ("s##x.png", "s02x.png"), ("%03d.png", "002.png")]
)
def test_names_of_frames(name, last):
    assert RenderFiles.named(Path(name), moving=True).files(3)[-1].name == last


def test_frames_left_from_a_longer_render_are_named(render):
    Path("s_0002.png").touch()
    assert "s_0002.png and any later" in render("filmed.weld s.png --size 8x8 --fps 2")


@pytest.mark.parametrize(("fps", "frames"), [(30, 60), (120, 100), (0.5, 1)])
def test_a_looping_gif_lasts_as_long_as_the_scene(render, fps, frames):
    render(f"loop.weld a.gif --size 33x25 --fps {fps} --no-overlays")
    with Image.open("a.gif") as gif:
        assert (gif.size, gif.info["loop"]) == ((33, 25), 0)
        delays = [each.info["duration"] for each in ImageSequence.Iterator(gif)]
    assert (len(delays), sum(delays)) == (frames, 2000)
    assert min(delays) >= max(20, max(delays) - 10)


def test_a_gif_shows_what_the_pictures_do(render):
    render("loop.weld a.gif --size 160x120 --fps 3")
    render("loop.weld a.png --size 160x120 --fps 3")
    with Image.open("a.gif") as gif:
        for frame, file in zip(
            ImageSequence.Iterator(gif), sorted(Path().glob("*.png")), strict=True
        ):
            errors = np.abs(pixels(frame) - pixels(file))
            assert np.median(errors) == 0
            assert np.quantile(errors, 0.99) < 16


@pytest.mark.parametrize("size", ["240x180", "241x181"])
def test_video_has_the_size_the_rate_and_the_colours(render, size):
    render(f"loop.weld a.mp4 --size {size} --fps 10 --no-overlays")
    render(f"loop.weld a.png --size {size} --at 0.5 --no-overlays")
    with av.open("a.mp4") as video:
        assert (video.duration, video.streams.video[0].average_rate) == (2 * av.time_base, 10)
        frames = [each.to_ndarray(format="rgb24") for each in video.decode(video=0)]
        codec = video.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.width % 2, codec.height % 2) == (
            "h264",
            "yuv420p",
            0,
            0,
        )
    still = pixels("a.png")
    frames = [each[: len(still), : still.shape[1]] for each in frames]
    assert len(frames) == 20
    assert np.abs(frames[5] - still).mean() < 3
    assert np.median(np.abs(frames[5] - still)[drawn(still)]) < 6


def test_frames_last_as_long_as_the_scene_and_a_loop_has_equal_steps(loop, filmed):
    def turning(angle):
        spin = QuaternionSpline.turning([0, 2], (1, 0, 0, 0), [(0, angle, 0)])
        return Shot(Scene((SceneObject("Cube", rotation=spin),)))

    assert len(turning(2 * np.pi).frame_times(30)) == 60
    assert len(turning(np.pi).frame_times(30)) == 60
    assert len(Shot(replace(loop, end=3)).frame_times(30)) == 90
    assert Shot(filmed).frame_times(4).tolist() == [0, 0.25, 0.5, 0.75]
    steps = np.diff([*Shot(loop).frame_times(10.1), 2])
    assert steps == pytest.approx([0.1] * 20)


def test_textures_are_drawn_and_edges_are_smooth(render):
    Image.new("RGB", (4, 4), (0, 255, 0)).save("green.png")
    Path("m.mtl").write_text("newmtl m\nKd 1 1 1\nmap_Kd green.png\n")
    faces = "v 0 0 0\nv 1 0.2 0\nv 0.3 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n"
    Path("m.obj").write_text(f"mtllib m.mtl\nusemtl m\n{faces}")
    render("m.obj a.png --size 120x120 --no-overlays --look flat")
    picture = pixels("a.png")
    greens = picture[drawn(picture)]
    assert np.median(greens, axis=0)[[0, 2]].tolist() == [0, 0]
    assert len(np.unique(greens[:, 1])) > 10


def test_clouds_are_drawn_and_a_lost_file_is_named(render):
    fields = [*(f"float {each}" for each in "xyz"), "uchar red", "uchar green", "uchar blue"]
    header = ["ply", "format ascii 1.0", "element vertex 50", *(f"property {f}" for f in fields)]
    rows = [f"{x} {y} {z} 255 0 0" for x, y, z in np.random.default_rng(1).random((50, 3))]
    Path("cloud.ply").write_text("\n".join([*header, "end_header", *rows, ""]))
    cloud = SceneObject("Cloud", kind="point_cloud", asset=Asset(str(Path("cloud.ply").resolve())))
    save(Scene((cloud,)), "cloud.weld")
    render("cloud.weld a.png --size 200x200 --no-overlays")
    assert (pixels("a.png") == (255, 0, 0)).all(axis=2).sum() > 50
    Path("cloud.ply").unlink()
    assert "cloud.ply" in render("cloud.weld a.png --size 20x20")


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("a.jpg", "must end in .png"),
        ("a.png --size 8193x10", "from 1 to 8192"),
        ("a.png --size 0x10", "from 1 to 8192"),
        ("a.png --size big", "such as 1280x720"),
        ("a.png --camera Cube", "'Front', 'Away'"),
        ("a.png --object Ball", "no object 'Ball'"),
        ("a.gif --at 1", "--at makes one picture"),
        ("a.gif --fps 0", "frame rate must be"),
        ("nowhere/a.png", "no such file"),
    ],
)
def test_refusals(weldline, options, complaint):
    before, (status, said) = listing(), weldline(f"render filmed.weld {options}")
    assert (status, listing()) == (2, before)
    assert complaint in said


def test_a_still_scene_makes_no_film(weldline):
    save(Scene((SceneObject("Cube", Spline.through([0], [(0, 0, 0)])),)), "still.weld")
    status, said = weldline("render still.weld a.gif")
    assert status == 2
    assert "nothing in the scene moves" in said


def test_without_the_extra_the_message_says_how_to_get_it(weldline, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    status, said = weldline("render loop.weld a.mp4")
    assert status == 2
    assert 'pip install ".[video]"' in said


@pytest.mark.parametrize("format", [RenderFormat.MP4, RenderFormat.GIF, RenderFormat.SEQUENCE])
def test_an_interrupted_render_changes_no_file(weldline, loop, format, monkeypatch):
    job, path, done = (
        RenderJob(Shot(loop, (16, 16)), format, 30, 0),
        Path(f"a{format.suffix}"),
        count(),
    )
    job.files(path)[0].write_bytes(b"old")
    before = listing()

    def report_progress(*_):
        if next(done) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr("weldline.editor.output.render_job.report_progress", report_progress)
    with pytest.raises(KeyboardInterrupt):
        job.write(path, Inputs(), drawing_context())
    assert listing() == before


def test_qts_context_draws_the_same(weldline, loop):
    job = RenderJob(Shot(loop, (80, 60)), RenderFormat.PICTURE, 30, 0.3)
    job.write(Path("usual.png"), Inputs(), drawing_context())
    job.write(Path("qt.png"), Inputs(), qt_context())
    assert np.abs(pixels("usual.png") - pixels("qt.png")).mean() < 1


def test_no_display_is_needed(weldline):
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    script = (
        "from weldline.editor.cli import main\n"
        "assert main('render loop.weld a.png --size 64x48'.split()) == 0\n"
        "assert main('plot loop.weld b.png --size 480x300'.split()) == 0\n"
    )
    subprocess.run([sys.executable, "-c", script], env=bare, check=True)
    assert drawn(pixels("a.png")).any()
    assert drawn(pixels("b.png")).any()


def test_a_camera_with_nothing_to_see_points_to_the_overview(render, filmed):
    save(filmed.only(["Front"]), "alone.weld")
    assert "--overview" in render("alone.weld a.png --size 8x8")
