"""Collects garbage on the window's thread alone.

Python would collect on whichever thread is running, and a widget freed by a worker can crash Qt.
"""

import gc

from PySide6.QtCore import QAbstractEventDispatcher

# Every so many collections take in the next older generation too.
_AGEING = 10, 100


def collect_between_events() -> None:
    gc.disable()
    QAbstractEventDispatcher.instance().aboutToBlock.connect(_collect_if_due)


def _collect_if_due() -> None:
    young, *collections = gc.get_count()
    if young > gc.get_threshold()[0]:
        due = [age for age, most in enumerate(_AGEING) if collections[age] > most]
        gc.collect(max(due, default=-1) + 1)
