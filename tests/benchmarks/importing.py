"""Opening a glTF file, beside Blender."""

from functools import partial
from itertools import product
from pathlib import Path

from input_files import SAMPLERS, input_file
from inputs import NAME
from measuring import Settings, call, race
from peers import bpy, bpy_python
from tables import RIVALRY, print_heading, print_rivalry

from weldline.model import load


def run(settings: Settings) -> None:
    python = bpy_python()
    print_heading("Importing", *RIVALRY)
    for keys, mode in product((1_000, 100_000), SAMPLERS):
        work = f"Import a glTF of {keys:,} {SAMPLERS[mode]} keys and take a pose"
        if not settings.wants(work):
            continue
        path = input_file(settings.folder, keys, "glb", mode)
        runners = [call(partial(_open, path), settings)]
        with bpy(python, settings) as blender:
            runners += [blender.runner("import_gltf", str(path), keys)] if blender else []
            ours, *theirs = race(runners, settings.rounds)
        print_rivalry(work, ours, "bpy", *theirs or [None], 2 if keys == 100_000 else None)


def _open(path: Path) -> object:
    """The pose makes it compile the tracks, which loading leaves until they are needed."""
    return load(path).pose(NAME, 1.0)
