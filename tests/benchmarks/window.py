"""Measure the real window at 1600x900, and print one Markdown table.

Run it as `python tests/benchmarks/window.py [PART ...]`. With no display it uses `xvfb-run`.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import window_scenes as scenes
from PySide6.QtWidgets import QWidget
from window_driver import Driver, empty_frame, opengl

from weldline.editor.examples import example
from weldline.editor.files.reading import open_file, prepare_scene
from weldline.editor.requirements import create_application
from weldline.editor.style import apply_style
from weldline.model.formats import ReadOptions

Row = tuple[str, str, str, bool]  # the work, what was measured, the target, and whether it is met
KEYS = 100_000
HOLD = 0.1
SLOWEST_FRAME = 1 / 15


def within(work: str, seconds: float, most: float) -> Row:
    return work, f"{1000 * seconds:.1f} ms", f"{1000 * most:.0f} ms", seconds <= most


def _frames(driver: Driver) -> dict[str, float]:
    return {
        "Playback frame": driver.play(),
        "Frame of dragging the trackball": driver.drag(driver.ball(), "Turn"),
        "Frame of dragging a weld": driver.drag(driver.weld(), "Move weld"),
    }


def frames(driver: Driver) -> Iterator[Row]:
    driver.open(example().scene)
    small = _frames(driver)
    for (work, seconds), most in zip(small.items(), (0.020, 0.016, 0.016), strict=True):
        yield within(f"{work}, opening example", seconds, most)
    driver.open(scenes.long_track(KEYS))
    for work, seconds in _frames(driver).items():
        times = seconds / small[work]
        measured = f"{1000 * seconds:.1f} ms, {times:.2f} times"
        yield f"{work}, {KEYS:,} keys", measured, "1.5 times", times <= 1.5


def _nudge_weld(driver: Driver) -> None:
    with driver.holding(driver.weld()) as move:
        move(0)
    driver.activate()


def history(driver: Driver) -> Iterator[Row]:
    import resource

    driver.open(scenes.long_track(KEYS))
    for step in range(100):
        driver.took(partial(driver.workspace.clock.go_to, 30.0 * step))
        driver.workspace.select()
        _nudge_weld(driver)
    assert len(driver.workspace.document.history.labels) == 100
    for _ in range(100):
        driver.took(lambda: driver.keys("Ctrl+Z"))
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
    work = f"100 undo steps of local edits, {KEYS:,} keys: peak of the process"
    yield work, f"{peak:.0f} MB", "1 GB", peak <= 1000


def _responses(driver: Driver, title: str) -> Iterator[Row]:
    docks = driver.window.docks

    def timed(work: str, act: Callable[[], object], back: Callable[[], object]) -> Row:
        pairs = [(driver.took(act), driver.took(back)) for _ in range(5)]
        return within(f"{work}, {title}", max(map(median, zip(*pairs, strict=True))), HOLD)

    def by_keys(work: str, keys: str, back: str) -> Row:
        return timed(work, lambda: driver.keys(keys), lambda: driver.keys(back))

    def by_wheel(work: str, widget: QWidget, notches: int = 1) -> Row:
        before = driver.screenshot(widget)
        driver.took(lambda: driver.wheel(widget, notches))
        assert driver.screenshot(widget) != before, f"{work}: nothing changed"
        return timed(
            work, lambda: driver.wheel(widget, notches), lambda: driver.wheel(widget, -notches)
        )

    _nudge_weld(driver)
    yield by_keys("Undo or redo", "Ctrl+Z", "Ctrl+Y")
    yield by_keys("Select all or none", "Ctrl+A", "Ctrl+Shift+A")
    yield by_wheel("Scroll the control points", docks.tables.welds.view.viewport(), -10)
    driver.took(lambda: docks.reveal(docks.tables.keys))
    yield by_wheel("Scroll the rotation keys", docks.tables.keys.view.viewport(), -10)
    driver.took(lambda: docks.reveal(docks.tables.welds))
    yield by_wheel("Zoom the viewport", driver.canvas)
    yield by_wheel("Zoom the timeline and plots", docks.timeline)
    driver.took(lambda: docks.reveal(docks.graph_editor))
    driver.took(lambda: driver.workspace.select("rotation", [0]))
    yield by_wheel("Zoom the graph editor", docks.graph_editor.view)
    driver.took(lambda: docks.reveal(docks.plots))


def responses(driver: Driver) -> Iterator[Row]:
    yield within(f"Show a file of {KEYS:,} keys", driver.open(scenes.long_track(KEYS)), HOLD)
    yield from _responses(driver, f"{KEYS:,} keys")


def _slowest(driver: Driver, title: str) -> Iterator[Row]:
    for work, seconds in (
        ("Slowest frame of playback or a drag", max(_frames(driver).values())),
        ("Orbit frame", driver.orbit()),
    ):
        yield within(f"{work}, {title}", seconds, HOLD)
    driver.workspace.select()
    rows = _responses(driver, title)
    work, *rest = max(rows, key=lambda row: float(row[1].split()[0]))
    yield (f"Slowest response: {work.lower()}", *rest)


def recording(driver: Driver) -> Iterator[Row]:
    driver.open(scenes.long_track(KEYS, "linear", noise=0.002))
    yield from _slowest(driver, f"{KEYS:,} kinks")


def million(driver: Driver) -> Iterator[Row]:
    driver.open(scenes.long_track(10 * KEYS))
    yield from _slowest(driver, f"{10 * KEYS:,} keys")


def timed_drag(driver: Driver) -> Iterator[Row]:
    driver.open(scenes.limited(3000))
    work = "Frame of dragging a weld, 3,000 keys timed to limits"
    yield within(work, driver.drag(driver.weld(), "Move weld"), HOLD)
    yield within("Its release holds the window", driver.held(lambda: _nudge_weld(driver)), HOLD)


def _moving(driver: Driver, title: str, most: float = SLOWEST_FRAME) -> Iterator[Row]:
    yield within(f"Orbit frame, {title}", driver.orbit(), most)
    yield within(f"Playback frame, {title}", driver.play(), most)


def objects(driver: Driver) -> Iterator[Row]:
    for count, most in ((200, SLOWEST_FRAME), (1000, HOLD), (10_000, HOLD)):
        driver.open(scenes.crowd(count))
        yield from _moving(driver, f"{count:,} animated objects", most)
        driver.canvas.frame_selection()
        work = f"Frame of dragging the trackball, {count:,} animated objects"
        yield within(work, driver.drag(driver.ball(), "Turn"), HOLD)
    driver.open(scenes.flock(1000))
    yield from _moving(driver, "1,000 spheres, of which 200 aim and 200 are timed", HOLD)
    with tempfile.TemporaryDirectory() as folder:
        scene = scenes.assembly(Path(folder), 5000)
        driver.open(scene, prepare_scene(scene)[0])
    yield from _moving(driver, title := "a model of 5,000 different parts", HOLD)
    work = f"Frame of dragging the trackball, {title}"
    yield within(work, driver.drag(driver.ball(), "Turn"), HOLD)


def cloud(driver: Driver) -> Iterator[Row]:
    driver.open(*scenes.cloud(1_000_000))
    yield from _moving(driver, "a moving cloud of 1,000,000 points")


def splats(driver: Driver) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        file = scenes.splat_file(Path(folder), 1_000_000)
        start = perf_counter()
        opened = open_file(file, ReadOptions())
        driver.open(opened.scene, opened.geometries)
        driver.canvas.surface.draw_frame()
        opengl().glFinish()
        yield within("Open 1,000,000 splats, to the first frame", perf_counter() - start, 2.0)
        yield within("Orbit frame, 1,000,000 splats", driver.orbit(), SLOWEST_FRAME)


def idle(driver: Driver) -> Iterator[Row]:
    driver.open(*scenes.cloud(1_000_000))
    _nudge_weld(driver)
    paints, share = driver.idle(3.0)
    measured = f"{paints} redraws, {share:.1%} of a core"
    yield "Idle", measured, "none", paints == 0 and share < 0.005


# The history comes before the larger scenes, which would raise the peak of memory.
_ORDER = (
    frames,
    history,
    responses,
    objects,
    cloud,
    splats,
    idle,
    timed_drag,
    recording,
    million,
)
PARTS = {each.__name__: each for each in _ORDER}


def measure(parts: list[str]) -> None:
    apply_style(create_application())
    print("| Work | Measured | Target | |\n|---|---|---|---|")
    print(f"| Frame of an empty OpenGL window | {1000 * empty_frame():.1f} ms | | |", flush=True)
    driver = Driver()
    for name in parts:
        for *cells, met in PARTS[name](driver):
            print(f"| {' | '.join(cells)} | {'met' if met else 'missed'} |", flush=True)
    driver.window.recovery.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parts = parser.parse_args().parts or list(PARTS)
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()!r}")
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
        screen = "-screen 0 1920x1080x24"
        os.execvp("xvfb-run", ["xvfb-run", "-a", "-s", screen, sys.executable, *sys.argv])
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_CONFIG_HOME=folder, XDG_DATA_HOME=folder)
        measure(parts)


if __name__ == "__main__":
    main()
