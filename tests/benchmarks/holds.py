"""The longest time for which each command, button and drag holds the window, in several scenes.

Run it as `python tests/benchmarks/holds.py [SCENE ...]`. With no display it starts Xvfb.
"""

import argparse
import gc
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import perf_counter, process_time

import numpy as np
import window_scenes as scenes
from display import ONE_BLAS_THREAD, display
from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QProgressDialog,
    QSlider,
)
from window_driver import Driver

from weldline.editor.actions import MENU_BAR, actions_in
from weldline.editor.examples import example
from weldline.editor.panels.inspector.inspector_dock import PAGES
from weldline.editor.panels.timeline.row_keys import row_times
from weldline.editor.panels.timeline.rows import SUMMARY
from weldline.editor.requirements import create_application
from weldline.editor.state.sound_player import SoundPlayer
from weldline.editor.style import apply_style
from weldline.editor.widgets.collector import Collector
from weldline.editor.widgets.form_dialog import FormDialog
from weldline.editor.widgets.job import BackgroundJobs
from weldline.model import Scene, edits, load, save
from weldline.model.formats import NATIVE, all_formats
from weldline.render.look import Look

Deed = tuple[str, Callable[[], object]]
HOLD = 0.1
PATIENCE = 3.0  # seconds of processor time, after which long work is cancelled
# These leave the scene or the window, or are tried in other ways.
_SPARED = (
    "file.new",
    "file.open",
    "file.import",
    "file.close",
    "file.quit",
    "example.",
    "view.light",
)


def _over(file: Path) -> Scene:
    return edits.set_radius(edits.import_scene(example().scene, load(file), file.stem), "Cube", 0.5)


# The sizes lie on both sides of those at which the window starts to work in the background.
SCENES: dict[str, Callable[[Path], Scene]] = {
    "shaky": lambda _: example("shaky-handheld").scene,
    "swarm": lambda _: example("swarm").scene,
    "chase": lambda _: example("chase").scene,
    "recording": lambda _: scenes.handheld(4_500),
    "long recording": lambda _: scenes.handheld(60_000),
    "long track": lambda _: scenes.long_track(100_000),
    "drones": lambda _: scenes.drones(90, 40),
    "crowd": lambda _: scenes.crowd(1_000),
    "flock": lambda _: scenes.flock(1_000),
    "birds": lambda _: scenes.birds(1_000),
    "multitude": lambda _: scenes.crowd(10_000),
    "film": partial(scenes.film, seconds=240),
    "model": lambda folder: _over(scenes.terrain_file(folder, 500)),
    "assembly": partial(scenes.assembly, count=5_000),
    "glasshouse": partial(scenes.assembly, count=3_000, separate=True),
    "herd": partial(scenes.herd, count=100),
    "splats": lambda folder: _over(scenes.splat_file(folder, 500_000)),
}


class Stopwatch:
    """Times the gaps between the ticks of a timer, and meanwhile agrees to every dialog."""

    def __init__(self, driver: Driver, cpu: bool) -> None:
        self._window, self._cpu, self._longest = driver.window, cpu, 0.0
        self._timer, self._last, self._started = QTimer(interval=5), self._now(), process_time()
        self._timer.timeout.connect(self._tick)

    def longest_hold(self, act: Callable[[], object], patience: float = PATIENCE) -> float:
        """Do something, and wait until all the work that it starts is done and shown."""
        self._last, self._longest, self._started = self._now(), 0.0, process_time()
        self._patience = patience
        self._timer.start()
        act()
        wait()
        while self._is_working() and process_time() - self._started < patience:
            wait()
        wait()
        self._timer.stop()
        return self._longest

    def _is_working(self) -> bool:
        pending = any(each.running for each in self._window.findChildren(BackgroundJobs))
        return pending or any(each.daemon for each in threading.enumerate())

    def _now(self) -> tuple[float, float]:
        """On a busy machine, wall time less the wait for a core, and then processor time."""
        if not self._cpu:
            return perf_counter(), perf_counter()
        waited = int(Path("/proc/thread-self/schedstat").read_text().split()[1]) / 1e9
        return perf_counter() - waited, process_time()

    def _tick(self) -> None:
        before, self._last = self._last, self._now()
        self.note(min(now - then for now, then in zip(self._last, before, strict=True)))
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QProgressDialog):
            if process_time() - self._started > self._patience:
                dialog.canceled.emit()
        elif dialog and not dialog.property("answered"):
            dialog.setProperty("answered", True)
            answer = dialog.accept if isinstance(dialog, FormDialog) else dialog.close
            QTimer.singleShot(30, dialog, answer)

    def note(self, gap: float) -> None:
        self._longest = max(self._longest, gap)


def wait(milliseconds: int = 20) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def _commands(driver: Driver) -> Iterator[Deed]:
    for name in (each.id for each in actions_in(MENU_BAR) if not each.id.startswith(_SPARED)):
        yield name, driver.window.commands[name].trigger


def _buttons(driver: Driver) -> Iterator[Deed]:
    inspector = driver.window.docks.inspector

    def press(page: str, button: QAbstractButton) -> None:
        inspector.show_page(page)
        wait()
        if button.isVisible():
            button.click()

    for page in PAGES:
        yield f"page.{page}", partial(inspector.show_page, page)
        inspector.show_page(page)
        for each in inspector.pages[page].findChildren(QAbstractButton):
            yield f"button.{each.text() or each.accessibleName()}", partial(press, page, each)


def _gestures(driver: Driver) -> Iterator[Deed]:
    workspace, window = driver.workspace, driver.window

    def drag(find: Callable[[], object]) -> None:
        with driver.holding(find()) as move:
            for step in range(4):
                move(5 * step)
                wait(60)

    def slide(command: str) -> None:
        window.commands[command].trigger()
        wait(200)
        for slider in window.docks.inspector.findChildren(QSlider)[:1] * 4:
            wait(60)
            slider.setValue(slider.value() + 2)

    def slide_keys(by_scene: bool) -> None:
        """Drag the first key of the summary, with every object or the whole scene selected."""
        timeline = window.docks.timeline
        workspace.select_objects([each.name for each in workspace.scene])
        if by_scene:
            workspace.set_selection(replace(workspace.selection, whole_scene=True))
        wait()
        time = row_times(workspace, SUMMARY)[0][0] if row_times(workspace, SUMMARY) else 0.0
        pixel = np.array([timeline.axis.x_at(time), timeline.rows.summary_top + 9])
        with driver.holding(pixel, timeline) as move:
            for step in range(4):
                move(5 * step)
                wait(60)

    def play(layout: str) -> None:
        window.docks.switch_to(layout)
        for _ in range(4):
            wait()
            workspace.clock.go_to(workspace.clock.time + 0.1)

    def cast_shadows() -> None:
        window.commands["camera.key"].trigger()
        wait()
        driver.canvas.update_display(look=Look(ground=True))
        play("Camera")

    yield "drag.weld", partial(drag, driver.weld)
    yield "drag.trackball", partial(drag, driver.ball)
    yield "drag.keys", partial(slide_keys, False)
    yield "drag.scene", partial(slide_keys, True)
    for command in ("motion.calm", "motion.fit_keys"):
        yield f"slide.{command}", partial(slide, command)
    for layout in ("Camera", "Analyse"):
        yield f"scrub.{layout}", partial(play, layout)
    yield "scrub.shadows", cast_shadows
    for obj in workspace.scene.objects[1:3]:
        yield f"select.{obj.name}", partial(workspace.select_object, obj.name)


def _files(driver: Driver, folder: Path) -> Iterator[Deed]:
    for kind in (each for each in all_formats() if each.writable and each is not NATIVE):
        QSettings().setValue("export format", kind.title)
        before = set(folder.rglob("*"))
        yield f"export.{kind.name}", driver.window.transfers.export
        for path in sorted(set(folder.rglob("*")) - before)[:1] if kind.readable else ():
            yield f"import.{kind.name}", partial(driver.window.transfers.import_file, path, True)


def holds(
    driver: Driver, watch: Stopwatch, name: str, folder: Path, options: argparse.Namespace
) -> dict[str, float]:
    """The longest hold by each deed in one scene, which is put back as it was after each."""
    workspace, window, canvas = driver.workspace, driver.window, driver.canvas
    save(SCENES[name](folder), path := folder / f"{name}.weld", allow=[folder])
    gc.collect()  # What making the scene has left is not the window's garbage.
    counter = iter(range(10**6))
    QFileDialog.getOpenFileName = lambda *_: ("", "")
    QFileDialog.getSaveFileName = lambda _window, _title, offered, _kinds: (
        str(folder / f"{name}-{next(counter)}{Path(offered).suffix}"),
        "",
    )
    workspace.document.history.go_to(0)
    found = {"file.open": watch.longest_hold(partial(window.documents.open, path), 120)}
    assert workspace.document.path == path
    scene, active, shown, view = (
        workspace.scene,
        workspace.selection.name,
        canvas.display,
        canvas.view,
    )
    keys = len(workspace.track("position") or ())

    def put_back() -> None:
        window.commands["repair.cancel"].trigger()
        workspace.go_to_step(0)
        workspace.clock.pause()
        if window.docks.layout != "Analyse":
            wait()  # A user gives one command at a time.
            window.docks.switch_to("Analyse")
            wait()
        window.docks.reveal(window.docks.plots)
        canvas.update_display(layers=shown.layers, tool=shown.tool, look=shown.look)
        canvas.set_view(view) if canvas.view is not view else None
        workspace.clock.go_to(scene.stop / 2 + 0.01)
        workspace.select_object(active)
        workspace.select("position", range(keys // 4, keys // 2))
        if options.every_object:
            window.commands["edit.select_objects"].trigger()

    watch.longest_hold(put_back)
    for deeds in (_gestures(driver), _buttons(driver), _commands(driver), _files(driver, folder)):
        for deed, act in (each for each in deeds if re.search(options.only, each[0])):
            found[deed] = watch.longest_hold(act)
            if workspace.proposal:
                found[f"{deed}, applied"] = watch.longest_hold(
                    window.commands["repair.apply"].trigger
                )
            found[f"{deed}, undone"] = watch.longest_hold(put_back)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", metavar="SCENE", help=", ".join(SCENES))
    parser.add_argument("--only", default="", metavar="REGEX", help="the deeds to try")
    parser.add_argument("--every-object", action="store_true", help="select them all first")
    parser.add_argument("--cpu", action="store_true", help="for a busy machine with Linux")
    options = parser.parse_args()
    if not ONE_BLAS_THREAD.keys() <= os.environ.keys():
        again = [sys.executable, *sys.argv]
        sys.exit(subprocess.run(again, env=os.environ | ONE_BLAS_THREAD, check=False).returncode)
    with tempfile.TemporaryDirectory() as folder, display():
        os.environ.update(XDG_CONFIG_HOME=folder, XDG_DATA_HOME=folder)
        SoundPlayer.BACKENDS = ("NULL",)
        apply_style(application := create_application())
        Collector(application)
        watch = Stopwatch(driver := Driver(), options.cpu)
        print("| Scene | Deeds | Longest hold | Over 100 ms |\n|---|---|---|---|")
        for name in options.scenes or SCENES:
            found = holds(driver, watch, name, Path(folder), options)
            ranked = [f"{x} {1000 * found[x]:.0f} ms" for x in sorted(found, key=found.get)[::-1]]
            over = ranked[: sum(each > HOLD for each in found.values())]
            print(f"| {name} | {len(found)} | {ranked[0]} | {', '.join(over)} |", flush=True)
        driver.workspace.sound_player.close()
        driver.window.recovery.close()


if __name__ == "__main__":
    main()
