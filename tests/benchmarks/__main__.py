"""Measure Weldline beside its peers, and print Markdown tables. See docs/performance.md."""

import argparse
import importlib
import os
import tempfile
from pathlib import Path

from machine import print_machine
from measuring import Settings

SECTIONS = (
    "evaluation",
    "layered",
    "crowds",
    "long_files",
    "editing",
    "importing",
    "starting",
    "frames",
    "fit",
    "denoising",
    "clearance",
    "flights",
    "scaling",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python tests/benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--quick", action="store_true", help="fewer rounds and smaller inputs")
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    parser.add_argument("--only", default="", metavar="TEXT", help="the rows that hold this text")
    parser.add_argument("--folder", type=Path, help="keep the input files here between runs")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {unknown.pop()!r}; choose from {', '.join(SECTIONS)}")
    # An installed program has its bytecode, which here the warm-up writes.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.folder or Path(temporary)).absolute()
        folder.mkdir(exist_ok=True)
        settings = Settings(options.quick, options.cpu, options.only, folder)
        print_machine(settings)
        for name in options.sections or SECTIONS:
            importlib.import_module(name).run(settings)


if __name__ == "__main__":
    main()
