"""Reads USD files in a child process, which is started once and then kept.

The library is compiled code. A damaged file can crash it, and a long read could not be cancelled
within this process.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ...errors import WeldlineError
from ...runtime.jobs import stop_if_cancelled

Question = Literal["scene", "meshes", "links"]
_MISSING = (
    'USD needs the usd extra. Run `pip install ".[usd]"` in Weldline\'s folder, '
    "or `pip install usd-core`"
)
# The child runs this very copy of Weldline, which may be a clone that is not installed.
_START = """
import runpy, sys, types
sys.modules["weldline"] = types.ModuleType("weldline")
sys.modules["weldline"].__path__ = sys.argv[1:]
runpy.run_module("weldline.model.formats.usd.stage_server", run_name="__main__")
"""
_POLL = 0.05  # seconds between looks at whether the user has cancelled
_one_at_a_time = threading.Lock()


class Answer(NamedTuple):
    """What the child made of a file."""

    result: Any
    notes: list[str]
    files: set[Path]  # all that the result was taken from


def require_library() -> None:
    """Say how to install the library, if it is missing."""
    if find_spec("pxr") is None:
        raise WeldlineError(_MISSING)


def ask(question: Question, path: Path) -> Answer:
    """Have the child read a file. Its errors are raised here."""
    require_library()
    with _one_at_a_time, ThreadPoolExecutor(1) as pool:
        if _child().poll() is not None:
            _end_child()
        reply = pool.submit(_exchange, _child(), (question, path))
        try:
            while not wait([reply], _POLL).done:
                stop_if_cancelled()
            answer = reply.result()
        except (EOFError, OSError, pickle.UnpicklingError):
            _end_child()
            raise WeldlineError("it is damaged: the USD library stopped while reading it") from None
        except BaseException:
            _end_child()
            raise
    if isinstance(answer, Exception):
        raise answer
    return answer


def _exchange(child: subprocess.Popen[bytes], request: object) -> Any:
    assert child.stdin and child.stdout
    pickle.dump(request, child.stdin)
    child.stdin.flush()
    return pickle.load(child.stdout)


@cache
def _child() -> subprocess.Popen[bytes]:
    # -P keeps the current folder, which may hold anybody's files, off the path of modules.
    command = [sys.executable, "-P", "-c", _START, str(Path(__file__).parents[3])]
    # Each thread reserves memory, which counts against the child's limit.
    pipe, threads = subprocess.PIPE, {"OPENBLAS_NUM_THREADS": "1", "PXR_WORK_THREAD_LIMIT": "2"}
    return subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=os.environ | threads
    )


@atexit.register
def _end_child() -> None:
    if _child.cache_info().currsize:
        with suppress(OSError), _child() as child:
            child.kill()
        _child.cache_clear()
