"""Random mouse and key events. MONKEY_ACTIONS and MONKEY_SEED set a longer or another run."""

import gc
import os
import random
import shutil
from collections import deque
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from OpenGL import GL
from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QDrag
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QProgressDialog,
    QSlider,
    QTabBar,
    QWidget,
)
from shiboken6 import isValid

from weldline.editor.examples import EXAMPLES, example
from weldline.editor.panels.inspector.inspector_dock import PAGES
from weldline.model.formats import all_formats, weld

ACTIONS, SEED = int(os.environ.get("MONKEY_ACTIONS", 150)), int(os.environ.get("MONKEY_SEED", 1))
TYPED = ("0", "1", "-1", "2,5", "0.001", "1e-9", "1e6", "-1e9", "abc", "", "nan", "720", "1/3", "3")
# These end the run, or replace the window that it holds.
SPARED = ("file.quit", "file.close", "file.new_window", "view.light")
RICH_EXAMPLES = ("chase", "swarm", "shaky-handheld")
FEATURES = (
    *("file.export", "file.export", "file.import", "file.import", "file.render", "motion.calm"),
    *("motion.fit_keys", "repair.all", "repair.clear", "sound.choose", "sound.beats", "rig.shake"),
    *("scene.stretch", "edit.select_objects", "look.studio", "preset.orbit", "cuts.on_markers_2"),
)


class Monkey:
    def __init__(self, user, files):
        self.user, self.random = user, random.Random(SEED)
        self.choose = self.random.choice
        actions = [
            each for each in user.window.actions() if not each.objectName().startswith(SPARED)
        ]
        self.files, self.filling = files, None
        self.keys = [each.shortcut().toString() for each in actions if each.shortcuts()]
        self.unkeyed = [each for each in actions if not each.shortcuts()]
        self.trail = deque(maxlen=8)
        self.timer = QTimer(user.window, interval=30)
        self.timer.timeout.connect(self.leave_dialog)
        # A drag between widgets waits for a release from the system, which never comes.
        self.timer.timeout.connect(QDrag.cancel)
        self.timer.start()

    def act(self):
        deeds = {
            **{self.viewport: 10, self.panel: 10, self.shortcut: 8, self.command: 8, self.field: 6},
            **{self.control: 8, self.feature: 3, self.listed: 1, self.drop: 1, self.example: 1},
        }
        (deed,) = self.random.choices(list(deeds), list(deeds.values()))
        self.trail.append((deed.__name__, deed()))
        if menu := QApplication.activePopupWidget():
            if isinstance(menu, QMenu) and self.random.random() < 0.5:
                QTest.mouseClick(menu, Qt.LeftButton, pos=QPoint(*self.somewhere(menu)))
            while menu := QApplication.activePopupWidget():
                menu.close()
        while self.leave_dialog():
            self.user.idle(5)
        if not self.user.window.isActiveWindow():
            self.user.activate()
        QApplication.sendPostedEvents(None, QEvent.DeferredDelete)

    def leave_dialog(self):
        dialogs = [each for each in self.user.window.findChildren(QDialog) if each.isVisible()]
        # A fit or a preset stays on trial for a while, as the window is worked behind it.
        dialogs = [each for each in dialogs if each.isModal() or self.random.random() < 0.05]
        for dialog in dialogs[-1:]:
            box = dialog.findChild(QDialogButtonBox)
            if isinstance(dialog, QProgressDialog) and self.random.random() < 0.97:
                continue
            if dialog is self.filling:
                continue
            if box and dialog.isModal() and not self.filling and self.random.random() < 0.6:
                self.filling = dialog
                QTimer.singleShot(0, self.user.window, partial(self.fill_in, dialog))
            elif box and box.buttons():
                # Later, as a click may open another dialog that this timer has to answer.
                going_on = [each for each in box.buttons() if each.isDefault()]
                QTimer.singleShot(0, dialog, self.choose(box.buttons() + 3 * going_on).click)
            else:
                dialog.reject()
        return bool(dialogs)

    def fill_in(self, dialog):
        try:
            if isValid(dialog) and dialog.isVisible():
                self.choose((self.control, self.control, self.field))(dialog)
        finally:
            self.filling = None

    def answer_file_dialog(self, _parent, _title, offered="", kinds=""):
        """Some file that was made for the run, or a name beside them, or Cancel."""
        if not Path(offered).suffix:
            sounds = kinds.startswith("Sounds") and self.random.random() < 0.8
            return str(self.files / "chase.wav" if sounds else self.some_file()), ""
        name = self.files / f"out-{self.random.randrange(3)}{Path(offered).suffix}"
        return "" if self.random.random() < 0.1 else str(name), ""

    def some_file(self):
        return self.choose(sorted(each for each in self.files.iterdir() if each.is_file()))

    def visible(self, kind, within=None):
        found = (within or self.user.window).findChildren(kind)
        return [each for each in found if each.isVisible() and each.isEnabled()]

    def somewhere(self, widget):
        return [self.random.randrange(max(side, 1)) for side in widget.size().toTuple()]

    def gesture(self, widget, pixel):
        user, luck = self.user, self.random.random()
        button = self.choose(["left"] * 5 + ["middle", "right"])
        held = self.choose([""] * 5 + ["shift", "ctrl", "alt"])
        if luck < 0.1:
            return user.double_click(pixel, on=widget)
        if luck < 0.2:
            return user.wheel(pixel, self.choose((-3, 3)), on=widget)
        user.press(pixel, button, held, widget)
        for _ in range(self.choose((0, 2, 3))):
            if not isValid(widget):  # Its dialog has closed.
                break
            pixel = np.add(pixel, [self.random.randint(-70, 70) for _ in "xy"])
            user.move(pixel, held, widget)
            if self.random.random() < 0.15:
                user.keys(self.choose(("X", "Y", "0", "2", "Esc", "Del", "Ctrl+Z")))
        return user.release(pixel, button, held, widget if isValid(widget) else None)

    def viewport(self):
        canvas = self.user.canvas
        for _ in range(self.choose((1, 40, 40))):
            pixel = np.array(self.somewhere(canvas), float)
            if (part := canvas.pick(pixel).part.name) != "NOTHING":
                break
        self.gesture(canvas, pixel)
        return part

    def panel(self):
        areas = [each.viewport() for each in self.visible(QAbstractScrollArea)]
        docks = self.user.docks
        others = (docks.timeline, docks.timeline, docks.graph_editor.view, docks.shot)
        others = [each for each in others if each and each.isVisible()]
        widget = self.choose(areas + others * 3 or [self.user.canvas])
        name = type(widget.parent()).__name__
        self.gesture(widget, self.somewhere(widget))
        return name

    def shortcut(self):
        self.user.keys(keys := self.choose([*self.keys, "Tab", "Esc", "Return"]))
        return keys

    def command(self):
        action = self.choose(self.unkeyed)
        if action.isVisible():
            action.trigger()
        return action.objectName()

    def feature(self):
        """A command that opens much more, and that an even choice would seldom reach."""
        self.user.window.commands[name := self.choose(FEATURES)].trigger()
        if name.startswith("repair") and self.random.random() < 0.6:
            self.user.window.commands["repair.apply"].trigger()
        if self.random.random() < 0.5:
            self.user.open_page(self.choose(list(PAGES)))
        return name

    def listed(self):
        """An entry of a menu that is made afresh, such as a camera to cut to."""
        owner = QObject(self.user.window)
        entries = [each for _, each in self.user.window.commands.listed(owner)]
        action = self.choose([each for each in entries if not each.objectName()])
        action.trigger()
        owner.deleteLater()
        return action.text()

    def drop(self):
        self.user.drop(path := self.some_file(), self.choose(("", "", "shift")))
        return path.name

    def example(self):
        self.user.workspace.open(example(name := self.choose([*EXAMPLES, *RICH_EXAMPLES * 3])))
        return name

    def field(self, within=None):
        fields = self.visible(QLineEdit, within)
        for field in self.random.sample(fields, min(len(fields), 1)):
            name, text = field.accessibleName(), self.choose(TYPED)
            self.user.click(field.rect().center(), on=field)
            if focused := QApplication.focusWidget():
                self.user.write(text)
            if within and focused:
                QTest.keyClick(focused, Qt.Key_Tab)
            else:
                self.user.keys(self.choose(("Return", "Return", "Tab", "Esc")))
            return name, text
        return None

    def control(self, within=None):
        # The tool bars' commands are tried by other ways, which spare some.
        buttons = [each for each in self.visible(QAbstractButton, within) if not each.actions()]
        kinds = (QComboBox, *(QTabBar, QSlider) * 4)
        others = [each for kind in kinds for each in self.visible(kind, within)]
        widget = self.choose([*buttons, *others, None])
        if isinstance(widget, QComboBox) and widget.count():
            self.user.choose(widget, widget.itemText(self.random.randrange(widget.count())))
        elif isinstance(widget, QSlider):
            self.gesture(widget, self.somewhere(widget))
        elif widget is not None:
            self.user.click(self.somewhere(widget), on=widget)
        return type(widget).__name__


def census(user):
    """Qt's and OpenGL's objects, with the same scene on show in the same way."""
    user.docks.reset()
    for page in reversed(PAGES):
        user.docks.inspector.show_page(page)
    for dialog in user.window.findChildren(QDialog):
        dialog.reject()
    user.workspace.open(example())
    user.pixels()
    QApplication.sendPostedEvents(None, QEvent.DeferredDelete)
    gc.collect()
    user.canvas.surface.draw_frame()
    alive = [
        sum(bool(test(name)) for name in range(1, 5000)) for test in (GL.glIsBuffer, GL.glIsTexture)
    ]
    return np.array([len(user.window.findChildren(kind)) for kind in (QWidget, QObject)] + alive)


@pytest.fixture
def files(tmp_path, monkeypatch):
    """A folder with a sound, and the fuzzer's sound files of every format that can be read."""
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts")
    seeds, folder = import_module("fuzz_seeds"), tmp_path / "files"
    suffixes, named = {each.name: each.suffixes[0] for each in all_formats()}, seeds.neighbours()
    for name, contents in seeds.seeds().items():
        named |= {f"{name}-{row}{suffixes[name]}": data for row, data in enumerate(contents)}
    folder.mkdir()
    for name, data in named.items():
        (folder / name).write_bytes(data)
    shutil.copy(example("chase").scene.sound.path, folder)
    return folder


def test_no_input_breaks_the_window_or_makes_it_grow(user, files, monkeypatch):
    monkeypatch.chdir(files)
    monkey, counts = Monkey(user, files), [census(user)]
    for name in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, name, monkey.answer_file_dialog)
    for count in range(1, ACTIONS + 1):
        try:
            monkey.act()
            assert not user.workspace.previewing
        except BaseException as error:
            error.add_note(f"Action {count}, after {list(monkey.trail)}")
            raise
        if count % 25 == 0:
            assert weld.decode(weld.encode(user.scene)) == user.scene
        if count % 250 == 0 or count == ACTIONS:
            counts.append(census(user))
    monkey.timer.stop()
    print("widgets, objects, buffers, textures:", *counts, sep="\n")
    # Pages and pools fill as they are first used, and the cache of labels holds 256.
    assert (counts[-1] <= counts[0] + (60, 200, 120, 300)).all()
