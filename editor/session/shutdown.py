"""Keeps unsaved work for recovery when the system ends the editor."""

import signal
import socket

from PySide6.QtCore import QSocketNotifier
from PySide6.QtWidgets import QApplication

from ..stop_signals import stop_signals
from ..window import open_windows


def keep_work_at_shutdown(application: QApplication) -> None:
    """At a logout or a signal to stop, write every window's recovery file first.

    A Python handler would not run until Qt next called into Python, and then in the middle of
    anything. So the signal's number is sent through a socket, which the event loop reads.
    """
    application.commitDataRequest.connect(_keep_all_work)
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.detach())

    def stop() -> None:
        number = receiver.recv(1)[0]
        try:
            _keep_all_work()
        finally:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    notifier = QSocketNotifier(receiver.fileno(), QSocketNotifier.Type.Read, application)
    notifier.activated.connect(stop)
    for each in stop_signals():
        signal.signal(each, _on_signal)


def _on_signal(number: int, _: object) -> None:
    """A second Ctrl+C ends even an editor that hangs. A logout may well repeat the others."""
    if number == signal.SIGINT:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def _keep_all_work() -> None:
    for window in open_windows():
        window.recovery.keep_now()
