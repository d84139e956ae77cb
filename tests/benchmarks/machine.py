"""Says what the figures were measured on."""

import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from measuring import Settings


def print_machine(settings: Settings) -> None:
    clock = "Processor time" if settings.cpu else "Wall time"
    print(f"{clock} on {os.cpu_count()} cores of {_processor()}, under {platform.system()}.")
    print(f"{', '.join(_versions())}.")


def _processor() -> str:
    facts = Path("/proc/cpuinfo")
    named = facts.exists() and re.search(r"model name\s*: (.*)", facts.read_text())
    return named[1] if named else platform.processor()


def _versions() -> Iterator[str]:
    yield f"Python {platform.python_version()}"
    for name in ("numpy", "SciPy", "PySide6-Essentials", "numpy-quaternion"):
        with suppress(PackageNotFoundError):
            yield f"{name} {version(name)}"
    python = os.environ.get("WELDLINE_BPY_PYTHON", sys.executable)
    asking = "from importlib.metadata import version; print('bpy', version('bpy'))"
    for command in ([python, "-c", asking], ["blender", "--version"]):
        if shutil.which(command[0]):
            answer = subprocess.run(command, capture_output=True, text=True, check=False)
            yield from answer.stdout.splitlines()[:1]
