"""Measure Weldline beside its peers, and print Markdown tables. See docs/performance.md."""

import argparse
import importlib

from measuring import Settings

SECTIONS = ("evaluation", "editing")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python tests/benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--quick", action="store_true", help="fewer rounds and smaller inputs")
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    parser.add_argument("--only", default="", metavar="TEXT", help="the rows that hold this text")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {unknown.pop()!r}; choose from {', '.join(SECTIONS)}")
    settings = Settings(options.quick, options.cpu, options.only)
    for name in options.sections or SECTIONS:
        importlib.import_module(name).run(settings)


if __name__ == "__main__":
    main()
