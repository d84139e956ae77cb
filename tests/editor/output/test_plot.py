"""`weldline plot`."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from weldline.editor.output.plot_samples import plot_samples
from weldline.model import Limits, Scene, SceneObject, Spline, save
from weldline.render import quantities
from weldline.render.theme import LIGHT

NAME = "<b>Bäll</b>&co"


@pytest.fixture
def corner(weldline):
    """From 3 m/s along X to 4 m/s along Y, which is a jump of 5 m/s."""
    path = Spline.through([0, 1, 2], [(0, 0, 0), (3, 0, 0), (3, 4, 0)], "linear")
    ball = SceneObject(NAME, path, limits=Limits(speed=3.5))
    save(Scene((ball, SceneObject("Post"), SceneObject("Twin", path))), "corner.weld")


def texts(file):
    return [each.text for each in ElementTree.parse(file).findall(".//{*}text")]


def test_names_units_jumps_and_limits_stay_text(weldline, corner):
    assert weldline(f"plot corner.weld a.svg --object {NAME}") == (0, "")
    titles = {"Velocity (m/s)", "Acceleration (m/s²)", "Angular velocity (°/s)", "Time (s)"}
    facts = {NAME, "jump 5", "peak 4 · limit 3.5 · 1 jump", "Magnitude", "Limit"}
    assert titles | facts <= set(texts("a.svg"))
    assert "Twin" not in texts("a.svg")


def test_a_jump_is_never_a_slope(weldline, corner):
    weldline("plot corner.weld a.svg")
    lines = [
        each.get("points").split() for each in ElementTree.parse("a.svg").findall(".//{*}polyline")
    ]
    curves = [each for each in lines if len(each) > 2]
    assert curves
    assert all(len({point.split(",")[1] for point in each}) == 1 for each in curves)


def test_every_moving_object_is_plotted_by_default(weldline, corner):
    weldline("plot corner.weld a.svg")
    assert {NAME, "Twin", "Post"} & set(texts("a.svg")) == {NAME, "Twin"}


def test_a_png_has_its_size_and_coloured_curves_on_white(weldline):
    assert weldline("plot loop.weld a.png --size 1921x1201") == (0, "")
    with Image.open("a.png") as image:
        assert image.size == (1921, 1201)
        plots = np.asarray(image.convert("RGB"))[200:]
    assert (plots == 255).all(axis=2).mean() > 0.85
    for colour in LIGHT.axes:
        assert (plots == list(bytes.fromhex(colour[1:]))).all(axis=2).sum() > 200


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("loop.weld a.pdf", ".png or .svg"),
        ("loop.weld a.png --size 9000x9", "from 1 to 8192"),
        ("loop.weld a.png --object Ball", "no object 'Ball'"),
        ("still.weld a.png", "nothing to plot"),
    ],
)
def test_refusals(weldline, line, complaint):
    save(Scene((SceneObject("Cube"),)), "still.weld")
    status, said = weldline(f"plot {line}")
    assert (status, list(Path().glob("a.*"))) == (2, [])
    assert complaint in said


def test_the_page_counts_every_jump_of_a_long_path(weldline):
    points = np.random.default_rng(0).random((900, 3))
    save(Scene((SceneObject("Log", Spline.through(np.arange(900), points, "corner")),)), "l.weld")
    weldline("plot l.weld a.svg")
    assert any("898 jumps" in each for each in texts("a.svg"))


@pytest.mark.parametrize("count", [900, 45_000])
def test_jumps_are_found_among_any_number_of_keys(count):
    times, modes = np.arange(count) / 10, ["auto"] * count
    corners = [count // 2, min(20_000, count - 50)]
    for key in corners:
        modes[key] = "corner"
    path = Spline.through(times, np.column_stack([np.sin(times), np.cos(times), times]), modes)
    path = path.updated(corners, velocities=[(0, 0, 1), (0, 0, 4)])
    (plotted,) = plot_samples(
        Scene([SceneObject("A", path)]).played("A"), 0.0, times[-1], [quantities.VELOCITY]
    )
    assert plotted.jump_count == 2
    assert plotted.signal.jumps == pytest.approx([3, 3], rel=1e-4)
    assert plotted.times[plotted.signal.breaks] == pytest.approx(np.sort(times[corners]))
    assert len(plotted.times) < 12_000
