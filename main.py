"""Start Weldline from a clone, installed or not."""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path

if __name__ == "__main__":
    # This folder is the package `weldline`, whatever the folder is called.
    clone = Path(__file__).resolve().parent
    sys.modules["weldline"] = module_from_spec(ModuleSpec("weldline", None, is_package=True))
    sys.modules["weldline"].__path__.append(str(clone))
    try:
        from weldline.editor.cli import main

        sys.exit(main())
    except ModuleNotFoundError as error:
        remedy = f"In {clone}, run `scripts/run`, `uv run main.py` or `pip install .`"
        print(f"weldline: the Python package {error.name} is missing. {remedy}", file=sys.stderr)
        sys.exit(2)
