"""Makes Qt's actions, menus and tool bars from the command records, and keeps them up to date."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QCursor, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QToolBar, QWidget

from ..actions import CONTEXT_MENUS, MENU_BAR
from ..actions.context import Context
from ..actions.record import Action, Entries, Menu, actions_in
from ..style import icon
from ..widgets.text import finish_typing


class Commands(QObject):
    """The Qt actions of one window. Index it by an action's id."""

    def __init__(self, context: Context) -> None:
        super().__init__(context.window)
        self._context, self._records = context, list(actions_in(MENU_BAR))
        self._actions = {each.id: self._make_action(each, context.window) for each in self._records}
        context.window.addActions(list(self._actions.values()))
        workspace = context.workspace
        edits = workspace.document_changed, workspace.proposal_changed, workspace.selection_changed
        for signal in (*edits, workspace.clock.state_changed, context.canvas.settings_changed):
            signal.connect(self.refresh)
        self.refresh()

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def refresh(self) -> None:
        """Bring each action's state and text into line with the window."""
        for record in self._records:
            self._update(self[record.id], record)

    def fill(self, menu: QMenu | QMenuBar | QToolBar, entries: Entries) -> None:
        """Add entries to a menu or a bar."""
        for entry in entries:
            if entry is None:
                menu.addSeparator()
            elif isinstance(entry, Menu):
                menu.addAction(self._make_menu(entry, menu).menuAction())
            else:
                menu.addAction(self._action_for(entry, menu))
                if entry.captioned and isinstance(menu, QToolBar):
                    tool = menu.widgetForAction(self[entry.id])
                    tool.setProperty("toolButtonStyle", Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    def listed(
        self, owner: QObject, entries: Entries = MENU_BAR, path: tuple[str, ...] = ()
    ) -> Iterator[tuple[tuple[str, ...], QAction]]:
        """Every command with its menus' titles. Those of changing menus will belong to `owner`."""
        for entry in entries:
            if isinstance(entry, Action):
                yield path, self._action_for(entry, owner)
            elif entry is not None:
                yield from self.listed(owner, self._entries_of(entry), (*path, entry.title))

    def pop_up(self, name: str) -> None:
        """Show one of the context menus at the pointer."""
        menu = self._make_menu(Menu("", CONTEXT_MENUS[name]), self._context.window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(QCursor.pos())

    def _entries_of(self, record: Menu) -> Entries:
        return record.entries(self._context) if callable(record.entries) else record.entries

    def _make_menu(self, record: Menu, parent: QWidget) -> QMenu:
        menu = QMenu(record.title, parent, toolTipsVisible=True)
        menu.aboutToShow.connect(self.refresh)
        if callable(record.entries):
            menu.aboutToShow.connect(partial(self._refill, menu, record))
        else:
            self.fill(menu, record.entries)
        return menu

    def _refill(self, menu: QMenu, record: Menu) -> None:
        menu.clear()
        self.fill(menu, self._entries_of(record))

    def _action_for(self, record: Action, owner: QObject) -> QAction:
        """The window's lasting action, or a new one for an entry of a changing menu."""
        if record.id:
            return self[record.id]
        action = self._make_action(record, owner)
        self._update(action, record)
        return action

    def _make_action(self, record: Action, owner: QObject) -> QAction:
        action = QAction(record.text, owner, checkable=record.checked is not None)
        action.setObjectName(record.id)
        action.setShortcuts([QKeySequence(keys) for keys in record.keys])
        action.setShortcutVisibleInContextMenu(True)
        action.setIconVisibleInMenu(record.checked is None)  # A menu shows a tick in its place.
        if record.icon:
            action.setIcon(icon(record.icon))
        if record.keys:
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setToolTip(f"{record.tip or action.iconText()}  ({keys})")
        else:
            action.setToolTip(record.tip)
        action.triggered.connect(partial(self._run, record))
        return action

    def _run(self, record: Action, *_: object) -> None:
        finish_typing(self._context.window)
        record.run(self._context)
        self.refresh()

    def _update(self, action: QAction, record: Action) -> None:
        context = self._context
        action.setVisible(bool(record.visible(context)))
        action.setEnabled(bool(record.enabled(context)))
        if record.checked:
            action.setChecked(bool(record.checked(context)))
        if record.live_text:
            action.setText(record.live_text(context))
        if record.live_icon:
            action.setIcon(icon(record.live_icon(context)))
