"""Makes letter keys work on keyboard layouts that have no Latin letters."""

import sys

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QWindow
from PySide6.QtWidgets import QApplication

Key = Qt.Key
_ROWS = ("QWERTYUIOP[]", "ASDFGHJKL;'", "ZXCVBNM,./")
# The scan code of each row's first key. X11 and Wayland add 8 to those of a PC keyboard.
_FIRST_CODES = (16, 30, 44) if sys.platform == "win32" else (24, 38, 52)
_BY_SCAN_CODE = {
    first + place: character
    for first, row in zip(_FIRST_CODES, _ROWS, strict=True)
    for place, character in enumerate(row)
}
# macOS gives no scan codes, but numbers the places itself: kVK_ANSI_A is 0, and so on.
_BY_MAC_CODE = dict(enumerate("ASDFHGZXCV BQWERYT123465=97-80]OU[IP LJ'K;\\,/NM."))
_LAST_LATIN = 0x24F  # the end of Unicode's Latin Extended-B


def key_by_place(event: QKeyEvent) -> Key:
    """The key that a US keyboard has in the place of the one that was pressed."""
    if sys.platform == "darwin":
        character = _BY_MAC_CODE.get(event.nativeVirtualKey(), "").strip()
    else:
        character = _BY_SCAN_CODE.get(event.nativeScanCode(), "")
    return Key(ord(character) if character else event.key())


def latin_key(event: QKeyEvent) -> Key:
    """The event's key, or the US key in its place if it is a letter of another script."""
    return key_by_place(event) if _LAST_LATIN < event.key() < Key.Key_Escape else Key(event.key())


class LatinShortcuts(QObject):
    """Sends a key of another script again as the Latin one, unless it is being typed as text.

    Qt does so itself only for some shortcuts, and only if a Latin layout is installed too.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusWindowChanged.connect(self._watch)

    def _watch(self, window: QWindow | None) -> None:
        # A filter on the whole application would run Python for every event of every widget.
        if window is not None:
            window.installEventFilter(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        """Replace a key press that no shortcut has matched by its Latin twin."""
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        key, modifiers = latin_key(event), event.modifiers()
        receiver = (
            QApplication.activePopupWidget()
            or QApplication.focusWidget()
            or QApplication.activeWindow()
        )
        if key == event.key() or receiver is None:
            return False
        held = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
        typing = receiver.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
        # Windows reports AltGr, which types letters, as Ctrl and Alt together.
        if (typing and not modifiers & held) or modifiers & held == held:
            return False
        text = "" if typing else chr(key).lower()
        again = QKeyEvent(event.type(), key, modifiers, text, event.isAutoRepeat())
        QApplication.sendEvent(receiver, again)
        return True
