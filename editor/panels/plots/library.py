"""pyqtgraph, imported without the classes of Qt that nothing uses.

PySide builds each class when it is first named. pyqtgraph copies every name into mirrors of Qt's
modules, which costs a tenth of the start, so it is given mirrors that look names up on demand.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from types import ModuleType

from PySide6 import QtCore, QtGui, QtWidgets

__all__ = ["pg"]


def _mirror(module: ModuleType) -> None:
    mirror = ModuleType(module.__name__.replace("PySide6", "pyqtgraph.Qt"))
    vars(mirror)["__getattr__"] = partial(getattr, module)
    sys.modules.setdefault(mirror.__name__, mirror)


@contextmanager
def _unlisted(module: ModuleType) -> Iterator[None]:
    names = vars(module)
    usual = {name: names[name] for name in names.keys() & {"__dir__"}}
    names["__dir__"] = list
    try:
        yield
    finally:
        del names["__dir__"]
        names.update(usual)


for each in (QtCore, QtGui, QtWidgets):
    _mirror(each)
with _unlisted(QtCore), _unlisted(QtGui), _unlisted(QtWidgets):
    import pyqtgraph as pg
