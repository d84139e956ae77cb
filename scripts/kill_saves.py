"""Kills a saving process at random moments, and checks that its file is always a whole version.

Run it as `python scripts/kill_saves.py [KILLS]`.
"""

import multiprocessing
import random
import sys
import time
from collections import Counter
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from weldline.model import Scene, SceneObject, Spline, load
from weldline.model.document import Document, backup_of

VERSIONS = [
    Scene([SceneObject("Cube", Spline.through(np.arange(5000), np.full((5000, 3), value)))])
    for value in (1 / 3, 2 / 3)
]


def save_for_ever(file: Path, begun) -> None:
    """Save the two versions in turn, until the process is killed."""
    document = Document.open(file)
    # Encoded beforehand, so that every kill falls among the writes.
    versions = [Document(scene).encoded(file) for scene in VERSIONS]
    begun.set()
    for encoded in cycle(versions):
        document.write(encoded)


def main(kills: int) -> None:
    """Kill this many saving processes, and check the file and its backup after each."""
    chance, outcomes = random.Random(1), Counter()
    with TemporaryDirectory() as folder:
        file = Path(folder, "move.weld")
        for scene in VERSIONS:
            Document(scene).save(file)
        for _ in range(kills):
            begun = multiprocessing.Event()
            saver = multiprocessing.Process(target=save_for_ever, args=(file, begun))
            saver.start()
            begun.wait()
            time.sleep(chance.uniform(0, 0.05))
            saver.kill()
            saver.join()
            version = VERSIONS.index(load(file))
            assert load(backup_of(file)) in VERSIONS
            outcomes[f"version {version}"] += 1
            outcomes["with a draft left"] += len(list(file.parent.iterdir())) > 2
            Document(VERSIONS[1 - version]).save(file)
            assert len(list(file.parent.iterdir())) == 2
    print(f"{kills} kills, and every file whole:", dict(outcomes))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
