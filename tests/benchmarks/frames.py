"""The window's table, which window.py measures in a process of its own."""

import subprocess
import sys
from pathlib import Path

from measuring import Settings


def run(settings: Settings) -> None:
    print("\n### The window\n", flush=True)
    parts = ["frames", "responses", "idle"] if settings.quick else []
    subprocess.run([sys.executable, Path(__file__).with_name("window.py"), *parts], check=False)
