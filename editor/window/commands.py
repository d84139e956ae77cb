"""Makes Qt's actions, menus and tool bars from the records, and keeps them up to date."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QCursor, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QSizePolicy, QToolBar

from ..actions import CONTEXT_MENUS, MENU_BAR, Entries, actions_in
from ..actions.record import Action, Menu
from ..look.style import icon
from ..widgets.text import finish_typing

if TYPE_CHECKING:
    from . import Window


class Commands(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self._records = {record.id: record for record in actions_in(MENU_BAR)}
        self._actions = {
            name: self._action(record, window) for name, record in self._records.items()
        }
        window.addActions(list(self._actions.values()))
        workspace = window.workspace
        for signal in (
            workspace.settled,
            workspace.proposed,
            workspace.selection_changed,
            workspace.clock.state_changed,
        ):
            signal.connect(self.refresh)
        self.refresh()

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def refresh(self) -> None:
        for name, record in self._records.items():
            self._update(self._actions[name], record)

    def fill(self, menu: QMenu | QMenuBar | QToolBar, entries: Entries) -> None:
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, Action):
                menu.addAction(self[entry.id] if entry.id else self._action(entry, menu))
            else:
                menu.addAction(self._menu(entry, QMenu(entry.title, menu)).menuAction())

    def listed(
        self, owner: QObject, entries: Entries = MENU_BAR, path: tuple[str, ...] = ()
    ) -> Iterator[tuple[tuple[str, ...], QAction]]:
        """Every command under its menus' titles. Those of changing menus belong to `owner`."""
        for entry in entries:
            if isinstance(entry, Action):
                yield path, self[entry.id] if entry.id else self._action(entry, owner)
            elif entry is not None:
                inner = entry.entries(self._window) if callable(entry.entries) else entry.entries
                yield from self.listed(owner, inner, (*path, entry.title))

    def tool_bar(self, entries: Entries, size: int = 19) -> QToolBar:
        bar = QToolBar(iconSize=QSize(size, size))
        bar.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.fill(bar, entries)
        for entry in entries:
            if isinstance(entry, Action) and entry.captioned:
                tool = bar.widgetForAction(self[entry.id])
                tool.setProperty("toolButtonStyle", Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        return bar

    def pop_up(self, kind: str) -> None:
        menu = self._menu(Menu("", CONTEXT_MENUS[kind]), QMenu(self._window))
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(QCursor.pos())

    def _menu(self, record: Menu, menu: QMenu) -> QMenu:
        menu.setToolTipsVisible(True)
        menu.aboutToShow.connect(self.refresh)
        if callable(record.entries):
            menu.aboutToShow.connect(menu.clear)
            menu.aboutToShow.connect(partial(self._refill, menu, record))
        else:
            self.fill(menu, record.entries)
        return menu

    def _refill(self, menu: QMenu, record: Menu) -> None:
        assert callable(record.entries)
        self.fill(menu, record.entries(self._window))

    def _action(self, record: Action, owner: QObject) -> QAction:
        action = QAction(record.text, owner, checkable=record.checked is not None)
        action.setObjectName(record.id)
        action.setShortcuts([QKeySequence(keys) for keys in record.keys])
        action.setShortcutVisibleInContextMenu(True)
        # A menu shows a tick there instead.
        action.setIconVisibleInMenu(record.checked is None)
        if record.icon:
            action.setIcon(icon(record.icon))
        if record.tip or record.keys:
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip((record.tip or action.iconText()) + f"  ({keys})" * bool(keys))
        action.triggered.connect(partial(self._run, record))
        if not record.id:
            self._update(action, record)
        return action

    def _run(self, record: Action, *_: object) -> None:
        finish_typing(self._window)
        record.run(self._window)
        self.refresh()

    def _update(self, action: QAction, record: Action) -> None:
        window = self._window
        action.setVisible(bool(record.shown(window)))
        action.setEnabled(bool(record.enabled(window)))
        if record.checked:
            action.setChecked(bool(record.checked(window)))
        if record.live_text:
            action.setText(record.live_text(window))
        if record.live_icon:
            action.setIcon(icon(record.live_icon(window)))
