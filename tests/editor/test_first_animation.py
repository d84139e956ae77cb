"""A newcomer's first minutes, from the start to a reopened file."""

import numpy as np

from weldline.model import Smoothness, continuity, load
from weldline.render.theme import THEME


def test_from_the_start_to_the_same_motion_again(user, tmp_path):
    at_rest = user.pixels()
    user.keys("Space")
    user.until(lambda: user.clock.time > 0)
    user.keys("Space")
    user.go_to(1.0)
    assert (user.pixels() != at_rest).any()

    target = user.weld(3) + (-40, -30)
    user.drag(user.weld(3), target)
    assert user.shows(THEME.continuity[Smoothness.C2], target)
    target = user.handle(3) + (30, 10)
    user.drag(user.handle(3), target)
    assert (
        np.abs(user.canvas.view.project(user.canvas.display.handles.positions) - target)
        .max(1)
        .min()
        < 1
    )

    keys = len(user.spin)
    for time in (1.0, 5.5):
        user.go_to(time)
        before, grip = user.spin(time), user.ball().centre + (0, -22)
        user.drag(grip, grip + (25, 8))
        assert user.spin.distance(before, user.spin(time)) > 0.3
    assert len(user.spin) == keys + 2
    assert not user.docks.problems.problems

    plot, smooth = user.docks.plots.plots[0], user.scene
    user.click(user.weld(4), "right")
    user.pick("Corner")
    assert continuity(user.path)[4] == Smoothness.C0
    assert user.shows(THEME.continuity[Smoothness.C0], user.weld(4))
    assert np.allclose(plot.times[plot.signal.breaks], user.path.times[4])
    assert user.shows(THEME.continuity[2], widget=plot.graph, tolerance=30)
    user.keys("Ctrl+Z")
    assert user.scene is smooth
    assert not user.shows(THEME.continuity[2], widget=plot.graph, tolerance=30)

    user.answer(tmp_path / "flight")
    user.keys("Ctrl+S")
    user.activate()
    assert not user.window.isWindowModified()
    user.keys("Ctrl+Q")
    assert not user.window.isVisible()
    user.finish()

    user.start()
    user.pick("File", "Open Recent", "flight.weld")
    assert user.scene == smooth == load(tmp_path / "flight.weld")
    assert user.window.windowHandle().title() == "flight.weld — Weldline"


def test_an_animation_from_nothing(user):
    user.keys("Ctrl+N")
    for place in ((800, 420), (900, 250), (300, 200)):
        user.click(place, held="ctrl")
        assert np.allclose(user.weld(-1), place, atol=1)
    assert len(user.path) == 4
    assert np.allclose(user.path.values[:, 1], 0)
    user.drag(user.weld(1), user.weld(1) + (20, 10))
    for time in (0.0, 2.0):
        user.go_to(time)
        grip = user.ball().centre + (0, 20)
        user.drag(grip, grip + (25, 8))
    assert len(user.spin) == 2 and user.path.times[-1] < user.scene.stop
    assert not user.docks.problems.problems
    user.keys("L")
    assert not user.docks.problems.problems
    assert user.path.loop
    assert continuity(user.path).worst == Smoothness.C2
    assert "path C2" in user.window.status.summary.text()


def test_the_ten_point_spline_is_c1_and_not_c2(user):
    user.pick("Examples", "Ten-Point Spline")
    velocity, _, acceleration, _ = user.docks.plots.plots
    assert not len(velocity.signal.breaks)
    breaks = acceleration.signal.breaks
    assert np.allclose(acceleration.signal.values[breaks], [(0, -12, 0), (0, 12, 0)], atol=1e-6)
    assert np.allclose(
        acceleration.signal.values[breaks + 1], [(0, 12, 6), (6, -18, -6)], atol=1e-6
    )
    for curve in acceleration.graph.curves:
        outline = curve.getPath()
        assert sum(outline.elementAt(i).isMoveTo() for i in range(outline.elementCount())) == 3
    assert user.shows(THEME.continuity[Smoothness.C1], user.weld(1))
