"""The optional programs that Weldline is measured against, and how to get each."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from measuring import Cost, Runner, Settings
from probe import REPLY

WELDLINE = [sys.executable, "-c", "from weldline.editor.cli import main; raise SystemExit(main())"]
SCIPY = "SciPy"  # Weldline depends on it, so it is always there.
NUMPY_QUATERNION = "numpy-quaternion"
BLENDER_SCRIPT = Path(__file__).with_name("blender_side.py")


def _skip(name: str, remedy: str) -> None:
    print(f"\nSkipped {name}: {remedy}.")


def has_numpy_quaternion() -> bool:
    if not (found := find_spec("quaternion") is not None):
        _skip(NUMPY_QUATERNION, f"`pip install {NUMPY_QUATERNION}`")
    return found


def blender_program() -> str | None:
    if not (program := shutil.which("blender")):
        _skip("Blender", "`apt-get install blender`, or put `blender` on the PATH")
    return program


def evo_program() -> str | None:
    if not (program := shutil.which("evo_traj")):
        _skip("evo", "`pip install evo`, and put `evo_traj` on the PATH")
    return program


@dataclass(frozen=True)
class Bpy:
    """Blender as a package, in a process that stays up, so that its start is not timed."""

    process: subprocess.Popen[str]

    def ask(self, *request: object) -> object:
        assert self.process.stdin and self.process.stdout
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return reply_in(self.process.stdout)

    def runner(self, *request: object) -> Runner:
        return lambda: Cost(self.ask(*request))


def reply_in(lines: Iterator[str]) -> object:
    """Blender prints much else."""
    seen = []
    for line in lines:
        if line.startswith(REPLY):
            return json.loads(line.removeprefix(REPLY))
        seen.append(line)
    raise SystemExit("A process gave no answer:\n" + "".join(seen[-20:]))


def bpy_python() -> str | None:
    """`bpy` pins its own numpy, so it is best kept in another environment."""
    python = os.environ.get("WELDLINE_BPY_PYTHON") or (find_spec("bpy") and sys.executable)
    if not python:
        _skip("bpy", "`pip install bpy` in an environment whose Python WELDLINE_BPY_PYTHON names")
    return python


@contextmanager
def bpy(python: str | None, settings: Settings) -> Iterator[Bpy | None]:
    if python is None:
        yield None
        return
    command, pipe = [python, BLENDER_SCRIPT, settings.clock_name], subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True
    ) as process:
        yield Bpy(process)
